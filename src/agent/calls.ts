/** Runs what the model asked for. Calls run one after another, since one may depend on the last, and each gets a result. */
import { newId } from '../history/entries';
import { openCalls, roundsOf, type Round } from '../history/transcript';
import type { ToolResult } from '../prompt/conversation';
import type { Call } from '../prompt/output';
import { toolPartId } from '../prompt/tools';
import { checkCall } from '../tools/arguments';
import { failure, finished } from '../tools/results';
import { firedBy, timesOf } from '../tools/rules';
import type { Input, Outcome, Permission, Tool } from '../tools/tool';
import type { Toolbox } from '../tools/toolbox';
import { configuredReserve } from '../workspace/config';
import type { CallAnswer } from './call-gate';
import { toolboxOf } from './environment';
import type { Loop } from './loop';
import { untilAborted } from './until-aborted';

export async function runOpenCalls(loop: Loop): Promise<void> {
  const { chat, environment, signal, onActivity } = loop;
  const calls = openCalls(chat.transcript);
  const round = roundsOf(chat.transcript).at(-1);
  const workspace = environment.sources();
  if (!calls.length || !round || !workspace.trusted || signal.aborted) return;
  // A model may call a tool that is switched off or locked. Only those in the request that it answered can run.
  const sent = new Set(chat.requestOf(round.request).labels.flatMap(({ id, leftOut }) => (leftOut ? [] : [id])));
  await untilAborted(environment.servers.settled(workspace), signal);
  for (const { index, call } of calls) {
    // An earlier call may have changed the rules, and none may run while they cannot be read.
    await configuredReserve(workspace);
    const toolbox = await toolboxOf(environment);
    const offered = toolbox.tools.filter(({ name, leftOut }) => !leftOut && sent.has(toolPartId(name)));
    const resumed = round.ran.has(index);
    if (!signal.aborted) await chat.record({ type: 'ran', id: newId(), round: round.id, call: index });
    onActivity({ kind: 'tools', call: index, output: '' });
    const result = await resultOf(call, { ...loop, toolbox, offered, round, index, resumed });
    const entry = { type: 'result', id: newId(), round: round.id, call: index, ...result } as const;
    if (await environment.analyst.holdsSecret(`${result.text}\n${result.change?.removed ?? ''}`)) chat.hold(entry);
    else await chat.record(entry);
  }
}

interface Calling extends Loop {
  readonly toolbox: Toolbox;
  readonly offered: readonly Tool[];
  readonly round: Round;
  readonly index: number;
  /** Whether it was started before, and interrupted. */
  readonly resumed: boolean;
}

/** Thrown through a tool when the user answers its question with anything but leave. */
class Overruled extends Error {
  constructor(readonly answer: Exclude<CallAnswer, { kind: 'allow' }>) {
    super();
  }
}

async function resultOf(call: Call, calling: Calling): Promise<ToolResult> {
  const { toolbox, offered, signal, environment, chat } = calling;
  let checked: ReturnType<typeof checkCall> | undefined;
  try {
    signal.throwIfAborted();
    const { tool, input } = (checked = checkCall(call, offered));
    const now = environment.now();
    const times = { ...environment.callTimes.get(), ...rehearsedTimes(calling) };
    const fired = firedBy(toolbox.rules, toolbox.tools, tool.name, input, times, now);
    const blocking = fired.filter(({ blocks }) => blocks);
    const rulesOf = (some: typeof fired) =>
      some.length ? { rules: some.map(({ rule, text }) => ({ rule, text })) } : {};
    if (blocking.length)
      return { text: blocking.map(({ text }) => text).join('\n\n'), failed: true, by: 'rule', ...rulesOf(blocking) };

    const { failed = false, ...outcome } = await outcomeOf(tool, input, calling);
    if (failed) return { ...outcome, failed };
    const happened = timesOf(toolbox.rules, tool.name, input, environment.now());
    // A result typed in a tool's place must not tell other chats that the tool really ran.
    if (outcome.by === 'user' && tool.run) rehearsed.set(chat, { ...rehearsed.get(chat), ...happened });
    else await environment.callTimes.set({ ...environment.callTimes.get(), ...happened });
    const arriving = toolbox.tools
      .filter(({ lockedBy, leftOut }) => lockedBy === tool.name && !leftOut)
      .map(({ name }) => name);
    const announcement = arriving.length ? [`These tools are now available: ${arriving.join(', ')}.`] : [];
    const text = [outcome.text, ...announcement, ...fired.map((each) => each.text)].join('\n\n');
    return { ...outcome, text, failed, ...rulesOf(fired), ...(arriving.length > 0 && { unlocks: tool.name }) };
  } catch (error) {
    if (signal.aborted)
      return {
        text: `The user stopped the chat, so ${call.name} did not finish. Call it again only if the user asks you to go on.`,
        failed: true,
      };
    return { ...finished(failure(error, checked), call.name), failed: true };
  }
}

