import type { Chat } from '../history/chat';
import { newId } from '../history/entries';
import { callForJson } from '../wire/http';
import { countRequest, providerCount } from '../wire/provider-count';
import { approvalOf, type Request } from '../wire/request';
import type { Environment } from './environment';
import { Hold } from './hold';
import type { Live } from './live-request';
import type { Prepared } from './prepare';

/** Being too long for the window is no reason not to count. */
export function countRequestFor({ request, settings, server, obstacles }: Prepared): Request | undefined {
  return obstacles.every(({ kind }) => kind === 'finding')
    ? countRequest(request, settings.baseUrl, server)
    : undefined;
}

/** "Count with the provider". It uploads the prompt, so it is held and logged like any other request. */
export class ProviderCounter {
  /** While it waits for the user, `held` is the counting request as the inspector shows it. */
  state: { readonly controller: AbortController; readonly hold: Hold; held?: Live } | undefined;

  constructor(
    private readonly chat: Chat,
    private readonly environment: Environment,
    private readonly onChange: () => void,
  ) {}

  async count(live: Live): Promise<void> {
    const request = countRequestFor(live);
    if (!request || this.state) return;
    const controller = new AbortController();
    const hold = new Hold(undefined, controller.signal);
    this.state = { controller, hold, held: { ...live, request, obstacles: [] } };
    hold.offer(this.state.held);
    this.onChange();
    try {
      if (!(await hold.decision)) return;
      this.state = { controller, hold };
      this.onChange();
      const key = await this.environment.keyFor(live.settings.baseUrl);
      const tokens = await providerCount(request, async (each) => {
        await this.chat.recordCountRequest(each);
        return callForJson(each, key, controller.signal);
      });
      await this.chat.record({ type: 'count', id: newId(), of: approvalOf(live.request), tokens });
    } catch (error) {
      if (!controller.signal.aborted) throw error;
    } finally {
      this.state = undefined;
      this.onChange();
    }
  }

  /** A count that waits for a request which has since changed would upload what is no longer shown. */
  follow(live: Live): void {
    const { held } = this.state ?? {};
    const next = held && countRequestFor(live);
    if (held && (!next || approvalOf(next) !== approvalOf(held.request))) this.cancel();
  }

  cancel(): void {
    this.state?.controller.abort();
  }
}
