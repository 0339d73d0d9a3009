import { parsedOrNothing } from '../../../formats/json';
import type { Block, Reading } from '../../../formats/reading';
import type { OpenAiFraming, OpenAiRules } from '../../../models/billing';
import { beyondText } from '../beyond-text';
import { doubt, framingRows, sum, type Bill, type Charge, type Counting, type Doubt } from '../bill';
import { respacedJson, withAsciiEscapes } from '../python-json';
import { preambleOf } from './preamble';

type Call = Extract<Block, { kind: 'call' }>;

/** For a result that follows no call. */
const strayResult = 8;

export function billOpenAi(reading: Reading, counting: Counting, rules: OpenAiRules): Bill {
  const { count, format } = counting;
  const { messages, toolChoice } = reading;
  const framing = format === 'openai-responses' ? rules.responses : rules.chat;
  const doubts: Doubt[] = [];
  const preamble = preambleOf(reading, counting, rules, framing, doubts);
  const calls = callsOf(reading, counting, framing, doubts);
  const other = beyondText(reading, counting, doubts);
  const charges = messages.flatMap(({ role, blocks }) =>
    blocks.map((item): Charge => other(item, role) ?? { item, role, text: calls.texts.get(item) ?? item.text }),
  );

  // A message that holds only calls, results or reasoning has the markers of those instead.
  const spoken = messages.filter(({ role, blocks }) => {
    const hasCall = blocks.some(({ kind }) => kind === 'call');
    return (
      role !== 'tool' &&
      (!blocks.length || blocks.some(({ kind, text }) => kind !== 'call' && kind !== 'reasoning' && (text || !hasCall)))
    );
  });
  const markers = sum(
    spoken,
    ({ role, name }) =>
      rules.perMessage + (role === 'assistant' ? rules.perAssistantMessage : 0) + (name ? count(name) + 1 : 0),
  );
  const named = messages.filter(({ name }) => name).length;
  if (named) doubts.push(doubt('Few recordings have named messages.', 2 * named, 8 * named));
  const hasReplies = spoken.some(({ role }) => role === 'assistant');
  if (format === 'openai-responses' && rules.toolStyle === 'namespace' && hasReplies) {
    doubts.push(doubt('Earlier replies in Responses have been billed a few tokens either way.', 4));
  }

  if (
    reading.responseFormat &&
    preamble.toolText &&
    rules.toolStyle === 'namespace' &&
    (format === 'openai-responses' || hasReplies)
  )
    doubts.push(doubt('Tools beside a response format have been billed a few tokens more.', 1, 5));

  const has = {
    tools: preamble.toolText !== '',
    calls: calls.singles > 0,
    parallel: calls.groups > 0,
    format: !!reading.responseFormat,
  };
  const unsure = (framing.unsure ?? []).filter((feature) => has[feature]).length;
  if (unsure)
    doubts.push(
      doubt(
        'For this family, recordings with such tools, calls or formats are few or disagree.',
        6 * (unsure + calls.singles + calls.groups),
      ),
    );

  // In Responses, requiring a call of the only tool is billed as naming it.
  const [onlyTool] =
    format === 'openai-responses' && toolChoice?.mode === 'required' && reading.tools.length === 1 ? reading.tools : [];
  const forced = toolChoice?.name ?? onlyTool?.name;
  const choice = forced && rules.toolStyle === 'namespace' && has.tools ? 6 + count(`functions.${forced}`) : 0;
  if (onlyTool && choice) doubts.push(doubt('Requiring the only tool has also been billed less.', 4, 0));
  return {
    charges: [...preamble.charges, ...charges],
    framing: framingRows({
      messages: markers,
      reply: rules.perRequest,
      tools: preamble.tools,
      format: preamble.format,
      choice,
      calls: calls.markers,
    }),
    doubts,
    toolText: preamble.toolText,
  };
}

/** Ids are free. Calls made together are billed as one call to a wrapper, and their results as one JSON list. */
function callsOf({ messages }: Reading, { count }: Counting, framing: OpenAiFraming, doubts: Doubt[]) {
  const runs: { calls: Call[]; results: Block[] }[] = [];
  const runOfCall = new Map<string, (typeof runs)[number]>();
  const madeTogether = new Set<Block>();
  let strays = 0;
  let previous: Block | undefined;
  for (const block of messages.flatMap(({ blocks }) => blocks)) {
    if (block.kind === 'call') {
      const run = (framing.parallel !== undefined && previous?.kind === 'call' && runs.at(-1)) || {
        calls: [],
        results: [],
      };
      if (previous?.kind === 'call') madeTogether.add(previous).add(block);
      if (!run.calls.length) runs.push(run);
      run.calls.push(block);
      runOfCall.set(block.callId, run);
    } else if (block.kind === 'result') {
      const run = runOfCall.get(block.callId);
      if (run) run.results.push(block);
      else strays++;
    }
    previous = block;
  }

  const texts = new Map<Block, string>();
  const markers = sum(runs, ({ calls, results }) => {
    for (const call of calls) texts.set(call, framing.keepsArguments ? call.text : compact(call.text));
    const [only] = calls;
    if (only && calls.length === 1) {
      const stored = only.isStored && !madeTogether.has(only) ? (framing.storedCall ?? 0) : 0;
      return framing.call + stored + count(`functions.${only.name}`) + count(only.name);
    }
    for (const result of results) texts.set(result, inListOfResults(result.text));
    const foreign = sum(results, ({ text }) => text.replace(/[\0-~]+/g, '').length);
    if (foreign)
      doubts.push(doubt('In parallel results, characters outside ASCII are sometimes billed as escapes.', 5 * foreign));
    const uses = calls.map((call) => `{"recipient_name":"functions.${call.name}","parameters":${texts.get(call)}}`);
    const whole =
      count(`{"tool_uses":[${uses.join(',')}]}`) + count(`[${results.map((result) => texts.get(result)).join(', ')}]`);
    return (framing.parallel ?? 0) + whole - sum([...calls, ...results], (block) => count(texts.get(block) ?? ''));
  });
  const unpaired = strays + runs.filter(({ calls, results }) => calls.length !== results.length).length;
  if (unpaired) doubts.push(doubt('A call or a result is here without its other half.', 10 * unpaired));
  const groups = runs.filter(({ calls }) => calls.length > 1).length;
  return { texts, markers: markers + strays * strayResult, groups, singles: runs.length - groups };
}

/** A result that is a JSON object or list stands there as JSON, and any other as a string. */
const inListOfResults = (text: string) =>
  typeof parsedOrNothing(text) === 'object' ? withAsciiEscapes(respacedJson(text)) : JSON.stringify(text);

function compact(json: string): string {
  try {
    return JSON.stringify(JSON.parse(json));
  } catch {
    return json;
  }
}
