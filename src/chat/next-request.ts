import type { Chat } from '../rounds/chat';
import { Holds, type Hold } from '../rounds/hold';
import type { RoundInspections } from '../rounds/round-inspections';
import { withDraft } from '../rounds/transcript';
import type { Approved } from './by-hand';
import type { Composer } from './composer';
import type { Environment } from './environment';
import { prepare, type Live } from './prepare';
import { refreshEntries } from './prompt/staleness';
import { bearsOn, WorkspaceCache } from './workspace-cache';

interface Dependencies {
  readonly chat: Chat;
  readonly environment: Environment;
  readonly inspections: RoundInspections;
  readonly composer: Composer;
  readonly onChange: () => void;
  readonly onBuilt: (live: Live) => void;
  readonly onFault: (error: unknown) => void;
}

/** Keeps our chat's next request up to date. Changes that come while it is being built are folded into one more build. */
export class NextRequest {
  /** The last one built: the draft's while idle, and otherwise the one that is held or on its way. */
  live: Live | undefined;
  /** Set while a reply or its tool calls are under way, when there is no next request yet. */
  paused = false;
  readonly holds: Holds<Approved>;
  readonly workspace: WorkspaceCache;
  private outdated = false;
  private building: Promise<Live> | undefined;

  constructor(private readonly dependencies: Dependencies) {
    this.holds = new Holds(dependencies.onChange);
    this.workspace = new WorkspaceCache(dependencies.environment);
  }

  get hold(): Hold<Approved> | undefined {
    return this.holds.waiting[0];
  }

  /** Builds it again after a change to the chat, and tells of the change when that is done. */
  changed(): void {
    const { onChange, onFault } = this.dependencies;
    if (this.paused) return onChange();
    const rebuilt = this.rebuild();
    (this.hold?.revise(rebuilt) ?? rebuilt).catch(onFault);
  }

  /** Resolves with a request that holds every change made so far. */
  rebuild(): Promise<Live> {
    this.outdated = true;
    this.building ??= this.buildUntilCurrent();
    return this.building;
  }

  /** The request once the build in progress, if there is one, has ended. */
  async settled(): Promise<Live | undefined> {
    await this.building?.catch(() => undefined);
    return this.live;
  }

  /** With no file named, anything may have changed: the settings, the open folders, trust. */
  workspaceChanged(files?: readonly string[]): Promise<Live | undefined> {
    const { environment, composer } = this.dependencies;
    if (files) environment.retriever.follow(files);
    if (!files || bearsOn(files, composer.unsent, this.live?.prompt ?? [])) {
      this.workspace.forget();
      this.changed();
    }
    return this.settled();
  }

  /** Takes today's text of every file that has changed since the chat froze it. */
  refreshStale(): void {
    const { chat } = this.dependencies;
    const { staleness } = this.live ?? {};
    if (!staleness) return;
    chat.amendPending((entry) =>
      entry.type === 'message' ? { ...entry, documents: staleness.held.get(entry.id) ?? entry.documents } : entry,
    );
    for (const entry of refreshEntries(staleness)) chat.addPending(entry);
    this.changed();
  }

  private async buildUntilCurrent(): Promise<Live> {
    try {
      for (;;) {
        this.outdated = false;
        const live = await this.build();
        this.live = live;
        this.dependencies.onBuilt(live);
        if (!this.outdated) return live;
      }
    } finally {
      this.building = undefined;
    }
  }

  private async build(): Promise<Live> {
    const { chat, environment, inspections, composer } = this.dependencies;
    const drafted = composer.isSetAside ? [] : await this.workspace.entriesFor(composer.draft, chat.transcript);
    const transcript = withDraft(chat.transcript, drafted);
    const [prepared, staleness] = await Promise.all([
      prepare(transcript, environment, inspections),
      this.workspace.staleness(chat),
    ]);
    return { ...prepared, staleness };
  }
}
