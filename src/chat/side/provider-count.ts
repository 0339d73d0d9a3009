import { approvalOf, type Request } from '../../request/request';
import { callForJson } from '../../request/sending/http';
import { countRequest, providerCount } from '../../request/sending/provider-count';
import { newId } from '../../rounds/log/entries';
import type { Live } from '../next-request';
import type { Prepared } from '../prepare';
import type { Session } from '../session';
import type { SideHold } from './side-requests';

/** Being too long for the window is no reason not to count. */
export function countRequestFor({ request, settings, server, obstacles }: Prepared): Request | undefined {
  return obstacles.every(({ kind }) => kind === 'finding')
    ? countRequest(request, settings.baseUrl, server)
    : undefined;
}

/** "Count with the provider". It uploads the prompt, so it is held and logged like any other request. */
export async function countWithProvider(session: Session): Promise<void> {
  const { live, side, chat, environment } = session;
  const request = live && countRequestFor(live);
  if (!request || side.state) return;
  const notice = `Counting uploads the whole prompt to ${request.url}. No model is run. The Request body tab has the bytes.`;
  const shown = { ...live, request };
  await side.run({ purpose: 'count', approval: approvalOf(request), notice, shown }, async (signal) => {
    const key = await environment.keyFor(live.settings.baseUrl);
    const tokens = await providerCount(request, async (each) => {
      await chat.recordCountRequest(each);
      return callForJson(each, key, signal);
    });
    await chat.record({ type: 'count', id: newId(), of: approvalOf(live.request), tokens });
  });
  session.changed();
}

/** A count that waits for a request which has since changed would upload what is no longer shown. */
export function cancelOutdatedCount(side: SideHold, live: Live): void {
  const next = side.held?.purpose === 'count' && countRequestFor(live);
  if (side.held && (!next || approvalOf(next) !== side.held.approval)) side.cancel('count');
}
