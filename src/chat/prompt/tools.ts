import { because, toolKey, type Part, type PartInfo, type ToolDefinition } from '../../request/part';
import type { Turn } from '../../rounds/turns';
import { LineError, reasonOf } from '../../workspace/errors';

/** A file or a server that should give tools and does not. */
export interface UnusableTool extends Pick<PartInfo, 'label' | 'source' | 'server'> {
  readonly reason: string;
  /** Set when nothing in its file can be used. */
  readonly isWholeFile?: boolean;
}

export interface ToolSet {
  readonly tools: readonly ToolDefinition[];
  readonly unusable: readonly UnusableTool[];
  /** What MCP servers want the model to be told. */
  readonly serverNotes: readonly { readonly server: string; readonly text: string }[];
}

export function toolParts({ tools, unusable }: ToolSet, turns: readonly Turn[]): Part[] {
  const results = turns.flatMap((turn) => (turn.kind === 'model' ? [...turn.results.values()] : []));
  const opened = new Set(results.map(({ unlocks }) => unlocks));
  return [
    ...tools.map(({ name, description, parameters, author, source, notes, server, lockedBy, leftOut }): Part => {
      const content = { kind: 'tool', name, description, parameters } as const;
      const locked =
        lockedBy && !opened.has(lockedBy) ? because(`locked until ${lockedBy} is called`, 'locked') : undefined;
      return {
        key: toolKey(name),
        layer: 'tools',
        label: name,
        author,
        source,
        server,
        notes: notes && [...notes],
        leftOut: leftOut ?? locked,
        content,
      };
    }),
    ...unusable.map(({ label, source, server, reason }): Part => {
      return {
        key: unusableKey(label),
        server,
        layer: 'tools',
        label,
        author: 'your team',
        source,
        leftOut: because(reason),
        content: { kind: 'system', text: '' },
      };
    }),
  ];
}

export const unusableKey = (label: string): string => `unusable/${label}`;

/** Its source is the line at fault, where that is known. */
export function unusableFile(source: NonNullable<UnusableTool['source']>, error: unknown): UnusableTool {
  const lines: [number, number] | undefined = error instanceof LineError ? [error.line, error.line] : undefined;
  return { label: source.path, source: { ...source, lines }, reason: reasonOf(error), isWholeFile: true };
}

const noteKey = (server: string) => `server/${server}`;

export function serverNoteParts({ serverNotes }: ToolSet): Part[] {
  return serverNotes.map(({ server, text }) => {
    const author = `MCP server ${server}`;
    return {
      key: noteKey(server),
      layer: 'instructions',
      label: author,
      author,
      content: { kind: 'system', text: `Instructions from the ${author}:\n\n${text}` },
    };
  });
}

/** Instructions for tools that the model does not have would only mislead it. */
export function withoutIdleServerNotes(parts: readonly Part[], { tools }: ToolSet): Part[] {
  const sent = new Set(parts.flatMap(({ key, leftOut }) => (leftOut ? [] : [key])));
  const isIdle = (key: string) => {
    const own = tools.filter(({ server }) => server !== undefined && noteKey(server) === key);
    return own.length > 0 && !own.some(({ name }) => sent.has(toolKey(name)));
  };
  return parts.map((part) =>
    part.layer === 'instructions' && !part.leftOut && isIdle(part.key)
      ? { ...part, leftOut: because('none of its tools is sent') }
      : part,
  );
}
