import { partOf, type Part } from '../../request/part';
import { seal } from '../../request/seal';
import { credentialsFor } from '../../request/sending/credentials';
import { withSetUpAdvice } from '../../request/sending/failure';
import { send } from '../../request/sending/send';
import type { Chat } from '../../rounds/chat';
import type { HoldPolicy } from '../../rounds/hold-policy';
import { newId } from '../../rounds/log/entries';
import { holdsSecret, recordReply } from '../../rounds/withhold';
import { InputError } from '../../workspace/errors';
import type { Environment } from '../environment';
import type { NextRequest } from '../next-request';
import { messageKey } from '../prompt/conversation';
import type { SideRequest, SideRequests } from './side-requests';

/** The parts of a session that a side request needs. */
export interface SideContext {
  readonly chat: Chat;
  readonly environment: Environment;
  readonly side: SideRequests;
  readonly next: NextRequest;
}

export interface ModelQuestion extends Pick<SideRequest, 'purpose' | 'notice'> {
  readonly instruction: string;
  /** The turns that the model is asked about. */
  readonly parts: readonly Part[];
  readonly policy?: HoldPolicy;
}

function spoken({ key, content, label, from }: Part): string | undefined {
  switch (content.kind) {
    case 'user':
      return from && key === messageKey(from.step) ? `User: ${content.text}` : content.text;
    case 'image':
      return `User attached an image, ${label}, which is not shown here.`;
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

function materialOf(parts: readonly Part[], longest: number): Part[] {
  return parts.flatMap((part) => {
    const whole = !part.leftOut && spoken(part);
    if (!whole) return [];
    const { key, layer, label, author } = part;
    const cut = whole.length > longest;
    const text = cut ? `${whole.slice(0, longest)}\n[The rest is cut.]` : whole;
    return partOf({ key, layer, label, author, text, notes: cut ? ['cut to fit the window'] : undefined }, 'user');
  });
}

/** Asks the chat's model about part of the chat, in a held request that is no round. Gives nothing if the user cancels. */
export async function askModel(
  { chat, environment, side, next }: SideContext,
  { purpose, notice, instruction, parts, policy }: ModelQuestion,
): Promise<string | undefined> {
  const { live } = next;
  const obstacle = live?.obstacles.find(({ kind }) => kind !== 'empty' && kind !== 'finding');
  if (!live || obstacle)
    throw new InputError(
      obstacle?.kind === 'noModel'
        ? 'This needs a model. Run Set Up Model.'
        : (obstacle?.message ?? 'The chat is still loading.'),
    );
  if (await holdsSecret(environment, instruction))
    throw new InputError('Your instruction holds a secret. Take it out.');
  const { settings, window } = live;
  const task = partOf(
    { key: 'task', layer: 'message', label: 'The task', author: 'extension', text: instruction },
    'user',
  );
  const sealed = async (longest: number) => {
    const request = seal([...materialOf(parts, longest), task], settings, window.reserve);
    return { request, inspection: await environment.analyst.inspect(request, window) };
  };
  let shown = await sealed(Infinity);
  // The turns may be summarised because they no longer fit.
  for (let longest = 16_000; (shown.inspection.window.free ?? 0) < 0 && longest > 100; longest /= 2)
    shown = await sealed(longest);
  const { request } = shown;
  const reply = await side.run(
    { purpose, notice, ...shown },
    async (signal) => {
      const { keyFor, askEditorModel } = environment;
      const credentials = await credentialsFor(settings, keyFor);
      const of = await chat.recordSideRequest(purpose, request);
      const reply = await send(request, { ...credentials, askEditorModel, signal, onProgress: () => undefined });
      await recordReply(
        chat,
        { type: 'sideReply', id: newId(), of, model: settings.model, url: request.url, reply },
        parts,
        environment,
      );
      return reply;
    },
    policy,
  );
  if (!reply) return undefined;
  if (reply.stop !== 'end')
    throw new InputError(withSetUpAdvice(reply.error ?? 'The model’s reply ended early.', reply.needsSetUp));
  return reply.outputs
    .flatMap((output) => (output.kind === 'text' ? [output.text] : []))
    .join('\n')
    .trim();
}
