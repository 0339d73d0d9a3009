import { newId } from '../history/entries';
import { partOf, type Part } from '../prompt/part';
import { approvalOf } from '../wire/request';
import { seal } from '../wire/seal';
import { send } from '../wire/send';
import { InputError } from '../workspace/errors';
import type { Session } from './session';
import type { SideRequest } from './side-hold';

export interface Aside extends Pick<SideRequest, 'purpose' | 'notice'> {
  readonly instruction: string;
  /** The turns that the model is asked about. */
  readonly parts: readonly Part[];
}

function spoken({ content, label, layer }: Part): string | undefined {
  switch (content.kind) {
    case 'user':
      return layer === 'conversation' || layer === 'message' ? `User: ${content.text}` : content.text;
    case 'text':
      return `Assistant: ${content.text}`;
    case 'call':
      return `Assistant called ${content.name} with ${content.arguments}`;
    case 'result':
      return `Result of ${label}: ${content.text}`;
    default:
      return undefined;
  }
}

/** Asks the chat's model about part of the chat, in a held request that is no round. Gives nothing if the user cancels. */
export async function askAside(
  session: Session,
  { purpose, notice, instruction, parts }: Aside,
): Promise<string | undefined> {
  const { live, side, chat, environment } = session;
  const obstacle = live?.obstacles.find(({ kind }) => kind !== 'empty' && kind !== 'finding');
  if (!live || obstacle)
    throw new InputError(
      obstacle?.kind === 'noModel'
        ? 'This needs a model. Run Set Up Model.'
        : (obstacle?.message ?? 'The chat is still loading.'),
    );
  const { settings, window } = live;
  const material = parts.flatMap((part) => {
    const text = !part.leftOut && spoken(part);
    return text ? partOf({ id: part.id, layer: part.layer, label: part.label, author: part.author, text }, 'user') : [];
  });
  const task = partOf(
    { id: 'task', layer: 'message', label: 'The task', author: 'extension', text: instruction },
    'user',
  );
  const request = seal([...material, task], settings, window.reserve);
  const shown = { request, inspection: await environment.analyst.inspect(request, window) };
  const reply = await side.run({ purpose, notice, approval: approvalOf(request), shown }, async (signal) => {
    const key = await environment.keyFor(settings.baseUrl);
    const of = await chat.recordSideRequest(purpose, request);
    const reply = await send(request, { key, signal, onProgress: () => undefined });
    await chat.record({ type: 'sideReply', id: newId(), of, model: settings.model, url: request.url, reply });
    return reply;
  });
  if (!reply) return undefined;
  if (reply.stop !== 'end') throw new InputError(reply.error ?? 'The model’s reply ended early.');
  return reply.outputs
    .flatMap((output) => (output.kind === 'text' ? [output.text] : []))
    .join('\n')
    .trim();
}
