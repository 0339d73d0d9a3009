import type { Block, Reading, ToolEntry } from '../wire/reading';

/** What one piece of a request is billed for. */
export interface Charge {
  readonly path: string;
  readonly role?: string;
  readonly of: Block | ToolEntry;
  /** Tokenised whole. Absent when the piece cannot be counted. */
  readonly text?: string;
}

export interface Framing {
  readonly label: string;
  readonly explanation: string;
  readonly tokens: number;
}

const perMessage = 4;
const perRequest = 3;

export function chargesOf({ tools, messages }: Reading): { charges: Charge[]; framing: Framing[] } {
  const charges = [
    ...tools.map((tool) => {
      const { path, name, description, schema } = tool;
      return { path, of: tool, text: JSON.stringify({ name, description, parameters: schema }) };
    }),
    ...messages.flatMap(({ role, blocks }) =>
      blocks.map((block) => ({ path: block.path, role, of: block, text: billedText(block) })),
    ),
  ];
  const framing = [
    {
      label: 'Message markers',
      explanation: `The provider wraps each message in markers that name its role: about ${perMessage} tokens each.`,
      tokens: perMessage * messages.length,
    },
    {
      label: 'Start of the reply',
      explanation: 'The provider ends the prompt by opening the model’s turn.',
      tokens: perRequest,
    },
  ];
  return { charges, framing };
}

function billedText(block: Block): string | undefined {
  if (block.kind === 'opaque' || (block.kind === 'reasoning' && block.sealed)) return undefined;
  return block.kind === 'call' ? block.name + block.text : block.text;
}
