/** What OpenAI refuses in both of its formats. Other hosts of those formats are more lenient, each in its own way. */
import { familyOf } from '../../models/billing';
import { listOf, objectOf, textOf } from '../json';
import type { ToolEntry } from '../reading';
import type { Candidate, Refusal } from './refusal';
import { arrayWithoutItems, firstProblem, openObject, type Subschema } from './schemas';
import { blocksOf, brokenUnicode, missingChosenTool, outOfRange, refusedToolName, refusedToolSchema } from './shared';

/** A gateway that puts the maker before the model's name also mends requests. So do Codex's and Copilot's own hosts. */
export function goesToOpenAi({ model, url }: Candidate): boolean {
  const { rules, isStandIn } = familyOf(model);
  return rules.maker === 'openai' && !isStandIn && !model.includes('/') && !/chatgpt\.com|githubcopilot\.com/.test(url);
}

function strictProblem(subschema: Subschema): string | undefined {
  const { schema, place } = subschema;
  const optional = Object.keys(objectOf(schema.properties)).find((name) => !listOf(schema.required).includes(name));
  const keyword = ['oneOf', 'not', 'if', 'dependentRequired', 'dependentSchemas'].find((name) => name in schema);
  if (optional !== undefined)
    return (
      openObject(subschema) ??
      `in a strict schema every property must be required, and “${optional}” at ${place} is not`
    );
  if (keyword) return `a strict schema cannot have “${keyword}”, as it has at ${place}`;
  return openObject(subschema) ?? arrayWithoutItems(subschema);
}

export function refusedOpenAiTool({ name, schema, strict }: ToolEntry, request: Candidate): string | undefined {
  if (!goesToOpenAi(request)) return undefined;
  const hasSchema = schema !== undefined && schema !== null;
  return (
    refusedToolName(name, 128) ??
    (hasSchema ? refusedToolSchema(schema, 'object') : undefined) ??
    firstProblem(schema, strict ? strictProblem : arrayWithoutItems)
  );
}

/** Where the two formats keep the same thing in different fields. */
interface Fields {
  readonly effort: { readonly path: string; readonly value: unknown };
  readonly format: { readonly path: string; readonly value: unknown };
}

export function* openAiRefusals(request: Candidate, { effort, format }: Fields): Generator<Refusal> {
  const { body, reading } = request;
  yield* brokenUnicode('OpenAI', reading);
  yield* missingChosenTool('OpenAI', 'tool_choice', reading);
  yield* outOfRange('OpenAI', 'temperature', body.temperature, [0, 2]);
  yield* outOfRange('OpenAI', 'top_p', body.top_p, [0, 1]);
  yield* refusedSampling(request, effort);
  for (const block of blocksOf(reading))
    if (
      block.kind === 'image' &&
      block.mediaType !== undefined &&
      !/^image\/(png|jpe?g|gif|webp)$/i.test(block.mediaType)
    )
      yield {
        path: block.path,
        rule: 'OpenAI takes only PNG, JPEG, GIF and WebP images.',
        fix: 'Convert it, or correct its type.',
      };

  const { responseFormat } = reading;
  const problem =
    responseFormat?.strict &&
    (refusedToolSchema(responseFormat.schema, 'object') ?? firstProblem(responseFormat.schema, strictProblem));
  if (problem)
    yield {
      path: format.path,
      rule: `OpenAI refuses this format: ${problem}.`,
      fix: 'Change the schema, or set “strict” to false.',
    };
  const isWhole = !reading.unseen.length;
  if (
    objectOf(format.value).type === 'json_object' &&
    isWhole &&
    !blocksOf(reading).some(({ text }) => /json/i.test(text))
  )
    yield {
      path: format.path,
      rule: 'OpenAI gives a JSON object only if a message has the word “JSON”.',
      fix: 'Ask for JSON in a message.',
    };
}

/** Before GPT-5.1 a reasoning model always reasons. A later one is known to only if the request gives an effort. */
function* refusedSampling({ body, model }: Candidate, effort: Fields['effort']): Generator<Refusal> {
  const level = textOf(effort.value);
  if (!familyOf(model).reasons) {
    if (level && /^(chat)?gpt-[34]/.test(model))
      yield { path: effort.path, rule: `${model} does not reason, and takes no effort.`, fix: 'Leave it out.' };
    return;
  }
  const alwaysReasons = /^(o\d|gpt-5($|-))/.test(model);
  if (alwaysReasons && level === 'none')
    yield { path: effort.path, rule: `${model} cannot switch reasoning off.`, fix: 'Use “low”, or leave it out.' };
  if (!alwaysReasons && (!level || level === 'none')) return;
  for (const path of ['temperature', 'top_p'])
    if (typeof body[path] === 'number' && body[path] !== 1)
      yield { path, rule: `${model} takes no ${path} while it reasons.`, fix: 'Leave it out.' };
}
