import type { Part, ToolSchema } from '../request/part';
import type { Place } from '../request/request';
import type { JsonObject } from './json';
import type { ModelSettings } from './model-settings';
import type { Reading } from './reading';
import type { StreamReader } from './reply';

/** Where each part was put, by its id. An encoder fills it in. */
export type Places = Map<string, Place>;

export interface Format {
  /** Appended to the base URL. */
  readonly path: string;
  readonly headers?: (settings: ModelSettings, parts: readonly Part[]) => Record<string, string>;
  readonly encode: (parts: readonly Part[], settings: ModelSettings, places: Places, reserve: number) => object;
  readonly read: (body: JsonObject) => Reading;
  readonly streamReader: () => StreamReader;
}

/** Splits the messages into runs that share one message on the wire. Tool definitions are not messages. */
export function messageRuns(parts: readonly Part[], together: (a: Part, b: Part) => boolean): [Part, ...Part[]][] {
  const runs: [Part, ...Part[]][] = [];
  for (const part of parts) {
    if (part.content.kind === 'tool') continue;
    const run = runs.at(-1);
    if (run && together(run[0], part)) run.push(part);
    else runs.push([part]);
  }
  return runs;
}

/** A rule that arrives with a tool's result is a part of its own in the same text. */
export const shareResult = ({ content: a }: Part, { content: b }: Part): boolean =>
  a.kind === 'result' && b.kind === 'result' && a.callId === b.callId && b.continues === true;

/** Joins the parts' texts into one field, with a blank line between them, and records the range of each. */
export function joinTexts(parts: readonly Part[], path: string, places: Places): string {
  let joined = '';
  parts.forEach(({ key, content }, index) => {
    // A lone surrogate has no UTF-8 form, and providers refuse its JSON escape.
    const text = 'text' in content ? content.text.toWellFormed() : '';
    if (index) joined += '\n\n';
    places.set(key, parts.length > 1 ? { path, range: [joined.length, joined.length + text.length] } : { path });
    joined += text;
  });
  return joined;
}

/** A user message's content: one string, or with images a list of blocks in the format's shapes. */
export function userContent<Text, Image>(
  parts: readonly Part[],
  path: string,
  places: Places,
  shapes: { text: (text: string) => Text; image: (dataUrl: string) => Image },
): string | (Text | Image)[] {
  const isText = ({ content }: Part) => content.kind !== 'image';
  if (parts.every(isText)) return joinTexts(parts, path, places);
  return messageRuns(parts, (a, b) => isText(a) && isText(b)).map((run, index) => {
    const { key, content } = run[0];
    if (content.kind !== 'image') return shapes.text(joinTexts(run, `${path}[${index}].text`, places));
    places.set(key, { path: `${path}[${index}]` });
    return shapes.image(`data:${content.mediaType};base64,${content.base64}`);
  });
}

/** The role that a part has in OpenAI's formats. */
export function roleOf({ content: { kind } }: Part): 'system' | 'user' | 'assistant' | 'tool' {
  if (kind === 'result') return 'tool';
  if (kind === 'user' || kind === 'image') return 'user';
  return kind === 'system' ? kind : 'assistant';
}

/** The `tools` field, which is absent when there are none: some servers refuse an empty list. */
export function encodeTools<T>(
  parts: readonly Part[],
  places: Places,
  shape: (tool: ToolSchema) => T,
): T[] | undefined {
  const tools: T[] = [];
  for (const { key, content } of parts) {
    if (content.kind !== 'tool') continue;
    places.set(key, { path: `tools[${tools.length}]` });
    tools.push(shape({ name: content.name, description: content.description, parameters: content.parameters }));
  }
  return tools.length ? tools : undefined;
}
