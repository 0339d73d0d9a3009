import type { Turn } from './conversation';
import type { Part, PartInfo, ToolDefinition } from './part';

/** A file or a server that should give tools and does not. */
export interface UnusableTool extends Pick<PartInfo, 'label' | 'source'> {
  readonly reason: string;
}

export interface ToolSet {
  readonly tools: readonly ToolDefinition[];
  readonly unusable: readonly UnusableTool[];
  /** What MCP servers want the model to be told. */
  readonly serverNotes: readonly { readonly server: string; readonly text: string }[];
}

export const toolPartId = (name: string): string => `tool/${name}`;

export function toolParts({ tools, unusable }: ToolSet, turns: readonly Turn[]): Part[] {
  const results = turns.flatMap((turn) => (turn.kind === 'model' ? [...turn.results.values()] : []));
  const opened = new Set(results.map(({ unlocks }) => unlocks));
  return [
    ...tools.map(({ name, description, parameters, author, source, notes, lockedBy, leftOut }): Part => {
      const content = { kind: 'tool', name, description, parameters } as const;
      const locked = lockedBy && !opened.has(lockedBy) ? `locked until ${lockedBy} is called` : undefined;
      return {
        id: toolPartId(name),
        layer: 'tools',
        label: name,
        author,
        source,
        notes: notes && [...notes],
        leftOut: leftOut ?? locked,
        content,
      };
    }),
    ...unusable.map(({ label, source, reason }): Part => {
      return {
        id: `unusable/${label}`,
        layer: 'tools',
        label,
        author: 'your team',
        source,
        leftOut: reason,
        content: { kind: 'system', text: '' },
      };
    }),
  ];
}

const notePartId = (server: string) => `server/${server}`;

export function serverNoteParts({ serverNotes }: ToolSet): Part[] {
  return serverNotes.map(({ server, text }) => {
    const author = `MCP server ${server}`;
    return {
      id: notePartId(server),
      layer: 'instructions',
      label: author,
      author,
      content: { kind: 'system', text: `Instructions from the ${author}:\n\n${text}` },
    };
  });
}

/** Instructions for tools that the model does not have would only mislead it. */
export function withoutIdleServerNotes(parts: readonly Part[], { tools }: ToolSet): Part[] {
  const sent = new Set(parts.flatMap(({ id, leftOut }) => (leftOut ? [] : [id])));
  const isIdle = (id: string) => {
    const own = tools.filter(({ server }) => server !== undefined && notePartId(server) === id);
    return own.length > 0 && !own.some(({ name }) => sent.has(toolPartId(name)));
  };
  return parts.map((part) =>
    part.layer === 'instructions' && !part.leftOut && isIdle(part.id)
      ? { ...part, leftOut: 'none of its tools is sent' }
      : part,
  );
}
