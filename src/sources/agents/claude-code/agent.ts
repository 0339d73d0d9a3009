import { tagMarker } from '../../../request/sections';
import type { Agent } from '../agent';

export const claudeCode: Agent = {
  name: 'Claude Code',
  signature: /^claude-cli\/|^x-anthropic-billing-header/,
  sessionHeader: 'x-claude-code-session-id',
  subAgentHeader: 'x-claude-code-agent-id',
  ownInstructions: /\/(CLAUDE(\.local)?\.md$|\.claude\/rules\/)/i,
  refusalStatus: 403,
  patience: 600,
  markers: [
    tagMarker('user', 'system-reminder', 'system', 'Reminder'),
    {
      within: 'user',
      start: /^Contents of (.{1,300}?) \([^\n]{0,60}instructions[^\n]{0,100}\):$/gm,
      end: '</system-reminder>',
      layer: 'instructions',
    },
    { within: 'system', start: /^# (MCP Server Instructions)$/gm, layer: 'instructions' },
  ],
};
