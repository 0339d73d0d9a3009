/** What is known of other agents, from running the versions that docs/capture.md lists. */
import type { LayerId } from '../../shared/layers';

/** Where a section of a text starts. It lasts until `end`, or without one until the next section. */
export interface Marker {
  readonly within: 'system' | 'user' | 'result';
  /** Its first group, if it has one, is the section's label. */
  readonly start: RegExp;
  readonly end?: string;
  readonly layer: LayerId;
  readonly label?: string;
}

export interface Client {
  readonly name: string;
  /** Tested on its User-Agent, and on the start of its system prompt. */
  readonly signature: RegExp;
  /** The header that names a conversation, and one that only a sub-agent sends. */
  readonly conversation?: string;
  readonly subAgent?: string;
  /** The status that makes it give up soonest. */
  readonly refusal: 400 | 403;
  /** How many seconds it waits for a stream that is kept alive, and whether it waits best in silence. */
  readonly patience?: number;
  readonly likesSilence?: boolean;
  readonly markers: readonly Marker[];
}

const tag = (within: Marker['within'], name: string, layer: LayerId, label: string): Marker => ({
  within,
  start: new RegExp(`^<${name}>`, 'gm'),
  end: `</${name.replace(/ \w+=.*/, '')}>`,
  layer,
  label,
});

export const clients: readonly Client[] = [
  {
    name: 'Claude Code',
    signature: /^claude-cli\/|^x-anthropic-billing-header/,
    conversation: 'x-claude-code-session-id',
    subAgent: 'x-claude-code-agent-id',
    refusal: 403,
    patience: 600,
    markers: [
      tag('user', 'system-reminder', 'system', 'Reminder'),
      {
        within: 'user',
        start: /^Contents of (.{1,300}?) \([^\n]{0,60}instructions[^\n]{0,100}\):$/gm,
        end: '</system-reminder>',
        layer: 'instructions',
      },
      { within: 'system', start: /^# (MCP Server Instructions)$/gm, layer: 'instructions' },
    ],
  },
  {
    name: 'Codex',
    signature: /^codex[_-]/,
    conversation: 'thread-id',
    subAgent: 'x-openai-subagent',
    refusal: 400,
    patience: Infinity,
    likesSilence: true,
    markers: [
      { within: 'user', start: /^# (AGENTS\.md) instructions for /gm, end: '</INSTRUCTIONS>', layer: 'instructions' },
      tag('user', 'environment_context', 'system', 'Environment'),
      tag('system', 'skills_instructions', 'instructions', 'Skills'),
      tag('system', 'permissions instructions', 'system', 'Permissions'),
    ],
  },
  {
    name: 'opencode',
    signature: /^opencode\//,
    conversation: 'x-opencode-session-id',
    subAgent: 'x-parent-session-id',
    refusal: 400,
    patience: Infinity,
    markers: [
      { within: 'system', start: /^Instructions from: (.{1,300})$/gm, layer: 'instructions' },
      {
        within: 'result',
        start: /^<system-reminder>\nInstructions from: (.{1,300})$/gm,
        end: '</system-reminder>',
        layer: 'instructions',
      },
      tag('system', 'env', 'system', 'Environment'),
      tag('system', 'mcp_instructions', 'instructions', 'MCP servers'),
      tag('system', 'available_skills', 'instructions', 'Skills'),
    ],
  },
  {
    name: 'pi',
    signature: /^pi\//,
    conversation: 'session-id',
    refusal: 400,
    patience: Infinity,
    markers: [
      {
        within: 'system',
        start: /^<project_instructions path="(.{1,300}?)">/gm,
        end: '</project_instructions>',
        layer: 'instructions',
      },
    ],
  },
  {
    name: 'Cline',
    signature: /^You are Cline\b/,
    refusal: 400,
    patience: Infinity,
    markers: [
      { within: 'system', start: /^# Rules\n## (?:Workspace )?(.{1,100}\.md)$/gm, layer: 'instructions' },
      { within: 'user', start: /^\[SYSTEM\]/g, layer: 'system', label: 'Reminder' },
    ],
  },
  {
    name: 'Continue',
    signature: /<context name="(userRules|gitStatus|commitSignature)">/,
    refusal: 400,
    patience: Infinity,
    markers: [
      tag('system', 'context name="userRules"', 'instructions', 'Rules'),
      tag('system', 'context name="gitStatus"', 'system', 'Git status'),
    ],
  },
];

export function clientOf(userAgent: string, systemPrompt = ''): Omit<Client, 'signature'> {
  const known = clients.find(({ signature }) => signature.test(userAgent) || signature.test(systemPrompt));
  return known ?? { name: /^[\w .-]{1,40}/.exec(userAgent)?.[0].trim() ?? 'A program', refusal: 400, markers: [] };
}
