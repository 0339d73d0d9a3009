import type { Chat } from '../history/chat';
import { newId, type Entry } from '../history/entries';
import { isUnanswered } from '../history/transcript';
import type { Choice } from '../prompt/choices';
import { approvalOf } from '../wire/request';
import { reasonOf } from '../workspace/errors';
import { emptyDraft, isEmpty, merged, messageOf, type Draft } from './draft';
import type { Environment } from './environment';
import { Hold } from './hold';
import { LiveRequest, type Live } from './live-request';
import { runLoop, type Activity } from './loop';
import { mustWait, type Allowance } from './pace';
import { prepare, type Prepared } from './prepare';
import { bearsOn, WorkspaceCache } from './workspace-cache';

export type Phase = { readonly kind: 'idle' | 'preparing' } | { readonly kind: 'held'; readonly hold: Hold } | Activity;

const isEdit = (entry: Entry) => entry.type === 'choice' && entry.choice.kind === 'edit';

/** An open chat: its draft, its next request, and the verbs that the user has. It knows nothing of the screen. */
export class Session {
  phase: Phase = { kind: 'idle' };
  /** The last fault of our own, such as a failed write. A provider's fault is part of its round. */
  fault: string | undefined;
  private currentDraft: Draft;
  /** Drafts that are in the chat but not approved. They return to the composer on Stop. */
  private submitted: Draft[] = [];
  private run: { controller: AbortController; allowance: Allowance; ended: Promise<void> } | undefined;
  private readonly cache: WorkspaceCache;
  private readonly liveRequest = new LiveRequest(
    () => this.build(),
    (live, current) => {
      if (current && this.phase.kind === 'held') this.phase.hold.offer(live);
      this.onChange();
    },
  );

  constructor(
    readonly chat: Chat,
    readonly environment: Environment,
    private readonly onChange: () => void,
    draft = emptyDraft(),
  ) {
    this.cache = new WorkspaceCache(environment.sources);
    this.currentDraft = draft;
    this.setDraft(draft);
  }

  get draft(): Draft {
    return this.currentDraft;
  }

  /** All that the user has written and that the log does not have. */
  get unsent(): Draft {
    const [first = this.draft, ...others] = [...this.submitted.filter(({ id }) => this.chat.isHeld(id)), this.draft];
    return merged(first, ...others);
  }

  /** The draft's request while idle, and otherwise the one that is held or on its way. */
  get live(): Live | undefined {
    return this.liveRequest.shown;
  }

  setDraft(draft: Draft): void {
    this.currentDraft = draft;
    if (this.run) return this.onChange();
    if (draft.follows === undefined) this.chat.dropHeldSteps();
    else this.chat.rewind(draft.follows);
    this.changed();
  }

  /** Takes an earlier question back into the composer. What followed it stays in the log. */
  rewrite(questionId: string): void {
    const question = this.chat.transcript.turns.find(({ id }) => id === questionId);
    if (this.run || question?.kind !== 'user') return;
    const { text, attachments, parent } = question;
    this.setDraft(merged({ id: newId(), text, attachments, follows: parent }, this.draft));
  }

  /** Sends the draft, or with an empty one goes on with an unanswered question. Resolves when the run ends. */
  submit(allowance: Allowance = { toTheEnd: false }): Promise<void> {
    const { draft } = this;
    if (isEmpty(draft)) return this.resume(allowance);
    return this.start(allowance, async () => {
      this.currentDraft = emptyDraft();
      this.submitted.push(draft);
      this.cache.forget();
      for (const entry of await this.cache.entriesFor(draft, this.chat.transcript)) this.chat.hold(entry);
    });
  }

  async resume(allowance: Allowance = { toTheEnd: false }): Promise<void> {
    if (isUnanswered(this.chat.transcript)) await this.start(allowance, () => undefined);
  }

  async regenerate(): Promise<void> {
    const question = this.chat.transcript.turns.findLast((turn) => turn.kind === 'user');
    if (question) await this.start({ toTheEnd: false }, () => this.chat.rewind(question.id));
  }

  /** Lets the request go that `approval` names, be it the draft's or a held one. Any other is left waiting. */
  send(approval: string, toTheEnd = false): void {
    if (!this.run) void this.submit({ seen: approval, toTheEnd });
    else if (this.phase.kind === 'held' && this.phase.hold.approve(approval)) this.run.allowance.toTheEnd ||= toTheEnd;
  }

  sendHeld(toTheEnd = false): void {
    if (this.phase.kind === 'held' && this.live) this.send(approvalOf(this.live.request), toTheEnd);
  }

