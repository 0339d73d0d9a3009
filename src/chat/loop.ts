import type { Reply } from '../formats/reply';
import { send, type Progress } from '../request/sending/send';
import type { Chat } from '../rounds/chat';
import type { Approved } from '../rounds/hold';
import type { RunOptions } from '../rounds/hold-policy';
import { newId } from '../rounds/log/entries';
import { recordReply, withholdUnsentSecrets } from '../rounds/withhold';
import { replyOf } from './by-hand';
import type { CallGate } from './calls/call-gate';
import { runOpenCalls } from './calls/calls';
import type { Environment } from './environment';
import { bindingOf } from './prompt/binding';
import type { SideHold } from './side/side-requests';

export interface Loop {
  readonly chat: Chat;
  readonly environment: Environment;
  readonly gate: CallGate;
  readonly side: SideHold;
  readonly options: RunOptions;
  readonly signal: AbortSignal;
  /** Gives the next request once it may be sent, or nothing if the user stops. Rounds count from 1 in each run. */
  readonly approved: (round: number) => Promise<Approved | undefined>;
  readonly onActivity: (activity: Activity) => void;
}

export type Activity =
  | { readonly kind: 'replying'; readonly progress: Progress }
  | { readonly kind: 'tools'; readonly call: number; readonly output: string };

/** Runs until the model answers, a reply fails or the user stops. Each step is in the log before the next begins. */
export async function runLoop(loop: Loop): Promise<{ prepared: Approved; reply: Reply } | undefined> {
  const { chat, environment, signal, approved, onActivity } = loop;
  const onProgress = (progress: Progress) => onActivity({ kind: 'replying', progress });
  for (let count = 1; ; count++) {
    await runOpenCalls(loop);
    const prepared = signal.aborted ? undefined : await approved(count);
    if (!prepared) return undefined;
    const { prompt, settings, window, handReply } = prepared;
    const request = await withholdUnsentSecrets(chat, prompt, prepared.request, environment);
    const key = await environment.keyFor(settings.baseUrl);
    const binding = settings.format === 'anthropic-messages' ? bindingOf(prompt) : undefined;
    const round = await chat.recordRequest(request, {
      model: settings.model,
      window,
      binding,
      byHand: handReply && true,
    });
    onProgress({ outputs: [] });
    const reply = handReply ? replyOf(handReply) : await send(request, { key, signal, onProgress });
    await recordReply(chat, { type: 'reply', id: newId(), round, reply }, prompt, environment);
    if (reply.stop !== 'toolCalls') return { prepared, reply };
  }
}
