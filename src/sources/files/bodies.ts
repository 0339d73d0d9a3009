/** Requests that other software made, read from text: one JSON body, or JSON Lines of them. */
import { visit } from 'jsonc-parser';
import { detectFormat, formats, type FormatId } from '../../formats/formats';
import {
  checkDepth,
  largestBodyBytes,
  listOf,
  nodeFinder,
  objectOf,
  parsedOrNothing,
  type JsonObject,
} from '../../formats/json';
import { digestOf, type Request } from '../../request/request';
import { firstIndexWhere } from '../../shared/lists';
import { InputError, syntaxProblem } from '../../workspace/errors';
import { checkSize } from '../../workspace/text-file';
import { badByteMark } from './text';

/** What the user says of the requests, in place of what they seem to be. */
export interface Overrides {
  readonly format?: FormatId;
  readonly model?: string;
}

export interface RequestInFile extends Request {
  /** The line on which it starts. */
  readonly line: number;
}

export interface BadLine {
  readonly line: number;
  /** Why it could not be read, in words that name the line. */
  readonly reason: string;
}

/** Some of a file's text, with the line on which it starts. */
interface Excerpt {
  readonly text: string;
  readonly line: number;
}

/**
 * With `onBadLine`, a bad line costs only that line. Without it, or if no line is good, the text is refused for its first
 * fault.
 */
export function readRequests(
  text: string,
  stated: Overrides = {},
  onBadLine?: (bad: BadLine) => void,
): RequestInFile[] {
  checkSize(Buffer.byteLength(text), largestBodyBytes);
  if (!text.trim()) throw new InputError('it is empty');
  const badLines: BadLine[] = [];
  const requests = valuesIn(text).flatMap((value) => {
    try {
      return bodiesIn(value).map((body) => requestOf(body, stated));
    } catch (error) {
      if (!onBadLine || !(error instanceof InputError)) throw error;
      badLines.push({ line: value.line, reason: error.message });
      return [];
    }
  });
  if (!requests.length) throw new InputError(badLines[0]?.reason);
  for (const bad of badLines) onBadLine?.(bad);
  return requests;
}

/** The lines of JSON Lines, or else the whole text as one value. */
function valuesIn(text: string): Excerpt[] {
  const lines = text.split('\n').flatMap((each, index) => (each.trim() ? { text: each, line: index + 1 } : []));
  const isOneValue = lines.length > 1 && (parsedOrNothing(text) !== undefined || !areJsonLines(lines));
  return isOneValue ? [{ text, line: 1 }] : lines;
}

/**
 * Any line may be the bad one, so none decides alone. An indented body that is broken can have whole objects on some of
 * its lines too, but they are few, and none is a request that starts at the margin.
 */
function areJsonLines(lines: readonly Excerpt[]): boolean {
  let wholeLines = 0;
  for (const { text } of lines) {
    const json = /^\s*[{[]/.test(text) && /[}\]]$/.test(text.trimEnd()) ? parsedOrNothing(text) : undefined;
    if (json === undefined) continue;
    if (/^\S/.test(text) && (holdsRequest(json) || listedRequests(json))) return true;
    wholeLines++;
  }
  return wholeLines >= lines.length / 2;
}

/** A line of a batch file keeps its body under `body` for OpenAI and `params` for Anthropic. */
const wrapperKey = (json: JsonObject) =>
  detectFormat(json) ? undefined : ['body', 'params', 'request'].find((name) => detectFormat(objectOf(json[name])));

const holdsRequest = (json: unknown) => Boolean(detectFormat(objectOf(json)) ?? wrapperKey(objectOf(json)));

function listedRequests(json: unknown): JsonObject[] | undefined {
  const list = listOf(objectOf(json).requests ?? json);
  return list.length && list.every(holdsRequest) ? list.map(objectOf) : undefined;
}

/** The bodies in one JSON value, which may be a list of them or a batch. */
function bodiesIn(value: Excerpt): Excerpt[] {
  const { text } = value;
  const json = parsed(value);
  const lineAt = lineCounter(value);
  const list = listedRequests(json);
  if (list) {
    const nodes = nodeFinder(text)(Array.isArray(json) ? '' : 'requests')?.children;
    return list.map((each, index) => ({
      text: JSON.stringify(each[wrapperKey(each) ?? ''] ?? each),
      line: lineAt(nodes?.[index]?.offset ?? 0),
    }));
  }
  const key = wrapperKey(objectOf(json));
  const { offset, length } = (key ? nodeFinder(text)(key) : undefined) ?? {
    offset: text.search(/\S/),
    length: text.trim().length,
  };
  return [{ text: text.slice(offset, offset + length), line: lineAt(offset) }];
}

/** Finds the line on which each offset in an excerpt lies. */
export function lineCounter({ text, line }: Excerpt): (offset: number) => number {
  const lineEnds = Array.from(text.matchAll(/\n/g), ({ index }) => index);
  return (offset) => line + firstIndexWhere(lineEnds, (end) => end >= offset);
}

function requestOf({ text: body, line }: Excerpt, stated: Overrides): RequestInFile {
  const json = objectOf(JSON.parse(body));
  const detected = detectFormat(json);
  if (stated.format && detected && formats[stated.format].detect(json) === 'impossible') {
    throw new InputError(`the body on line ${line} is ${detected}, not ${stated.format}`);
  }
  return {
    format: detected ? (stated.format ?? detected) : 'unknown',
    model: stated.model,
    line,
    url: '',
    headers: {},
    body,
    digest: digestOf(body),
    labels: [],
  };
}

/** The engine's own message gives no place for a body that is cut short, so a second parser finds it. */
function parsed(value: Excerpt): unknown {
  const { text, line: firstLine } = value;
  const badByte = text.indexOf(badByteMark);
  if (badByte >= 0)
    throw new InputError(
      `it has a byte that is not valid text on line ${lineCounter(value)(badByte)}; save it as UTF-8`,
    );
  const zero = text.indexOf('\0');
  if (zero >= 0)
    throw new InputError(`it is binary, or UTF-16 without a byte order mark, on line ${lineCounter(value)(zero)}`);
  checkDepth(text, firstLine);
  try {
    return JSON.parse(text);
  } catch {
    const onError = (code: number, offset: number, length: number) => {
      const cut =
        offset + length >= text.trimEnd().length && /^\s*[{[]/.test(text) && !/^[}\]]/.test(text.slice(offset));
      const problem = cut ? 'it is cut short' : `it is not JSON: ${syntaxProblem(code)}`;
      // The parser's own line number would count the carriage return that ends a line of JSON Lines.
      const at = Math.min(offset, text.trimEnd().length);
      const column = at - text.slice(0, at).lastIndexOf('\n');
      throw new InputError(`${problem} at line ${lineCounter(value)(at)}, column ${column}`);
    };
    visit(text, { onError }, { disallowComments: true });
    throw new InputError(`it is not JSON, from line ${firstLine}`);
  }
}
