/** The one hold. Our rounds, our side requests and other programs' requests all wait here. */
import { approvalOf, type Request } from '../request/request';
import { mustHold, type Concern, type HoldCase } from './hold-policy';
import { newId } from './log/entries';

/** What waits. A batch has no one request, and is approved by its hold alone. */
interface Holdable {
  readonly request?: Request;
}

/** `abandoned` means that whoever made the request no longer waits for it. */
export type HoldOutcome<Offer> =
  { readonly kind: 'approved'; readonly offer: Offer } | { readonly kind: 'refused' | 'stopped' | 'abandoned' };

/** One request waiting for the user. Only `approve`, naming the very request that is offered, lets it go. There is no timeout. */
export class Hold<Offer extends Holdable> {
  readonly id = newId();
  readonly since = Date.now();
  private decide: (decision: HoldOutcome<Offer>) => void = () => undefined;
  readonly decision = new Promise<HoldOutcome<Offer>>((resolve) => (this.decide = resolve));
  private revision: Promise<void> = Promise.resolve();

  constructor(
    public offered: Offer,
    public concerns: readonly Concern[],
    private readonly onChange: () => void,
  ) {}

  /** Two requests with the same bytes need an approval each, so it names the hold too. */
  get approval(): string {
    const { request } = this.offered;
    return `${request ? approvalOf(request) : ''} ${this.id}`;
  }

  /** Whether an approval is for this hold, as it is or as it was. */
  isNamedBy(approval: string): boolean {
    return approval.endsWith(` ${this.id}`);
  }

  /** Offers the result of a change. Nothing can be approved until the newest change is worked in. */
  revise(changed: Promise<Offer>): Promise<void> {
    const revision = changed.then((offer) => {
      if (this.revision !== revision) return;
      this.offered = offer;
      this.onChange();
    });
    this.revision = revision;
    return revision;
  }

  /** Nothing can be approved until the work, which is about to change the request, is done. */
  suspendUntil(work: Promise<void>): Promise<void> {
    return this.revise(work.then(() => this.offered));
  }

  /** `accept` has the last word. It gives the offer as it is to go, or nothing if it cannot. */
  async approve(approval: string, accept: (offer: Offer) => Offer | undefined = (offer) => offer): Promise<void> {
    if (!this.isNamedBy(approval) || !(await this.isUpToDate())) return;
    if (approval === this.approval) {
      const offer = accept(this.offered);
      if (offer) this.decide({ kind: 'approved', offer });
    } else if (!this.concerns.some(({ kind }) => kind === 'changedSinceSeen')) {
      this.concerns = [...this.concerns, { kind: 'changedSinceSeen' }];
      this.onChange();
    }
  }

  decline(kind: 'refused' | 'stopped' | 'abandoned'): void {
    this.decide({ kind });
  }

  /** Waits for the newest change. False if that has failed, since what is offered then lacks it. */
  private async isUpToDate(): Promise<boolean> {
    const { revision } = this;
    const succeeded = await revision.then(
      () => true,
      () => false,
    );
    return revision === this.revision ? succeeded : this.isUpToDate();
  }
}

/** The requests of one owner that wait for the user. */
export class Holds<Offer extends Holdable> {
  /** The oldest first. */
  waiting: readonly Hold<Offer>[] = [];

  constructor(private readonly onChange: () => void) {}

  /** Lets a request through at once, or holds it, as its case requires. The signal abandons it. */
  async pass(offer: Offer, holdCase: HoldCase, signal: AbortSignal): Promise<HoldOutcome<Offer>> {
    if (signal.aborted) return { kind: 'abandoned' };
    if (!mustHold(holdCase)) return { kind: 'approved', offer };
    const hold = new Hold(offer, holdCase.concerns ?? [], this.onChange);
    const abandon = () => hold.decline('abandoned');
    signal.addEventListener('abort', abandon);
    this.waiting = [...this.waiting, hold];
    this.onChange();
    const decision = await hold.decision;
    signal.removeEventListener('abort', abandon);
    this.waiting = this.waiting.filter((each) => each !== hold);
    this.onChange();
    return signal.aborted ? { kind: 'abandoned' } : decision;
  }
}
