import { approvalOf } from '../../request/request';
import { credentialsFor } from '../../request/sending/credentials';
import { callForJson } from '../../request/sending/http';
import { canCount, countRequest, providerCount } from '../../request/sending/provider-count';
import { newId } from '../../rounds/log/entries';
import type { Live, Prepared } from '../prepare';
import type { SideContext } from './ask-model';
import type { SideRequests } from './side-requests';

/** Being too long for the window is no reason not to count. */
export const canCountWithProvider = ({ request, server, obstacles }: Prepared): boolean =>
  obstacles.every(({ kind }) => kind === 'finding') && canCount(request, server);

const countRequestFor = (live: Prepared) =>
  canCountWithProvider(live) ? countRequest(live.request, live.settings.baseUrl, live.server) : undefined;

/** "Count with the provider". It uploads the prompt, so it is held and logged like any other request. */
export async function countWithProvider({ chat, environment, side, next }: SideContext): Promise<void> {
  const { live } = next;
  const request = live && countRequestFor(live);
  if (!request || side.purpose) return;
  const notice = `Counting uploads the whole prompt to ${request.url}. No model is run. The Request body tab has the bytes.`;
  await side.run({ purpose: 'count', notice, request, inspection: live.inspection }, async (signal) => {
    const credentials = await credentialsFor(live.settings, environment.keyFor);
    const tokens = await providerCount(request, async (each) => {
      await chat.recordSideRequest('count', each);
      return callForJson(each, credentials, signal, 'Set Up Model');
    });
    await chat.record({ type: 'count', id: newId(), of: approvalOf(live.request), tokens });
  });
  next.changed();
}

/** A count that waits for a request which has since changed would upload what is no longer shown. */
export function cancelOutdatedCount(side: SideRequests, live: Live): void {
  const { purpose, request } = side.hold?.offered ?? {};
  if (purpose !== 'count' || !request) return;
  const current = countRequestFor(live);
  if (!current || approvalOf(current) !== approvalOf(request)) side.cancel();
}
