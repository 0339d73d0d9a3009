import type { Prepared } from './prepare';
import type { Staleness } from './prompt/staleness';

export interface Live extends Prepared {
  readonly staleness: Staleness;
}

/** Keeps the next request up to date. Changes that come while it is being built are folded into one more build. */
export class LiveRequest {
  /** The last one built. It stays on the screen while the next is on its way. */
  shown: Live | undefined;
  private outdated = false;
  private building: Promise<Live> | undefined;

  constructor(
    private readonly build: () => Promise<Live>,
    /** `current` is false when a later change is still to be worked in. */
    private readonly onBuilt: (live: Live, current: boolean) => void,
  ) {}

  /** Resolves with a request that holds every change made so far. */
  rebuild(): Promise<Live> {
    this.outdated = true;
    return (this.building ??= this.buildUntilCurrent());
  }

  /** What is shown once the build in progress, if there is one, has ended. */
  async settled(): Promise<Live | undefined> {
    await this.building?.catch(() => undefined);
    return this.shown;
  }

  private async buildUntilCurrent(): Promise<Live> {
    try {
      for (;;) {
        this.outdated = false;
        const live = (this.shown = await this.build());
        const current = !this.outdated;
        this.onBuilt(live, current);
        if (current) return live;
      }
    } finally {
      this.building = undefined;
    }
  }
}
