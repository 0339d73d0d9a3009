/** What the formats' encoders share. */
import type { Content, ToolSchema } from './content';

/** What an encoder needs to know of a part. */
export interface Encodable {
  readonly key: string;
  readonly content: Content;
  /** For what a model wrote, the id of its turn. */
  readonly turn?: string;
  /** Set on signed thinking when what came before it has changed. */
  readonly unbound?: boolean;
}

/** One or more parts in a row that share a message or a block on the wire. */
export type Run = [Encodable, ...Encodable[]];

/** Where a part lies: a place in the body such as `input[3].content`, and a range if it shares that text. */
export interface Place {
  readonly path: string;
  readonly range?: [from: number, to: number];
}

/** Takes note of a body while it is encoded. */
export interface BodyWriter {
  place(key: string, place: Place): void;
  /** Gives a stand-in for the texts, joined by `textGap`. A text that was serialised before is not serialised again. */
  text(texts: readonly string[]): string;
}

/** Splits the messages into runs that share one message on the wire. Tool definitions are not messages. */
export function messageRuns(parts: readonly Encodable[], together: (a: Encodable, b: Encodable) => boolean): Run[] {
  const runs: Run[] = [];
  for (const part of parts) {
    if (part.content.kind === 'tool') continue;
    const run = runs.at(-1);
    if (run && together(run[0], part)) run.push(part);
    else runs.push([part]);
  }
  return runs;
}

export const isSystem = ({ content }: Encodable): boolean => content.kind === 'system';

/** For the formats in which a tool's result is part of the user's turn. */
export const isUsersTurn = ({ content: { kind } }: Encodable): boolean =>
  kind === 'user' || kind === 'image' || kind === 'result';

/** The runs of parts that are by turns the user's and the model's. */
export const turnsOf = (parts: readonly Encodable[]): Run[] =>
  messageRuns(
    parts.filter((part) => !isSystem(part)),
    (a, b) => isUsersTurn(a) === isUsersTurn(b),
  );

/** The name of each call by its id, for the formats in which a result names its tool. */
export const callNames = (parts: readonly Encodable[]): Map<string, string> =>
  new Map(parts.flatMap(({ content }) => (content.kind === 'call' ? [[content.callId, content.name]] : [])));

/** A rule that arrives with a tool's result is a part of its own in the same text. */
export const shareResult = ({ content: a }: Encodable, { content: b }: Encodable): boolean =>
  a.kind === 'result' && b.kind === 'result' && a.callId === b.callId && b.continues === true;

export const textGap = '\n\n';

/** Joins the parts' texts into one field, with a blank line between them, and records the range of each. */
export function joinTexts(parts: readonly Encodable[], path: string, writer: BodyWriter): string {
  let start = 0;
  const texts = parts.map(({ key, content }) => {
    const text = 'text' in content ? content.text : '';
    writer.place(key, parts.length > 1 ? { path, range: [start, start + text.length] } : { path });
    start += text.length + textGap.length;
    return text;
  });
  return writer.text(texts);
}

/** As `joinTexts`, where the provider would refuse a result that is empty. */
export function joinResult(run: Run, path: string, writer: BodyWriter): string {
  const [{ key, content }] = run;
  const isEmpty = run.length === 1 && content.kind === 'result' && !content.text.trim();
  return joinTexts(isEmpty ? [{ key, content: { ...content, text: '[The result was empty.]' } }] : run, path, writer);
}

/** For a model that lets the user speak after a tool's result only once it has spoken itself. */
export function withReplyAfterResults(parts: readonly Encodable[]): Encodable[] {
  return parts.flatMap((part, index): Encodable[] => {
    const followsResult = parts[index - 1]?.content.kind === 'result' && part.content.kind !== 'result';
    if (!followsResult || !isUsersTurn(part)) return [part];
    return [{ key: `reply before ${part.key}`, content: { kind: 'text', text: 'I have the results.' } }, part];
  });
}

/** A user message's content: one string, or with images a list of blocks in the format's shapes. */
export function userContent<Text, Image>(
  parts: readonly Encodable[],
  path: string,
  writer: BodyWriter,
  shapes: { text: (text: string) => Text; image: (dataUrl: string) => Image },
): string | (Text | Image)[] {
  const isText = ({ content }: Encodable) => content.kind !== 'image';
  if (parts.every(isText)) return joinTexts(parts, path, writer);
  return messageRuns(parts, (a, b) => isText(a) && isText(b)).map((run, index) => {
    const { key, content } = run[0];
    if (content.kind !== 'image') return shapes.text(joinTexts(run, `${path}[${index}].text`, writer));
    writer.place(key, { path: `${path}[${index}]` });
    return shapes.image(writer.text([`data:${content.mediaType};base64,${content.base64}`]));
  });
}

/** The `tools` field, which is absent when there are none: some servers refuse an empty list. */
export function encodeTools<T>(
  parts: readonly Encodable[],
  writer: BodyWriter,
  shape: (tool: ToolSchema) => T,
  path = 'tools',
): T[] | undefined {
  const tools: T[] = [];
  for (const { key, content } of parts) {
    if (content.kind !== 'tool') continue;
    writer.place(key, { path: `${path}[${tools.length}]` });
    tools.push(shape({ name: content.name, description: content.description, parameters: content.parameters }));
  }
  return tools.length ? tools : undefined;
}
