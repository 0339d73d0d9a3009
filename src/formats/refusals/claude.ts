/** What Claude refuses wherever it is hosted. */
import { plainName } from '../../models/billing';
import { describeImage } from '../../workspace/image';
import { objectOf, textOf, type JsonObject } from '../json';
import type { Reading, ToolEntry } from '../reading';
import type { Candidate, Refusal } from './refusal';
import { firstProblem, openObject } from './schemas';
import { blocksOf, brokenUnicode, endsOnReasoning, lateResults, listed } from './shared';

/** 4.5 for `claude-haiku-4-5-20251001`, and nothing for a model that is not Claude or names no version. */
function claudeVersion(model: string): number | undefined {
  const [, major, minor = '0'] = /^claude-(?:[a-z]+-)?(\d)(?:-(\d))?(?!\d)/.exec(plainName(model)) ?? [];
  return major === undefined ? undefined : Number(`${major}.${minor}`);
}

export const refusesForcedCalls = (model: string): boolean =>
  /^claude-((fable|mythos)-5-1|opus-5-5)(?!\d)/.test(plainName(model));

const forcesCall = ({ toolChoice }: Reading) => toolChoice?.mode === 'required' || toolChoice?.mode === 'named';

export function refusedClaudeSchema({ schema, strict }: ToolEntry): string | undefined {
  const key = Object.keys(objectOf(objectOf(schema).properties)).find((name) => !/^[\w.-]{1,64}$/.test(name));
  if (key !== undefined) return `the property “${key}” needs a name of at most 64 letters, digits, _, . and -`;
  return strict ? firstProblem(schema, openObject) : undefined;
}

/** Where a host keeps Claude's options, and its own limits. */
export interface ClaudeHost {
  /** The fields that Anthropic's own API has at the top level, and the path that leads to them. */
  readonly fields: JsonObject;
  readonly at: string;
  readonly sampling: { readonly temperature: unknown; readonly topP: unknown; readonly at: string };
  readonly toolChoicePath: string;
  /** In base64. */
  readonly largestImageMegabytes: number;
}

export function* claudeRefusals(request: Candidate, host: ClaudeHost): Generator<Refusal> {
  const { reading } = request;
  yield* brokenUnicode('Claude', reading);
  yield* lateResults(
    'Claude',
    reading,
    // What a result holds beside its text lies within that result.
    ({ path }, { role }) => role === 'assistant' || /content\[\d+\]\.(toolResult\.)?content/.test(path),
  );
  yield* refusedCallIds(reading);
  yield* refusedBreakpoints(reading);
  yield* refusedImages(reading, host.largestImageMegabytes);
  if (forcesCall(reading) && refusesForcedCalls(request.model))
    yield {
      path: host.toolChoicePath,
      rule: `${request.model} cannot be made to call a tool.`,
      fix: 'Let it choose, and ask for the call in the prompt.',
    };
  const version = claudeVersion(request.model);
  if (version === undefined) return;
  yield* refusedEnding(request, version);
  yield* refusedThinking(request, host, version);
  yield* refusedSampling(request, host, version);
  yield* refusedEffort(request, host, version);
}

function* refusedCallIds({ messages }: Reading): Generator<Refusal> {
  const fix = 'Change it, in the call and in its result.';
  for (const { blocks } of messages) {
    const seen = new Set<string>();
    for (const { path, callId } of blocks.filter((block) => block.kind === 'call')) {
      if (seen.has(callId)) yield { path, rule: 'Claude takes no two calls with the same id in one message.', fix };
      else if (!/^[\w-]+$/.test(callId))
        yield { path, rule: 'Claude takes only letters, digits, _ and - in a call’s id.', fix };
      seen.add(callId);
    }
  }
}

const mostBreakpoints = 4;

function* refusedBreakpoints(reading: Reading): Generator<Refusal> {
  const blocks = blocksOf(reading);
  const marked = [...reading.tools, ...blocks].filter(({ cacheMinutes }) => cacheMinutes);
  // The automatic breakpoint takes a place too, unless the last block has one already.
  const isAutomatic = reading.cacheMinutes !== undefined && !blocks.at(-1)?.cacheMinutes;
  const count = marked.length + (isAutomatic ? 1 : 0);
  if (count > mostBreakpoints)
    yield {
      path: marked[mostBreakpoints]?.path ?? 'cache_control',
      rule: `Claude takes at most ${mostBreakpoints} cache breakpoints, and this request has ${count}.`,
      fix: 'Remove the earliest of those in the conversation.',
    };
  const late = marked.find(({ cacheMinutes }, index) => cacheMinutes === 60 && marked[index - 1]?.cacheMinutes === 5);
  if (late)
    yield {
      path: late.path,
      rule: 'Claude takes no breakpoint of an hour after one of five minutes.',
      fix: 'Give the earlier ones an hour too.',
    };
}

const manyImages = 20;

