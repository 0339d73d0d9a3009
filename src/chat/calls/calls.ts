/** Runs what the model asked for. Calls run one after another, since one may depend on the last, and each gets a result. */
import type { Call } from '../../formats/content';
import { edit } from '../../request/edit';
import { toolKey } from '../../request/part';
import { newId } from '../../rounds/log/entries';
import { openCalls, roundsOf } from '../../rounds/transcript';
import type { ToolResult } from '../../rounds/turns';
import { holdsSecret } from '../../rounds/withhold';
import { configuredReserve } from '../../workspace/config';
import { toolboxOf } from '../environment';
import { toolParts } from '../prompt/tools';
import { windowClosing, type Loop } from '../run';
import { checkCall } from '../tools/arguments';
import { failure, finished } from '../tools/results';
import { firedBy, timesOf, type CallTimes, type Fired } from '../tools/rules';
import type { Input, Tool } from '../tools/tool';
import type { Toolbox } from '../tools/toolbox';
import { untilAborted } from '../until-aborted';
import { runTool, type Calling } from './run-tool';

export async function runOpenCalls(loop: Loop): Promise<void> {
  const { chat, environment, signal, onActivity } = loop;
  const calls = openCalls(chat.transcript);
  const round = roundsOf(chat.transcript).at(-1);
  const workspace = environment.sources();
  if (!calls.length || !round || !workspace.trusted || signal.aborted) return;
  // A model may call a tool that is switched off or locked. Only those in the request that it answered can run.
  const sent = new Set(chat.requestOf(round.request).labels.flatMap(({ key, leftOut }) => (leftOut ? [] : [key])));
  await untilAborted(environment.servers.settled(workspace), signal);
  for (const { index, call } of calls) {
    // An earlier call may have changed the rules, and none may run while they cannot be read.
    await configuredReserve(workspace);
    const toolbox = await toolboxOf(environment);
    const offered = toolbox.tools.filter(({ name, leftOut }) => !leftOut && sent.has(toolKey(name)));
    onActivity({ kind: 'tools', call: index, output: '' });
    const result = await resultOf(call, toolbox, offered, { ...loop, round, index });
    const entry = { type: 'result', id: newId(), round: round.id, call: index, ...result } as const;
    if (await holdsSecret(environment, result)) chat.addPending(entry);
    else await chat.record(entry);
  }
}

async function resultOf(call: Call, toolbox: Toolbox, offered: readonly Tool[], calling: Calling): Promise<ToolResult> {
  const { chat, signal, index } = calling;
  let checked: ReturnType<typeof checkCall> | undefined;
  try {
    signal.throwIfAborted();
    checked = checkCall(call, offered, toolbox.tools);
    return await underRules(checked.tool, checked.input, toolbox, calling);
  } catch (error) {
    if (!signal.aborted) return { ...finished(failure(error, checked), call.name), failed: true };
    const started = roundsOf(chat.transcript).at(-1)?.ran.has(index);
    const text = `${signal.reason === windowClosing ? 'The editor was closed' : 'The user stopped the chat'}, so ${call.name} did not ${started ? 'finish' : 'run'}. Call it again only if the user asks you to go on.`;
    return { text, failed: true, by: 'stop' };
  }
}

async function underRules(tool: Tool, input: Input, { rules, tools }: Toolbox, calling: Calling): Promise<ToolResult> {
  const { now, callTimes } = calling.environment;
  const fired = firedBy(rules, tools, tool.name, input, timesKnownTo(calling), now());
  const blocking = fired.filter(({ blocks }) => blocks);
  const recorded = (some: Fired[]) => (some.length ? some.map(({ rule, text }) => ({ rule, text })) : undefined);
  if (blocking.length) {
    return { text: blocking.map(({ text }) => text).join('\n\n'), failed: true, by: 'rule', rules: recorded(blocking) };
  }

  const { failed = false, ...outcome } = await runTool(tool, input, calling);
  if (failed) return { ...outcome, failed };
  const happened = timesOf(rules, tool.name, input, now());
  const rehearsed = outcome.by === 'user' && (tool.run ?? calling.round.request.byHand) ? happened : undefined;
  if (!rehearsed) await callTimes.set({ ...callTimes.get(), ...happened });
  const behind = tools
    .filter(({ lockedBy }) => lockedBy === tool.name)
    .map((each) => ({ ...each, lockedBy: undefined }));
  const arriving = edit(toolParts({ tools: behind, unusable: [], serverNotes: [] }, []), [
    ...calling.chat.transcript.choices.values(),
  ]).flatMap(({ label, leftOut }) => (leftOut ? [] : [label]));
  const announcement = arriving.length ? [`These tools are now available: ${arriving.join(', ')}.`] : [];
  const text = [outcome.text, ...announcement, ...fired.map((each) => each.text)].join('\n\n');
  return {
    ...outcome,
    text,
    failed,
    rehearsed,
    rules: recorded(fired),
    unlocks: behind.length ? tool.name : undefined,
  };
}

/** The workspace's real calls, and this chat's rehearsed ones. */
function timesKnownTo({ chat, environment }: Calling): CallTimes {
  const times = { ...environment.callTimes.get() };
  for (const { rehearsed = {} } of roundsOf(chat.transcript).flatMap(({ results }) => [...results.values()])) {
    for (const [key, at] of Object.entries(rehearsed)) times[key] = Math.max(at, times[key] ?? 0);
  }
  return times;
}
