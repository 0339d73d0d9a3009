import { tagMarker } from '../../../request/sections';
import type { Agent } from '../agent';

export const codex: Agent = {
  name: 'Codex',
  signature: /^codex[_-]/,
  sessionHeader: 'thread-id',
  subAgentHeader: 'x-openai-subagent',
  parentSessionHeader: 'x-codex-parent-thread-id',
  ownInstructions: /\/AGENTS\.override\.md$/i,
  refusalStatus: 400,
  patience: Infinity,
  likesSilence: true,
  markers: [
    { within: 'user', start: /^# (AGENTS\.md) instructions for /gm, end: '</INSTRUCTIONS>', layer: 'instructions' },
    tagMarker('user', 'environment_context', 'system', 'Environment'),
    tagMarker('system', 'skills_instructions', 'instructions', 'Skills'),
    tagMarker('system', 'permissions instructions', 'system', 'Permissions'),
  ],
};
