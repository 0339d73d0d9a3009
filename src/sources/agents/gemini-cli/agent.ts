import { tagMarker } from '../../../request/sections';
import type { Agent } from '../agent';

export const geminiCli: Agent = {
  name: 'Gemini CLI',
  signature: /^GeminiCLI\b/,
  ownInstructions: /\/GEMINI\.md$/i,
  refusalStatus: 400,
  markers: [
    ...(['system', 'user'] as const).map((within) => ({
      within,
      start: /^--- Context from: (.{1,300}?) ---$/gm,
      end: '--- End of Context from:',
      layer: 'instructions' as const,
    })),
    tagMarker('user', 'session_context', 'system', 'Environment'),
  ],
};