const rehearsed = new WeakMap<object, Readonly<Record<string, number>>>();

function rehearsedTimes({ chat, environment }: Calling): Record<string, number> {
  const real = environment.callTimes.get();
  return Object.fromEntries(
    Object.entries(rehearsed.get(chat) ?? {}).filter(([key, at]) => at > (real[key] ?? -Infinity)),
  );
}

async function outcomeOf(tool: Tool, input: Input, calling: Calling): Promise<Outcome & Pick<ToolResult, 'by'>> {
  const { chat, environment, gate, signal, round, index, resumed, onActivity } = calling;
  const { toolMode, alwaysAllow } = environment.preferences();
  const stepping = toolMode === 'step' || round.request.byHand === true;

  async function ask(permission: Permission): Promise<void> {
    const title =
      resumed && tool.acts ? `This call was interrupted, and may have run. ${permission.title}` : permission.title;
    const answer = await gate.ask({ ...permission, title, runnable: tool.run !== undefined }, signal);
    if (answer.kind !== 'allow') throw new Overruled(answer);
    if (answer.forChat && permission.scope) await chat.record({ type: 'allow', id: newId(), scope: permission.scope });
  }
  async function permit(permission: Permission): Promise<void> {
    const { scope } = permission;
    const allowed = scope !== undefined && (alwaysAllow.includes(scope) || chat.transcript.allowed.has(scope));
    if (!allowed || stepping || resumed) await ask(permission);
  }

  let output = '';
  const onOutput = (text: string) =>
    onActivity({ kind: 'tools', call: index, output: (output = (output + text).slice(-4000)) });
  const results = roundsOf(chat.transcript).flatMap((each) => [...each.results.values()]);
  const lastSeen = (file: string) => results.findLast(({ saw }) => saw?.file === file)?.saw?.digest;
  try {
    // A tool that acts asks for itself, when it knows exactly what it would do.
    if (!tool.run || (stepping && !tool.acts && !tool.server)) {
      await ask({
        title: tool.run ? `Run ${tool.name}?` : `What does ${tool.name} return?`,
        subject: JSON.stringify(input, null, 2),
      });
    }
    const context = {
      workspace: environment.sources(),
      editor: environment.editor,
      signal,
      permit,
      onOutput,
      lastSeen,
    };
    return finished((await tool.run?.(input, context)) ?? '', tool.name);
  } catch (error) {
    if (!(error instanceof Overruled)) throw error;
    const { answer } = error;
    if (answer.kind === 'result') return { ...finished(answer.text, tool.name), by: 'user' };
    const reason = answer.reason.trim()
      ? ` Their reason: ${answer.reason.trim()}\nAct on that reason.`
      : ' Ask them how to go on.';
    return {
      text: `The user denied this call, so ${tool.name} did not run.${reason} Do not repeat the call as it is.`,
      failed: true,
      by: 'denial',
    };
  }
}
