import { formats } from '../formats/formats';
import type { Reply } from '../formats/reply';
import { send, type Progress } from '../request/sending/send';
import { newId } from '../rounds/log/entries';
import { recordReply, withholdUnsentSecrets } from '../rounds/withhold';
import { replyOf, type Approved } from './by-hand';
import { runOpenCalls } from './calls/calls';
import { bindingOf } from './prompt/binding';
import type { Loop } from './run';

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
    const binding = formats[settings.format].bindsThinking ? bindingOf(prompt) : undefined;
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
