import type { Choice } from '../request/choices';
import { approvalOf } from '../request/request';
import type { Chat } from '../rounds/chat';
import { Hold, type Approved } from '../rounds/hold';
import { changedSinceSeen, mustWait, type RunOptions } from '../rounds/hold-policy';
import { newId, type Entry } from '../rounds/log/entries';
import { roundInspections, type RequestInspections } from '../rounds/round-inspections';
import { isUnanswered, replacedAnswer, type Round } from '../rounds/transcript';
import { reasonOf } from '../workspace/errors';
import type { HandReply } from './by-hand';
import { CallGate } from './calls/call-gate';
import { choiceEntry, refreshEntries, releaseIfSafe } from './choosing';
import { Compactor } from './compaction/compactor';
import { emptyDraft, isEmpty, merged, messageOf, type Draft } from './draft';
import type { Environment, HoldPolicy } from './environment';
import { runLoop, type Activity } from './loop';
import { LiveRequest, type Live } from './next-request';
import { prepare } from './prepare';
import { messageKey } from './prompt/conversation';
import { cancelOutdatedCount } from './side/provider-count';
import { questionEmbedder } from './side/remote-embedding';
import { SideHold } from './side/side-requests';
import { untilAborted } from './until-aborted';
import { bearsOn, WorkspaceCache } from './workspace-cache';

export type Phase = { readonly kind: 'idle' | 'preparing' } | { readonly kind: 'held'; readonly hold: Hold } | Activity;

