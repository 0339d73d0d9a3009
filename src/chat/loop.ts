import type { Output } from '../formats/content';
import { formats } from '../formats/formats';
import type { Reply } from '../formats/reply';
import { credentialsFor } from '../request/sending/credentials';
import { send, type Progress } from '../request/sending/send';
import { newId } from '../rounds/log/entries';
import { recordReply, withholdUnsentSecrets } from '../rounds/withhold';
import { replyOf, type Approved } from './by-hand';
import { runOpenCalls } from './calls/calls';
import { bindingOf } from './prompt/binding';
import { windowClosing, type Loop } from './run';

/** What is kept of a reply that was on its way when the window closed. The model does not read it. */
export const interruptedReply = (outputs: readonly Output[]): Reply => ({
  outputs: [...outputs],
  stop: 'failed',
  error: 'The window closed before this reply ended. What had arrived is kept, and the round has not been sent again.',
  retries: [],
  milliseconds: 0,
});

/** Runs until the model answers, a reply fails or the user stops. Each step is in the log before the next begins. */
export async function runLoop(loop: Loop): Promise<{ prepared: Approved; reply: Reply } | undefined> {
  const { chat, environment, signal, approved, onActivity } = loop;
  const { keyFor, askEditorModel } = environment;
  const onProgress = (progress: Progress) => onActivity({ kind: 'replying', progress });
  for (let count = 1; ; count++) {
    await runOpenCalls(loop);
    const prepared = signal.aborted ? undefined : await approved(count);
    if (!prepared) return undefined;
    const { prompt, settings, window, handReply } = prepared;
    const request = await withholdUnsentSecrets(chat, prompt, prepared.request, environment);
    const credentials = await credentialsFor(settings, keyFor);
    const binding = formats[settings.format].bindsThinking ? bindingOf(prompt) : undefined;
    const round = await chat.recordRequest(request, {
      model: settings.model,
      window,
      binding,
      byHand: handReply && true,
    });
    if (handReply) loop.onAnsweredByHand();
    onProgress({ outputs: [] });
    const given = handReply
      ? replyOf(handReply)
      : await send(request, { ...credentials, askEditorModel, signal, onProgress });
    const isInterrupted = given.stop === 'stopped' && signal.reason === windowClosing;
    const reply = isInterrupted ? interruptedReply(given.outputs) : given;
    await recordReply(chat, { type: 'reply', id: newId(), round, reply }, prompt, environment);
    if (reply.stop !== 'toolCalls') return { prepared, reply };
  }
}
