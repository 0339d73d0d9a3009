import { listOf, objectOf, textOf, type JsonObject } from '../json';
import { goesToOpenAi, openAiRefusals } from '../refusals/openai';
import type { Candidate, Refusal } from '../refusals/refusal';
import { blocksOf, lateResults, outOfRange, unknownRoles } from '../refusals/shared';

const longestCallId = 64;

export function* responsesRefusals(request: Candidate): Generator<Refusal> {
  const { body, reading, url, model } = request;
  if (url ? url.includes('//api.deepseek.com/') : /^deepseek-(v\d|chat|reasoner)/.test(model))
    yield* lateResults('DeepSeek', reading, ({ kind }) => kind !== 'text');
  if (!goesToOpenAi(request)) return;
  yield* openAiRefusals(request, {
    effort: { path: 'reasoning.effort', value: objectOf(body.reasoning).effort },
    format: { path: 'text.format', value: objectOf(body.text).format },
  });
  yield* unknownRoles(
    'OpenAI',
    reading,
    ['system', 'developer', 'user', 'assistant', 'tool'],
    ['system', 'developer', 'user', 'assistant'],
  );
  yield* outOfRange('OpenAI', 'max_output_tokens', body.max_output_tokens, [16, Infinity]);
  for (const path of ['max_tokens', 'max_completion_tokens'])
    if (path in body) yield { path, rule: 'Responses does not know this field.', fix: 'Use “max_output_tokens”.' };
  const items = listOf(body.input).map(objectOf);
  for (const [index, item] of items.entries()) {
    const path = `input[${index}]`;
    if (item.type === 'reasoning') yield* refusedReasoning(path, item, items[index + 1], body.store !== false);
    for (const field of ['content', 'output'])
      for (const [place, block] of listOf(item[field]).entries())
        yield* refusedBlock(`${path}.${field}[${place}]`, objectOf(block), textOf(item.role));
  }
  for (const block of blocksOf(reading))
    if (block.kind === 'call' && block.callId.length > longestCallId)
      yield {
        path: block.path,
        rule: `OpenAI takes a call’s id of at most ${longestCallId} characters.`,
        fix: 'Shorten it, in the call and in its result.',
      };
}

/** OpenAI knows a stored item by its id, and with it the item that followed. */
function* refusedReasoning(
  path: string,
  item: JsonObject,
  next: JsonObject | undefined,
  isStored: boolean,
): Generator<Refusal> {
  if (!item.id) return;
  if (!isStored && !item.encrypted_content) {
    yield {
      path,
      rule: 'With “store” off, OpenAI cannot find a reasoning item by its id.',
      fix: 'Send it back with its “encrypted_content”, or remove it.',
    };
    return;
  }
  const isModels =
    next !== undefined && (next.role ?? 'assistant') === 'assistant' && !textOf(next.type).endsWith('call_output');
  const isRewritten = isStored && next?.role === 'assistant' && !next.id;
  if (!isModels || isRewritten)
    yield {
      path,
      rule: 'OpenAI takes a reasoning item only with the item that followed it.',
      fix: 'Put that item back with its id, or remove the reasoning.',
    };
}

function* refusedBlock(path: string, block: JsonObject, role: string): Generator<Refusal> {
  const [own, other] = role === 'assistant' ? ['output_text', 'input_text'] : ['input_text', 'output_text'];
  if (role && (block.type === other || block.type === 'text'))
    yield { path, rule: `In Responses, the text of this role has the type “${own}”.`, fix: 'Change its type.' };
  const names = [block.filename, textOf(block.file_url).replace(/[?#].*/s, '')].map(textOf);
  const isMedia =
    names.some((name) => /\.(mp3|wav|m4a|ogg|flac|aac|mp4|mov|webm|avi|mkv)$/i.test(name)) ||
    /^data:(audio|video)\//.test(textOf(block.file_data));
  if (block.type === 'input_file' && isMedia)
    yield { path, rule: 'OpenAI takes no audio or video as a file.', fix: 'Send a transcript in its place.' };
}