/** An open chat: its draft, its next request, and the verbs that the user has. It knows nothing of the screen. */
export class Session {
  phase: Phase = { kind: 'idle' };
  /** The last fault of our own, such as a failed write. A provider's fault is part of its round. */
  fault: string | undefined;
  readonly inspections: RequestInspections<Round>;
  readonly side = new SideHold(() => this.onChange());
  readonly compactor: Compactor = new Compactor(this, () => this.onChange());
  readonly gate = new CallGate(() => this.onChange());
  /** Set while the user is asked whether they mean a change. Nothing is sent meanwhile, as it would go without it. */
  confirming = false;
  private currentDraft: Draft;
  /** Drafts that are in the chat but not approved. They return to the composer on Stop. */
  private submitted: Draft[] = [];
  private run: { controller: AbortController; options: RunOptions; ended: Promise<void> } | undefined;
  private readonly cache: WorkspaceCache;
  private readonly liveRequest = new LiveRequest(
    () => this.build(),
    (live, current) => {
      cancelOutdatedCount(this.side, live);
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
    this.cache = new WorkspaceCache(environment);
    this.inspections = roundInspections(chat, environment);
    this.currentDraft = draft;
    this.setDraft(draft);
  }

  get draft(): Draft {
    return this.currentDraft;
  }

  /** All that the user has written and that the log does not have, as last edited in the inspector. */
  get unsent(): Draft {
    const choices = [...this.chat.transcript.choices.values()].filter((choice) => choice.kind === 'edit');
    const held = this.submitted
      .filter(({ id }) => !this.chat.isWritten(id))
      .map((draft) => ({
        ...draft,
        text: choices.findLast(({ target }) => target === messageKey(draft.id))?.text ?? draft.text,
      }));
    const [first, ...others] = held;
    if (!first) return this.draft;
    return first.rewriting
      ? { ...merged(first, ...others), rewriting: { ...first.rewriting, setAside: this.draft } }
      : merged(first, ...others, this.draft);
  }

  /** The draft's request while idle, and otherwise the one that is held or on its way. */
  get live(): Live | undefined {
    return this.liveRequest.shown;
  }

  setDraft(draft: Draft): void {
    this.currentDraft = draft;
    if (this.run) return this.onChange();
    if (draft.rewriting) this.chat.rewind(draft.rewriting.follows);
    else this.chat.dropHeldSteps();
    this.changed();
  }

  /** Takes an earlier question back into the composer. What followed it stays in the log. */
  rewrite(questionId: string): void {
    const question = this.chat.transcript.turns.find(({ id }) => id === questionId);
    if (this.run || question?.kind !== 'user') return;
    const { text, attachments, parent } = question;
    const setAside = this.draft.rewriting?.setAside ?? this.draft;
    this.setDraft({ id: newId(), text, attachments, rewriting: { follows: parent, setAside } });
  }

  /** Sends the draft, or with an empty one goes on with an unanswered question. Resolves when the run ends. */
  submit(options: RunOptions = { toTheEnd: false }): Promise<void> {
    const { draft } = this;
    if (isEmpty(draft)) return this.resume(options);
    return this.start(options, async (signal) => {
      this.currentDraft = draft.rewriting?.setAside ?? emptyDraft();
      this.submitted.push(draft);
      this.cache.forget();
      const remote = questionEmbedder(this, signal, options.toTheEnd);
      for (const entry of await this.cache.entriesFor(draft, this.chat.transcript, remote)) this.chat.hold(entry);
    });
  }

  async resume(options: RunOptions = { toTheEnd: false }): Promise<void> {
    if (isUnanswered(this.chat.transcript)) await this.start(options, () => undefined);
  }

  async regenerate(): Promise<void> {
    const question = this.chat.transcript.turns.findLast((turn) => turn.kind === 'user');
    if (question) await this.start({ toTheEnd: false }, () => this.chat.rewind(question.id));
  }

  /** Goes back to the answer that a Regenerate or an edit replaced, when that has come to nothing. */
  async restoreAnswer(): Promise<void> {
    const answer = replacedAnswer(this.chat.transcript);
    if (answer && !this.run) await this.change({ type: 'return', id: newId(), to: answer.id });
  }

  /** Lets the request go that `approval` names: the draft's, a held round or a held count. Any other is left waiting. */
  async send(approval: string, toTheEnd = false, handReply?: HandReply, hold?: HoldPolicy): Promise<void> {
    const { run, phase } = this;
    if (this.confirming) return;
    if (!handReply && this.side.approve(approval)) return;
    if (!run) return void (handReply ?? this.submit({ seen: approval, toTheEnd, hold }));
    await this.liveRequest.settled();
    if (phase.kind !== 'held' || this.phase !== phase) return;
    if (phase.hold.approve(approval, handReply))
      Object.assign(run.options, { hold, toTheEnd: run.options.toTheEnd || toTheEnd });
    else if (handReply ?? !this.live?.obstacles.length) phase.hold.reason = changedSinceSeen;
    this.onChange();
  }

  async sendHeld(toTheEnd = false): Promise<void> {
    const round = this.phase.kind === 'held' ? this.live && approvalOf(this.live.request) : undefined;
    const approval = this.side.held?.approval ?? round;
    if (approval) await this.send(approval, toTheEnd);
  }

  /** Adds a message to the held request. If the hold has ended meanwhile, the note goes to the draft. */
  async addNote(note: Draft): Promise<void> {
    const { phase } = this;
    if (isEmpty(note)) return;
    if (phase.kind === 'held') phase.hold.offer(undefined);
    if (note === this.draft) this.currentDraft = emptyDraft();
    const message = await messageOf(note, this.environment.sources());
    if (phase.kind !== 'held' || this.phase !== phase) return this.setDraft(merged(this.draft, note));
    this.submitted.push(note);
    this.chat.hold({ ...message, note: true });
    this.changed();
  }

  async stop(): Promise<void> {
    this.run?.controller.abort();
    this.side.cancel();
    await this.run?.ended;
  }

  choose(choice: Choice): Promise<void> {
    return this.change(choiceEntry(choice, this.live?.prompt));
  }

  /** Withdraws a choice by the id of its entry, or else the last one. */
  async undo(choice = [...this.chat.transcript.choices.keys()].at(-1)): Promise<void> {
    if (choice) await this.change({ type: 'undo', id: newId(), choice });
  }

  /** Takes today's text of every file that has changed since the chat froze it. */
  refreshStale(): void {
    const { staleness } = this.live ?? {};
    if (!staleness) return;
    this.chat.amendHeld((entry) =>
      entry.type === 'message' ? { ...entry, documents: staleness.held.get(entry.id) ?? entry.documents } : entry,
    );
    for (const entry of refreshEntries(staleness)) this.chat.hold(entry);
    this.changed();
  }

  /** With no file named, anything may have changed: the settings, the open folders, trust. */
  async workspaceChanged(files?: readonly string[]): Promise<Live | undefined> {
    if (files) this.environment.retriever.follow(files);
    if (!files || bearsOn(files, this.unsent, this.live?.prompt ?? [])) {
      this.cache.forget();
      this.changed();
    }
    return this.settled();
  }

  /** The next request, once every change so far is worked in. */
  settled(): Promise<Live | undefined> {
    return this.liveRequest.settled();
  }

  private async change(entry: Entry): Promise<void> {
    this.chat.hold(entry);
    this.changed();
    await releaseIfSafe(entry, this.chat, this.environment).catch((error: unknown) => this.fail(error));
  }

  /** Builds the next request again, after a change to the chat. */
  changed(): void {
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
      prepare(next, this.environment, this.inspections),
      this.cache.staleness(this.chat),
    ]);
    return { ...prepared, staleness };
  }

  private start(options: RunOptions, begin: (signal: AbortSignal) => Promise<void> | void): Promise<void> {
    if (this.run) return this.run.ended;
    const controller = new AbortController();
    const { signal } = controller;
    const { chat, environment, gate, side } = this;
    const approved = (round: number) => this.approved(round, options, signal);
    this.fault = undefined;
    const ended = Promise.resolve(begin(signal))
      .then(() =>
        runLoop({
          chat,
          environment,
          gate,
          side,
          options,
          signal,
          approved,
          onActivity: (activity) => this.enter(activity),
        }),
      )
      .then((last) => last?.reply.tooLong && this.compactor.openAfter(last.reply.tooLong, last.prepared))
      .catch((error: unknown) => this.fail(error))
      .finally(() => {
        // Under a new id, edits and switches made on the held message cannot act on what is typed next.
        const draft = { ...this.unsent, id: newId() };
        [this.run, this.submitted, this.phase] = [undefined, [], { kind: 'idle' }];
        chat.dropHeldSteps();
        this.setDraft(draft);
      });
    this.run = { controller, options, ended };
    this.enter({ kind: 'preparing' });
    return ended;
  }

  private async approved(round: number, options: RunOptions, signal: AbortSignal): Promise<Approved | undefined> {
    this.enter({ kind: 'preparing' });
    await untilAborted(this.environment.servers.settled(this.environment.sources()), signal);
    const preferences = this.environment.preferences();
    let live = await this.liveRequest.rebuild();
    const isOver = () => !options.overBudget && this.compactor.passed(live) !== undefined;
    if (isOver() && !signal.aborted && options.seen !== approvalOf(live.request)) {
      await this.compactor.fit(live, preferences.hold !== 'never' && !options.toTheEnd);
      live = await this.liveRequest.rebuild();
    }
    const wait =
      mustWait(round, live, preferences, options) ??
      (isOver() && options.seen !== approvalOf(live.request) ? {} : undefined);
    const decision = wait ? await this.held(live, wait.reason, signal) : signal.aborted ? undefined : live;
    if (decision) {
      options.known = new Set(decision.inspection.findings.map(({ key }) => key));
      options.overBudget ||= this.compactor.passed(decision) !== undefined;
      this.compactor.close();
    }
    return decision;
  }

  private async held(live: Live, reason: string | undefined, signal: AbortSignal): Promise<Approved | undefined> {
    const hold = new Hold(reason, signal);
    hold.offer(live);
    this.enter({ kind: 'held', hold });
    const decision = await hold.decision;
    this.enter({ kind: 'preparing' });
    return decision;
  }

  private enter(phase: Phase): void {
    this.phase = phase;
    this.side.cancel('count');
    this.onChange();
  }

  private fail(error: unknown): void {
    this.fault = reasonOf(error);
    this.onChange();
  }
}
