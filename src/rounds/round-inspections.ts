import { instructionFiles } from '../inspection/arrival';
import { editorChecks } from '../inspection/findings/check';
import type { Checks } from '../inspection/findings/rule';
import type { Inspection } from '../inspection/inspection';
import type { Window } from '../models/catalogue';
import type { AnyRequest } from '../request/request';
import type { LayerId } from '../shared/layers';
import type { Chat } from './chat';
import { isCaptured, type Round } from './transcript';
import type { SecretScanner } from './withhold';

export interface Inspected {
  readonly request: AnyRequest;
  readonly inspection: Inspection;
}

export interface Size extends Pick<Inspection, 'tokens' | 'range'> {
  readonly layers: readonly { readonly layer: LayerId; readonly tokens: number }[];
}

export const sizeOf = ({ tokens, range, layers }: Inspection): Size => ({
  tokens,
  range,
  layers: layers.map(({ layer, tokens }) => ({ layer, tokens })),
});

const mostKeptWhole = 4;
const batchMilliseconds = 500;

/** Inspections of requests that no longer change. Only sizes are kept for all, as the texts add up. */
export class RequestInspections<Item extends { readonly id: string }> {
  private readonly whole = new Map<string, Promise<Inspected>>();
  /** A request that cannot be loaded has an entry with no size. */
  private readonly sizes = new Map<string, Size | undefined>();

  constructor(
    private readonly load: (item: Item) => { request: AnyRequest; window: Window },
    private readonly scanner: SecretScanner,
    /** Whether someone else assembled the requests. */
    private readonly foreign = false,
  ) {}

  of(item: Item): Promise<Inspected> {
    const inspected = this.whole.get(item.id) ?? this.inspect(item);
    this.whole.delete(item.id);
    this.whole.set(item.id, inspected);
    for (const id of [...this.whole.keys()].slice(0, -mostKeptWhole)) this.whole.delete(id);
    inspected.catch(() => this.whole.delete(item.id));
    return inspected;
  }

  async checks(): Promise<Checks> {
    const workspace = this.scanner.sources();
    const checks = await editorChecks(workspace);
    return {
      ...checks,
      secrets: [...checks.secrets, ...this.scanner.redacted],
      instructions: this.foreign ? await instructionFiles(workspace) : undefined,
    };
  }

  sizeOf({ id }: Item): Size | undefined {
    return this.sizes.get(id);
  }

  /** Measures, for a moment, those that have no size yet, in the order given. False when there are none. `urgent` work goes first. */
  async measureSome(items: readonly Item[], urgent?: () => Promise<unknown>): Promise<boolean> {
    const missing = items.filter(({ id }) => !this.sizes.has(id));
    const until = performance.now() + batchMilliseconds;
    for (const item of missing) {
      await urgent?.();
      await this.inspect(item).catch(() => this.sizes.set(item.id, undefined));
      if (performance.now() > until) break;
    }
    return missing.length > 0;
  }

  private async inspect(item: Item): Promise<Inspected> {
    const { request, window } = this.load(item);
    const inspection = await this.scanner.analyst.inspect(request, window, await this.checks());
    this.sizes.set(item.id, sizeOf(inspection));
    return { request, inspection };
  }
}

export function roundInspections(
  chat: Chat,
  scanner: SecretScanner,
  foreign = isCaptured(chat.transcript),
): RequestInspections<Round> {
  return new RequestInspections(
    ({ request }) => ({ request: chat.requestOf(request), window: request.window }),
    scanner,
    foreign,
  );
}
