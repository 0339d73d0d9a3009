import type { Inspected } from '../../rounds/round-inspections';
import type { Live } from '../next-request';

/** A request that carries private text and is no round. */
export interface SideRequest {
  readonly purpose: 'count' | 'embedding' | 'indexing' | 'notes' | 'summary';
  /** What an approval must name. */
  readonly approval: string;
  /** What leaves, and where it goes. */
  readonly notice: string;
  /** For an indexing run, which is many requests, the files take the place of a body. */
  readonly shown?: Inspected & Partial<Omit<Live, 'request'>>;
  readonly files?: readonly string[];
}

/** The hold for side requests. There is one at a time, and as with a round only an approval that names it lets it go. */
export class SideHold {
  state: { readonly request: SideRequest; readonly waiting: boolean } | undefined;
  private controller = new AbortController();
  private decide: (approved: boolean) => void = () => undefined;

  constructor(private readonly onChange: () => void) {}

  get held(): SideRequest | undefined {
    return this.state?.waiting ? this.state.request : undefined;
  }

  /** Gives nothing if the user cancels, before the work or during it. */
  async run<T>(
    request: SideRequest,
    work: (signal: AbortSignal) => Promise<T>,
    waiting = true,
  ): Promise<T | undefined> {
    this.cancel();
    const { signal } = (this.controller = new AbortController());
    const decision = new Promise<boolean>((resolve) => (this.decide = resolve));
    this.enter({ request, waiting });
    try {
      if ((waiting && !(await decision)) || signal.aborted) return undefined;
      this.enter({ request, waiting: false });
      const result = await work(signal);
      return signal.aborted ? undefined : result;
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    } finally {
      if (this.state?.request === request) this.enter(undefined);
    }
  }

  approve(approval: string): boolean {
    const named = this.held?.approval === approval;
    if (named) this.decide(true);
    return named;
  }

  /** With a purpose, only a request of that purpose. */
  cancel(purpose?: SideRequest['purpose']): void {
    if (purpose && this.state?.request.purpose !== purpose) return;
    this.controller.abort();
    this.decide(false);
  }

  private enter(state: SideHold['state']): void {
    this.state = state;
    this.onChange();
  }
}