  /** Adds a message to the held request. */
  async addNote(note: Draft): Promise<void> {
    const { phase } = this;
    if (phase.kind !== 'held' || isEmpty(note)) return;
    phase.hold.offer(undefined);
    if (note === this.draft) this.currentDraft = emptyDraft();
    const message = await messageOf(note, this.environment.sources());
    if (this.phase !== phase) return this.setDraft(merged(this.draft, note));
    this.submitted.push(note);
    this.chat.hold({ ...message, note: true });
    this.changed();
  }

  async stop(): Promise<void> {
    this.run?.controller.abort();
    await this.run?.ended;
  }

  choose(choice: Choice): Promise<void> {
    return this.change({ type: 'choice', id: newId(), choice }, choice.kind === 'edit' ? choice.text : undefined);
  }

  async undo(): Promise<void> {
    const last = [...this.chat.transcript.choices.keys()].at(-1);
    if (last) await this.change({ type: 'undo', id: newId(), choice: last });
  }

  /** Takes today's text of every file that has changed since the chat froze it. */
  refreshStale(): void {
    const { context, documents } = this.live?.staleness ?? {};
    if (context) this.chat.hold({ type: 'context', id: newId(), context });
    if (documents?.length) this.chat.hold({ type: 'refresh', id: newId(), documents: [...documents] });
    this.changed();
  }

  /** With no file named, anything may have changed: the settings, the open folders, trust. */
  async workspaceChanged(files?: readonly string[]): Promise<Live | undefined> {
    if (!files || files.some((file) => bearsOn(file, this.draft, this.chat.transcript))) {
      this.cache.forget();
      this.changed();
    }
    return this.liveRequest.settled();
  }

  /** A change counts at once. It is written at once too, unless it holds a secret or must follow an edit that does. */
  private async change(entry: Entry, text?: string): Promise<void> {
    this.chat.hold(entry);
    this.changed();
    try {
      if (text && (await this.environment.analyst.holdsSecret(text))) return;
      const held = this.chat.heldEntries;
      const earlier = held.slice(
        0,
        held.findIndex(({ id }) => id === entry.id),
      );
      if (!isEdit(entry) || !earlier.some(isEdit)) await this.chat.release(entry.id);
    } catch (error) {
      this.fail(error);
    }
  }

  private changed(): void {
    if (this.phase.kind === 'held') this.phase.hold.offer(undefined);
    if (this.phase.kind !== 'replying' && this.phase.kind !== 'tools') {
      this.liveRequest.rebuild().catch((error: unknown) => this.fail(error));
    }
    this.onChange();
  }

  private async build(): Promise<Live> {
    const { transcript } = this.chat;
    const next = this.run ? transcript : this.chat.preview(await this.cache.entriesFor(this.draft, transcript));
    const [prepared, staleness] = await Promise.all([
      prepare(next, this.environment),
      this.cache.staleness(transcript),
    ]);
    return { ...prepared, staleness };
  }

  private start(allowance: Allowance, begin: () => Promise<void> | void): Promise<void> {
    if (this.run) return this.run.ended;
    const controller = new AbortController();
    const { signal } = controller;
    const { chat, environment } = this;
    const approved = (round: number) => this.approved(round, allowance, signal);
    this.fault = undefined;
    const ended = Promise.resolve(begin())
      .then(() => runLoop({ chat, environment, signal, approved, onActivity: (activity) => this.enter(activity) }))
      .catch((error: unknown) => this.fail(error))
      .finally(() => {
        const draft = this.unsent;
        [this.run, this.submitted, this.phase] = [undefined, [], { kind: 'idle' }];
        chat.dropHeldSteps();
        this.setDraft(draft);
      });
    this.run = { controller, allowance, ended };
    this.enter({ kind: 'preparing' });
    return ended;
  }

  private async approved(round: number, allowance: Allowance, signal: AbortSignal): Promise<Prepared | undefined> {
    this.enter({ kind: 'preparing' });
    const live = await this.liveRequest.rebuild();
    const wait = mustWait(round, live, this.environment.preferences(), allowance);
    if (!wait) return signal.aborted ? undefined : live;
    const hold = new Hold(wait.reason, signal);
    hold.offer(live);
    this.enter({ kind: 'held', hold });
    const decision = await hold.decision;
    this.enter({ kind: 'preparing' });
    return decision;
  }

  private enter(phase: Phase): void {
    this.phase = phase;
    this.onChange();
  }

  private fail(error: unknown): void {
    this.fault = reasonOf(error);
    this.onChange();
  }
}
