/** Requests that other software made, read from text: one JSON body, or JSON Lines of them. */
import { visit } from 'jsonc-parser';
import { detectFormat, formats, type FormatId } from '../../formats/formats';
import {
  checkDepth,
  largestBodyBytes,
  listOf,
  objectOf,
  parsedOrNothing,
  sliceOf,
  type JsonObject,
} from '../../formats/json';
import { digestOf, type Request } from '../../request/request';
import { InputError, syntaxProblem } from '../../workspace/errors';
import { checkSize } from '../../workspace/text-file';

/** What the user says of the requests, in place of what they seem to be. */
export interface Overrides {
  readonly format?: FormatId;
  readonly model?: string;
}

export interface RequestInFile extends Request {
  /** The line on which it starts. */
  readonly line: number;
}

export function readRequests(text: string, stated: Overrides = {}): RequestInFile[] {
  checkSize(Buffer.byteLength(text), largestBodyBytes);
  if (!text.trim()) throw new InputError('it is empty');
  checkDepth(text);
  const lines = text.split('\n');
  const first = lines.find((line) => line.trim()) ?? '';
  const bodies = parsedOrNothing(first) === undefined ? [text] : lines;
  return bodies.flatMap((body, index) =>
    body.trim() ? bodiesIn(body, index + 1).map((each) => requestOf(each, index + 1, stated)) : [],
  );
}

/** A line of a batch file keeps its body under `body` for OpenAI and `params` for Anthropic. */
const wrapperKey = (json: JsonObject) =>
  detectFormat(json) ? undefined : ['body', 'params', 'request'].find((name) => detectFormat(objectOf(json[name])));

/** The bodies in one JSON value, which may be a list of them or a batch. */
function bodiesIn(text: string, firstLine: number): string[] {
  const json = parsed(text, firstLine);
  const list = listOf(objectOf(json).requests ?? json).map(objectOf);
  if (list.length && list.every((each) => detectFormat(each) ?? wrapperKey(each))) {
    return list.map((each) => JSON.stringify(each[wrapperKey(each) ?? ''] ?? each));
  }
  const key = wrapperKey(objectOf(json));
  return [key ? sliceOf(text, key) : text.trim()];
}

function requestOf(body: string, firstLine: number, stated: Overrides): RequestInFile {
  const json = objectOf(JSON.parse(body));
  const detected = detectFormat(json);
  if (stated.format && detected && formats[stated.format].detect(json) === 'impossible') {
    throw new InputError(`the body on line ${firstLine} is ${detected}, not ${stated.format}`);
  }
  return {
    format: detected ? (stated.format ?? detected) : 'unknown',
    model: stated.model,
    line: firstLine,
    url: '',
    headers: {},
    body,
    digest: digestOf(body),
    labels: [],
  };
}

/** The engine's own message gives no place for a body that is cut short, so a second parser finds it. */
function parsed(text: string, firstLine: number): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const onError = (code: number, offset: number, length: number, line: number, column: number) => {
      const cut =
        offset + length >= text.trimEnd().length && /^\s*[{[]/.test(text) && !/^[}\]]/.test(text.slice(offset));
      const problem = cut ? 'it is cut short' : `it is not JSON: ${syntaxProblem(code)}`;
      throw new InputError(`${problem} at line ${firstLine + line}, column ${column + 1}`);
    };
    visit(text, { onError }, { disallowComments: true });
    throw new InputError(`it is not JSON, from line ${firstLine}`);
  }
}
