import { objectOf, textOf } from '../json';
import type { ToolEntry } from '../reading';
import type { Candidate, Refusal } from '../refusals/refusal';
import { arrayWithoutItems, firstProblem, type Subschema } from '../refusals/schemas';
import { blocksOf, hasBlocks, lateResults, noMessages, outOfRange, unknownRoles } from '../refusals/shared';
import { fieldOf, requestIn } from './fields';
import { alwaysThinks, generationOf, refusesPrefill } from './models';

/** Common JSON Schema keywords that Google's own kind of schema lacks, at both the Gemini API and Vertex. */
const unknownKeywords = [
  '$schema',
  'const',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'examples',
  'propertyNames',
  'patternProperties',
];

/** Vertex takes more than the Gemini API does. A body in a file may be for either. */
const goesToGeminiApi = ({ url }: Candidate) => url.includes('//generativelanguage.googleapis.com/');

function ownSchemaProblem(subschema: Subschema, refusedKeywords: readonly string[]): string | undefined {
  const { schema, place } = subschema;
  const keyword = Array.isArray(schema.type) ? 'a list of types' : refusedKeywords.find((name) => name in schema);
  return keyword
    ? `“parameters” cannot have ${keyword}, as it has at ${place}; use “parametersJsonSchema”`
    : arrayWithoutItems(subschema);
}

export function refusedGeminiTool({ name, text }: ToolEntry, request: Candidate): string | undefined {
  if (!/^[A-Za-z_][\w.:-]{0,127}$/.test(name))
    return 'a name must start with a letter or _, and be at most 128 letters, digits, _, ., : and -';
  const refusedKeywords = goesToGeminiApi(request) ? [...unknownKeywords, 'additionalProperties'] : unknownKeywords;
  return firstProblem(objectOf(JSON.parse(text)).parameters, (each) => ownSchemaProblem(each, refusedKeywords));
}

export function* geminiRefusals(request: Candidate): Generator<Refusal> {
  const { reading } = request;
  yield* noMessages('Gemini', 'contents', reading);
  yield* unknownRoles('Gemini', reading, ['system', 'user', 'assistant', 'tool'], ['user', 'model']);
  yield* lateResults(
    'Gemini',
    reading,
    (_, { role, blocks }) => role === 'assistant' || blocks.some(({ kind }) => kind === 'result'),
  );
  for (const message of reading.messages) {
    const { path, role } = message;
    if (role === 'system' && path.includes('contents'))
      yield { path, rule: 'Gemini takes no system message among the turns.', fix: 'Move it to “systemInstruction”.' };
    else if (role === 'user' && !hasBlocks(message))
      yield { path, rule: 'Gemini takes no turn without parts.', fix: 'Remove it.' };
  }
  yield* refusedEnds(request);
  yield* refusedImages(request);
  yield* missingSignatures(request);
  yield* refusedOptions(request);
  yield* refusedThinking(request);
}

function* refusedEnds({ reading, model }: Candidate): Generator<Refusal> {
  const turns = reading.messages.filter(({ role }) => role !== 'system');
  const call = turns[0]?.blocks.find(({ kind }) => kind === 'call');
  if (call && !reading.unseen.length)
    yield { path: call.path, rule: 'Gemini takes no call in the first turn.', fix: 'Put a user turn before it.' };
  const last = turns.at(-1);
  const ending = last?.blocks.at(-1);
  if (last?.role === 'assistant' && ending?.kind === 'text' && ending.text && refusesPrefill(model))
    yield {
      path: ending.path,
      rule: `${model} takes no prefilled reply.`,
      fix: 'End the conversation with a user turn.',
      isRemovable: true,
      lacksQuestion: true,
    };
}

function* refusedImages(request: Candidate): Generator<Refusal> {
  if (!goesToGeminiApi(request)) return;
  for (const block of blocksOf(request.reading))
    if (block.kind === 'image' && /^image\/(gif|svg)/.test(block.mediaType ?? ''))
      yield { path: block.path, rule: 'The Gemini API takes no GIF or SVG image.', fix: 'Convert it to PNG.' };
}

/** Only the steps since the user's last message are checked, and in each only the first call. */
function* missingSignatures({ reading: { messages }, model }: Candidate): Generator<Refusal> {
  if (generationOf(model) < 3) return;
  const question = messages.findLastIndex(
    ({ role, blocks }) => role === 'user' && blocks.some(({ kind }) => kind !== 'result'),
  );
  const steps = messages.slice(question + 1);
  for (const [index, { blocks }] of steps.entries()) {
    const call = blocks.find(({ kind }) => kind === 'call');
    if (call && !call.signature && steps[index - 1]?.role !== 'assistant')
      yield {
        path: call.path,
        rule: `${model} takes a call back only with its thought signature.`,
        fix: 'Send the part back as it came, or set “thoughtSignature” to “skip_thought_signature_validator”.',
      };
  }
}

function* refusedOptions({ body, reading, model }: Candidate): Generator<Refusal> {
  const request = requestIn(body);
  const option = (name: string) => fieldOf(request, 'generationConfig', name);
  const ranges = { temperature: [0, 2], topP: [0, 1], candidateCount: [1, 8] } as const;
  for (const [name, range] of Object.entries(ranges))
    yield* outOfRange('Gemini', option(name).path, option(name).value, range);

  const mimeType = option('responseMimeType');
  const generation = generationOf(model);
  const mayCall = reading.tools.some(({ type }) => type === 'function') && reading.toolChoice?.mode !== 'none';
  if (mimeType.value === 'application/json' && mayCall && generation > 0 && generation < 3)
    yield {
      path: mimeType.path,
      rule: `${model} cannot both call tools and answer in JSON.`,
      fix: 'Leave one out, or use Gemini 3.',
    };
  const cached = fieldOf(request, 'cachedContent');
  if (cached.value && (reading.tools.length || fieldOf(request, 'systemInstruction').value))
    yield {
      path: cached.path,
      rule: 'Gemini takes no system instruction or tools beside cached content.',
      fix: 'Move them into the cached content.',
    };
}

function* refusedThinking({ body, model }: Candidate): Generator<Refusal> {
  const config = fieldOf(requestIn(body), 'generationConfig', 'thinkingConfig');
  const budget = fieldOf(config, 'thinkingBudget');
  const level = fieldOf(config, 'thinkingLevel');
  if (textOf(level.value) && budget.value !== undefined)
    yield { path: level.path, rule: 'Gemini takes a thinking level or a budget, and not both.', fix: 'Leave one out.' };
  else if (textOf(level.value) && generationOf(model) === 2.5)
    yield { path: level.path, rule: `${model} takes no thinking level.`, fix: 'Use “thinkingBudget”.' };
  if (budget.value === 0 && alwaysThinks(model))
    yield { path: budget.path, rule: `${model} cannot switch thinking off.`, fix: 'Leave the budget out.' };
  else if (generationOf(model) === 2.5)
    yield* outOfRange(model, budget.path, budget.value, [-1, alwaysThinks(model) ? 32_768 : 24_576]);
}