function* refusedImages(reading: Reading, largestMegabytes: number): Generator<Refusal> {
  const images = blocksOf(reading).filter((block) => block.kind === 'image');
  const longestEdge = images.length > manyImages ? 3000 : 8000;
  for (const { path, base64 = '', mediaType } of images) {
    const real = describeImage(Buffer.from(base64, 'base64'));
    if (base64.length > largestMegabytes * 1024 * 1024)
      yield {
        path,
        rule: `Here Claude takes an image of at most ${largestMegabytes} MB in base64, which is a file of ${largestMegabytes * 0.75} MB.`,
        fix: 'Scale it down.',
      };
    else if (real && Math.max(real.width, real.height) > longestEdge)
      yield {
        path,
        rule: `In a request with ${images.length > manyImages ? 'over' : 'up to'} ${manyImages} images, Claude takes none longer than ${longestEdge} pixels.`,
        fix: 'Scale it down.',
      };
    else if (real && mediaType?.startsWith('image/') && real.mediaType !== mediaType)
      yield {
        path,
        rule: `Claude checks an image’s type, and this is ${real.mediaType}, not ${mediaType}.`,
        fix: 'Correct the type.',
      };
  }
}

/** A request that ends with the model's own text asks it to go on from there. */
function* refusedEnding({ reading, model }: Candidate, version: number): Generator<Refusal> {
  const message = reading.messages.at(-1);
  const last = message?.blocks.at(-1);
  if (message?.role !== 'assistant' || !last) return;
  const { path, kind, text } = last;
  if (endsOnReasoning(message))
    yield {
      path,
      rule: 'Claude takes no request that ends with thinking.',
      fix: 'Remove it, or add a user message.',
      lacksQuestion: true,
    };
  if (kind !== 'text' || !text) return;
  if (version >= 4.6)
    yield {
      path,
      rule: `${model} takes no prefilled reply.`,
      fix: 'End the conversation with a user message.',
      isRemovable: true,
      lacksQuestion: true,
    };
  else if (text !== text.trimEnd())
    yield {
      path,
      rule: 'Claude takes no prefilled reply that ends in white space.',
      fix: 'Trim it.',
      lacksQuestion: true,
    };
}

const smallestBudget = 1024;

function* refusedThinking(
  { reading, model, headers, url }: Candidate,
  { fields, at }: ClaudeHost,
  version: number,
): Generator<Refusal> {
  const path = `${at}thinking`;
  const { type, budget_tokens: budget } = objectOf(fields.thinking);
  if (type === 'adaptive' && version < 4.6)
    yield { path, rule: `${model} cannot think adaptively.`, fix: 'Use the type “enabled”, with “budget_tokens”.' };
  if (type !== 'enabled') return;
  if (version >= 4.7) {
    yield { path, rule: `${model} takes no thinking budget.`, fix: 'Use the type “adaptive”, with an effort.' };
    return;
  }
  // Thinking between tool calls may have a larger budget. It is asked for in a header, which a file does not have.
  const mayInterleave =
    reading.tools.length > 0 && (!url || /interleaved/.test(JSON.stringify([headers, fields.anthropic_beta])));
  if (typeof budget !== 'number' || budget < smallestBudget)
    yield {
      path,
      rule: `Claude needs a thinking budget of at least ${smallestBudget} tokens.`,
      fix: 'Raise “budget_tokens”.',
    };
  else if (budget >= (reading.outputLimit ?? Infinity) && !mayInterleave)
    yield {
      path,
      rule: 'Claude’s thinking budget must be below the output limit.',
      fix: 'Raise the limit, or lower the budget.',
    };
  if (forcesCall(reading))
    yield {
      path,
      rule: 'Claude cannot think on a budget while it is made to call a tool.',
      fix: 'Let it choose, or switch thinking off.',
    };
}

function* refusedSampling(
  { model, reading }: Candidate,
  { sampling }: ClaudeHost,
  version: number,
): Generator<Refusal> {
  const { temperature, topP } = sampling;
  if (typeof temperature !== 'number') return;
  const path = `${sampling.at}temperature`;
  const thinks = reading.thinking === 'enabled' || reading.thinking === 'adaptive';
  if (temperature !== 1 && version >= 4.7) yield { path, rule: `${model} takes no temperature.`, fix: 'Leave it out.' };
  else if (temperature !== 1 && thinks)
    yield { path, rule: 'Claude takes no temperature while it thinks.', fix: 'Leave it out.' };
  else if (typeof topP === 'number' && version >= 4.1)
    yield { path, rule: `${model} takes a temperature or a top-p, and not both.`, fix: 'Leave one out.' };
}

/** Nothing for a model that is newer than these rules. */
function effortLevels(model: string, version: number): string[] | undefined {
  if (version >= 4.7) return undefined;
  if (version === 4.6) return ['low', 'medium', 'high', 'max'];
  return version === 4.5 && model.includes('opus') ? ['low', 'medium', 'high'] : [];
}

function* refusedEffort({ model }: Candidate, { fields, at }: ClaudeHost, version: number): Generator<Refusal> {
  const effort = textOf(objectOf(fields.output_config).effort);
  const levels = effortLevels(model, version);
  if (effort && levels && !levels.includes(effort))
    yield {
      path: `${at}output_config.effort`,
      rule: `${model} does not take the effort “${effort}”.`,
      fix: levels.length ? `Use ${listed(levels)}.` : 'Leave it out.',
    };
}
