import { tagMarker } from '../../../request/sections';
import type { Agent } from '../agent';

export const opencode: Agent = {
  name: 'opencode',
  signature: /^opencode\//,
  sessionHeader: 'x-opencode-session-id',
  subAgentHeader: 'x-parent-session-id',
  parentSessionHeader: 'x-parent-session-id',
  refusalStatus: 400,
  patience: Infinity,
  markers: [
    { within: 'system', start: /^Instructions from: (.{1,300})$/gm, layer: 'instructions' },
    {
      within: 'result',
      start: /^<system-reminder>\nInstructions from: (.{1,300})$/gm,
      end: '</system-reminder>',
      layer: 'instructions',
    },
    tagMarker('system', 'env', 'system', 'Environment'),
    tagMarker('system', 'mcp_instructions', 'instructions', 'MCP servers'),
    tagMarker('system', 'available_skills', 'instructions', 'Skills'),
  ],
};
