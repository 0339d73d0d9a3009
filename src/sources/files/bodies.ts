/** Requests that other software made, read from text: one JSON body, or JSON Lines of them. */
import { visit } from 'jsonc-parser';
import {
  eachMark,
  isObject,
  listOf,
  objectOf,
  parsedOrNothing,
  sliceOf,
  textOf,
  type JsonObject,
} from '../../formats/json';
import type { FormatId } from '../../formats/model-settings';
import { digestOf, type AnyRequest } from '../../request/request';
import { InputError, syntaxProblem } from '../../workspace/errors';
import { checkSize } from '../../workspace/text-file';

export const largestBodyBytes = 64 * 1024 * 1024;
const deepest = 256;

/** What the user says of the requests, in place of what they seem to be. */
export interface Stated {
  readonly format?: FormatId;
  readonly model?: string;
}

export function readRequests(text: string, stated: Stated = {}): AnyRequest[] {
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

/** Checked before parsing, because whatever walks the value afterwards is recursive. */
export function checkDepth(text: string): void {
  let depth = 0;
  eachMark(text, (mark, offset) => {
    if (mark === '}' || mark === ']') depth = Math.max(0, depth - 1);
    else if (mark !== ',' && ++depth > deepest)
      throw new InputError(
        `it is nested deeper than ${deepest} levels, on line ${text.slice(0, offset).split('\n').length}`,
      );
  });
}

/** A line of a batch file keeps its body under `body` for OpenAI and `params` for Anthropic. */
const wrapperKey = (json: JsonObject) =>
  formatOf(json) ? undefined : ['body', 'params', 'request'].find((name) => formatOf(objectOf(json[name])));

/** The bodies in one JSON value, which may be a list of them or a batch. */
function bodiesIn(text: string, firstLine: number): string[] {
  const json = parsed(text, firstLine);
  const list = listOf(objectOf(json).requests ?? json).map(objectOf);
  if (list.length && list.every((each) => formatOf(each) ?? wrapperKey(each))) {
    return list.map((each) => JSON.stringify(each[wrapperKey(each) ?? ''] ?? each));
  }
  const key = wrapperKey(objectOf(json));
  return [key ? sliceOf(text, key) : text.trim()];
}

function requestOf(body: string, firstLine: number, stated: Stated): AnyRequest {
  const detected = formatOf(objectOf(JSON.parse(body)));
  const promptField = (format?: FormatId) => (format === 'openai-responses' ? 'input' : 'messages');
  if (stated.format && detected && promptField(stated.format) !== promptField(detected)) {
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

function formatOf(body: JsonObject): FormatId | undefined {
  if (!Array.isArray(body.messages)) {
    const isEmbedding = textOf(body.model).includes('embedding');
    const hasInput =
      typeof body.input === 'string' ||
      Array.isArray(body.input) ||
      body.instructions ||
      body.previous_response_id ||
      isObject(body.prompt);
    return hasInput && !isEmbedding ? 'openai-responses' : undefined;
  }
  const messages = body.messages.map(objectOf);
  const tools = listOf(body.tools).map(objectOf);
  const blocks = messages.flatMap(({ content }) => listOf(content).map(objectOf));
  const anthropic =
    ['system', 'anthropic_version', 'stop_sequences'].some((field) => field in body) ||
    tools.some((tool) => 'input_schema' in tool) ||
    blocks.some((block) => 'source' in block || /^(tool_use|tool_result|thinking)$/.test(textOf(block.type)));
  const openAi =
    ['response_format', 'stream_options', 'max_completion_tokens', 'functions'].some((field) => field in body) ||
    tools.some((tool) => 'function' in tool) ||
    messages.some(
      ({ role, tool_calls: calls }, index) =>
        calls || role === 'tool' || role === 'developer' || (role === 'system' && !index),
    ) ||
    blocks.some(({ type }) => type === 'image_url');
  return !openAi && (anthropic || textOf(body.model).startsWith('claude')) ? 'anthropic-messages' : 'openai-chat';
}
