import type { Chat } from '../history/chat';
import { newId } from '../history/entries';
import { openCalls, roundsOf } from '../history/transcript';
import { bindingOf } from '../prompt/binding';
import { runCall, type Tool } from '../tools/tool';
import { send, type Progress } from '../wire/send';
import type { Environment } from './environment';
import type { Prepared } from './prepare';
import { withholdUnsentSecrets } from './withhold';

export interface Loop {
  readonly chat: Chat;
  readonly environment: Environment;
  readonly signal: AbortSignal;
  /** Gives the next request once it may be sent, or nothing if the user stops. Rounds count from 1 in each run. */
  readonly approved: (round: number) => Promise<Prepared | undefined>;
  readonly onActivity: (activity: Activity) => void;
}

export type Activity = { readonly kind: 'replying'; readonly progress: Progress } | { readonly kind: 'tools' };

/** Runs until the model answers, a reply fails or the user stops. Each step is in the log before the next begins. */
export async function runLoop(loop: Loop): Promise<void> {
  const { chat, environment, signal, approved, onActivity } = loop;
  const onProgress = (progress: Progress) => onActivity({ kind: 'replying', progress });
  for (let count = 1; ; count++) {
    await runOpenCalls(loop);
    const prepared = signal.aborted ? undefined : await approved(count);
    if (!prepared) return;
    const { prompt, settings, window } = prepared;
    const request = await withholdUnsentSecrets(chat, prompt, prepared.request, environment.analyst);
    const key = await environment.keyFor(settings.baseUrl);
    const binding = settings.format === 'anthropic-messages' ? bindingOf(prompt) : undefined;
    const round = await chat.recordRequest(request, { model: settings.model, window, binding });
    onProgress({ outputs: [] });
    const reply = await send(request, { key, signal, onProgress });
    await chat.record({ type: 'reply', id: newId(), round, reply });
    if (reply.stop !== 'toolCalls') return;
  }
}

async function runOpenCalls({ chat, environment, signal, onActivity }: Loop): Promise<void> {
  const calls = openCalls(chat.transcript);
  const workspace = environment.sources();
  if (!calls.length || !workspace.trusted || signal.aborted) return;
  const tools = offeredTools(chat, environment.tools);
  const running = calls.map(async ({ round, index, call }) => {
    await chat.record({ type: 'ran', id: newId(), round, call: index });
    onActivity({ kind: 'tools' });
    const result = await runCall(call, tools, { workspace, signal });
    const entry = { type: 'result', id: newId(), round, call: index, ...result } as const;
    if (await environment.analyst.holdsSecret(result.text)) chat.hold(entry);
    else await chat.record(entry);
    onActivity({ kind: 'tools' });
  });
  // One failed write must not end the run while other calls are still going.
  await Promise.allSettled(running);
  await Promise.all(running);
}

/** A model may call a tool that the user had switched off. Only those in the request that it answered can run. */
function offeredTools(chat: Chat, tools: readonly Tool[]): Tool[] {
  const round = roundsOf(chat.transcript).at(-1);
  const labels = round ? chat.requestOf(round.request).labels : [];
  return tools.filter(({ name }) =>
    labels.some(({ layer, label, leftOut }) => layer === 'tools' && label === name && !leftOut),
  );
}
