import { isObject, listOf, objectOf, textOf, type JsonObject } from '../json';
import type { Block, ToolEntry } from '../reading';
import { claudeRefusals, refusedClaudeSchema } from '../refusals/claude';
import type { Candidate, Refusal } from '../refusals/refusal';
import {
  blocksOf,
  missingChosenTool,
  outOfRange,
  refusedToolName,
  refusedToolSchema,
  unknownImageTypes,
  unknownRoles,
} from '../refusals/shared';
import { isClaude, isNova, wantsResultsAlone } from './models';
import { requestIn } from './read';

export function refusedConverseTool(tool: ToolEntry, { model }: Candidate): string | undefined {
  if (objectOf(objectOf(JSON.parse(tool.text)).toolSpec).description === '') return 'its description must not be empty';
  const problem = refusedToolName(tool.name, 64) ?? refusedToolSchema(tool.schema, 'object');
  return problem ?? (isClaude(model) ? refusedClaudeSchema(tool) : undefined);
}

export function* converseRefusals(candidate: Candidate): Generator<Refusal> {
  const { reading, model } = candidate;
  const { request, at } = requestIn(candidate.body);
  const { temperature, topP } = objectOf(request.inferenceConfig);
  yield* unknownRoles('Bedrock', reading, ['system', 'user', 'assistant'], ['user', 'assistant']);
  yield* missingChosenTool('Bedrock', `${at}toolConfig.toolChoice`, reading);
  yield* unknownImageTypes('Bedrock', reading);
  yield* outOfRange('Bedrock', 'inferenceConfig.temperature', temperature, [0, isClaude(model) ? 1 : Infinity]);
  yield* outOfRange('Bedrock', 'inferenceConfig.topP', topP, [0, 1]);
  yield* refusedTurns(candidate);
  yield* leadingCachePoint(`${at}system`, request.system);
  for (const [index, { content }] of listOf(request.messages).map(objectOf).entries()) {
    const path = `${at}messages[${index}].content`;
    yield* leadingCachePoint(path, content);
    yield* refusedMedia(path, listOf(content).map(objectOf), model);
  }
  if (!isClaude(model)) return;
  yield* claudeRefusals(candidate, {
    fields: objectOf(request.additionalModelRequestFields),
    at: `${at}additionalModelRequestFields.`,
    sampling: { temperature, topP, at: 'inferenceConfig.' },
    toolChoicePath: `${at}toolConfig.toolChoice`,
    largestImageMegabytes: 5,
  });
}

/** A document in a message that has no text. One within a tool's result, or beside one, needs none. */
export const loneDocument = (blocks: readonly Block[]): Block | undefined =>
  blocks.some(({ kind }) => kind === 'text' || kind === 'result')
    ? undefined
    : blocks.find((block) => block.kind === 'opaque' && block.type === 'document');

function* leadingCachePoint(path: string, list: unknown): Generator<Refusal> {
  if (objectOf(listOf(list)[0]).cachePoint)
    yield {
      path: `${path}[0]`,
      rule: 'Bedrock takes a cache point only after something in its own list.',
      fix: 'Move it after what is to be cached.',
    };
}

function* refusedTurns({ reading, model }: Candidate): Generator<Refusal> {
  const first = reading.messages.find(({ role }) => role !== 'system');
  if (first?.role === 'assistant' && !isClaude(model))
    yield {
      path: first.path,
      rule: 'On Bedrock a conversation must start with the user.',
      fix: 'Put a user message first.',
    };
  for (const { path, blocks } of reading.messages) {
    if (!blocks.length) yield { path, rule: 'Bedrock takes no empty message.', fix: 'Remove it.' };
    const isAllBlank = blocks.every(({ kind, text }) => kind === 'text' && !text.trim());
    for (const block of blocks)
      if (block.kind === 'text' && (!block.text || (isAllBlank && isClaude(model))))
        yield { path: block.path, rule: 'Bedrock takes no empty text.', fix: 'Remove it.', isRemovable: true };
    const document = loneDocument(blocks);
    if (document)
      yield {
        path: document.path,
        rule: 'Bedrock takes a document only beside a text.',
        fix: 'Add a text to its message.',
      };
    const words = blocks.find(({ kind }) => kind === 'text');
    if (words && wantsResultsAlone(model) && blocks.some(({ kind }) => kind === 'result'))
      yield {
        path: words.path,
        rule: `${model} takes no text in the same message as a tool’s result.`,
        fix: 'Put a message of the assistant’s between them.',
      };
  }
  const call = blocksOf(reading).find(({ kind }) => kind === 'call');
  if (call && !reading.tools.length)
    yield {
      path: call.path,
      rule: 'Bedrock takes calls and results only in a request that has tools.',
      fix: 'Keep at least one tool.',
    };
}

const mediaKinds = ['image', 'document', 'video'];

function* refusedMedia(
  listPath: string,
  blocks: readonly JsonObject[],
  model: string,
  isInResult = false,
): Generator<Refusal> {
  for (const [index, block] of blocks.entries()) {
    const path = `${listPath}[${index}]`;
    const inResult = listOf(objectOf(block.toolResult).content).map(objectOf);
    yield* refusedMedia(`${path}.toolResult.content`, inResult, model, true);
    const kind = mediaKinds.find((each) => isObject(block[each]));
    if (!kind) continue;
    const { name, source } = objectOf(block[kind]);
    const isInS3 = 's3Location' in objectOf(source);
    if (kind === 'document' && /[._/\\]|\s\s/.test(textOf(name)))
      yield {
        path,
        rule: 'Bedrock takes only letters, digits, single spaces, hyphens and brackets in a document’s name.',
        fix: 'Rename it, without its file extension.',
      };
    if (isClaude(model) && kind === 'video')
      yield { path, rule: 'Claude takes no video.', fix: 'Remove it, or use Nova.' };
    // A document from S3 within a result is known to pass.
    else if (isClaude(model) && isInS3 && !(isInResult && kind === 'document'))
      yield { path, rule: `Claude cannot fetch this ${kind} from S3.`, fix: 'Send its bytes.' };
    else if (isNova(model) && isInResult && kind !== 'image')
      yield {
        path,
        rule: `Nova takes no ${kind} within a tool’s result.`,
        fix: 'Put it after the result, in the same message.',
      };
  }
}
