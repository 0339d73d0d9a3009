/** Runs one tool, with the user's permission where it needs it. */
import { newId } from '../../rounds/log/entries';
import { roundsOf, type Round } from '../../rounds/transcript';
import type { ToolResult } from '../../rounds/turns';
import { sidePolicy, type Loop } from '../run';
import { questionEmbedder } from '../side/remote-embedding';
import { finished } from '../tools/results';
import type { Input, Outcome, Permission, Tool } from '../tools/tool';
import type { CallAnswer } from './call-gate';

export interface Calling extends Loop {
  readonly round: Round;
  readonly index: number;
}

/** Thrown through a tool when the user answers its question with anything but yes. */
class Overruled extends Error {
  constructor(readonly answer: Exclude<CallAnswer, { kind: 'allow' }>) {
    super();
  }
}

export async function runTool(tool: Tool, input: Input, calling: Calling): Promise<Outcome & Pick<ToolResult, 'by'>> {
  const { chat, environment, gate, signal, round, index, onActivity } = calling;
  // `round` is as it stood before this run, so a call that it shows as started was interrupted.
  const resumed = round.ran.has(index);
  const { toolMode, alwaysAllow } = environment.preferences();
  const stepping = toolMode === 'step' || round.request.byHand === true;
  // Such a tool asks when it knows exactly what it would do, and does nothing before that.
  const asksForItself = tool.acts || tool.server !== undefined;
  let started = resumed;

  /** The log learns of a call after it is allowed and before it acts, so one that the log lacks has never run. */
  async function start(): Promise<void> {
    if (!started) await chat.record({ type: 'ran', id: newId(), round: round.id, call: index });
    started = true;
    signal.throwIfAborted();
  }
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
    await start();
  }

  let output = '';
  const onOutput = (text: string) => {
    output = (output + text).slice(-4000);
    onActivity({ kind: 'tools', call: index, output });
  };
  // The model wrote this call before it saw any read of the same reply. It does know what its own writes did.
  const results = roundsOf(chat.transcript).flatMap((each) =>
    [...each.results.values()].filter(({ change }) => each.id !== round.id || change),
  );
  const lastSeen = (file: string) => results.findLast(({ saw }) => saw?.file === file)?.saw?.digest;
  try {
    if (!tool.run || (stepping && !asksForItself)) {
      await ask({
        title: tool.run ? `Run ${tool.name}?` : `What does ${tool.name} return?`,
        subject: JSON.stringify(input, null, 2),
      });
    }
    if (!asksForItself) await start();
    const context = {
      workspace: environment.sources(),
      editor: environment.editor,
      signal,
      permit,
      onOutput,
      lastSeen,
      search: (query: string, top: number) =>
        environment.retriever.search(
          query,
          top,
          questionEmbedder(calling, signal, sidePolicy(environment.preferences(), calling.options)),
        ),
      skills: chat.transcript.context?.parts.filter(({ skill }) => skill) ?? [],
      personalMemory: environment.personalMemory,
    };
    return finished((await tool.run?.(input, context)) ?? '', tool.name);
  } catch (error) {
    if (!(error instanceof Overruled)) throw error;
    const { answer } = error;
    if (answer.kind === 'result') return { ...finished(answer.text, tool.name), by: 'user' };
    const reason = answer.reason.trim()
      ? ` Their reason: ${answer.reason.trim()}\nAct on that reason.`
      : ' Ask them how to go on.';
    const outcome = started ? 'did not go on. It had started before, and may have had an effect' : 'did not run';
    return {
      text: `The user denied this call, so ${tool.name} ${outcome}.${reason} Do not repeat the call as it is.`,
      failed: true,
      by: 'denial',
    };
  }
}
