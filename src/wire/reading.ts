import { objectOf, textOf, type JsonObject } from './json';

/** What a request body holds, in terms that every format shares. Each piece knows its path in the body. */
export interface Reading {
  readonly tools: readonly ToolEntry[];
  readonly messages: readonly Message[];
}

export interface ToolEntry {
  readonly path: string;
  readonly name: string;
  readonly description: string;
  readonly schema: unknown;
  readonly json: unknown;
}

export interface Message {
  readonly role: string;
  readonly blocks: readonly Block[];
}

export type Block = { readonly path: string } & (
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'call'; readonly callId: string; readonly name: string; readonly text: string }
  | { readonly kind: 'result'; readonly callId: string; readonly text: string }
  | { readonly kind: 'reasoning'; readonly text: string; readonly sealed: boolean }
  | { readonly kind: 'opaque'; readonly type: string; readonly text: string }
);

export function opaqueBlock(path: string, json: unknown): Block {
  return { kind: 'opaque', path, type: textOf(objectOf(json).type) || 'unknown', text: JSON.stringify(json, null, 2) };
}

/** A `content` field: a string, or a list of blocks of which those with a `text` are read. */
export function contentBlocks(path: string, content: unknown): Block[] {
  if (content === undefined || content === null) return [];
  if (typeof content === 'string') return [{ kind: 'text', path, text: content }];
  if (!Array.isArray(content)) return [opaqueBlock(path, content)];
  return content.map((block: unknown, index) => {
    const { text } = objectOf(block);
    return typeof text === 'string'
      ? { kind: 'text', path: `${path}[${index}].text`, text }
      : opaqueBlock(`${path}[${index}]`, block);
  });
}

/** A tool's output: its text as one result, then whatever else it holds. */
export function resultBlocks(path: string, callId: unknown, content: unknown): Block[] {
  const blocks = contentBlocks(path, content);
  const text = blocks.flatMap((block) => (block.kind === 'text' ? [block.text] : [])).join('\n');
  return [{ kind: 'result', path, callId: textOf(callId), text }, ...blocks.filter((block) => block.kind !== 'text')];
}

export function toolEntry(path: string, json: unknown, definition: JsonObject): ToolEntry {
  const name = textOf(definition.name) || textOf(objectOf(json).type) || 'unknown';
  return { path, name, description: textOf(definition.description), schema: definition.parameters, json };
}
