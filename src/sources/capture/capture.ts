/** Decides what becomes of other programs' requests: forwarded at once and logged afterwards, or held. */
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Reply } from '../../formats/reply';
import type { Chat } from '../../rounds/chat';
import { Holds, type Hold, type HoldOutcome } from '../../rounds/hold';
import {
  captureHoldPolicies,
  chatHoldPolicies,
  type CaptureHoldSetting,
  type Concern,
  type HoldCase,
} from '../../rounds/hold-policy';
import type { OpenChat } from '../../rounds/open-chat';
import { Queue } from '../../shared/queue';
import { reasonOf } from '../../workspace/errors';
import type { SourceEnvironment } from '../analyst';
import { isSideUrl, type Conversation, type Traits } from '../conversation';
import type { ChosenRequest } from '../recorded-chat';
import { choicesReach, whichChat } from '../which-chat';
import { CapturedChat, type LabelledRequest } from './captured-chat';
import { replyIn, requestIn } from './decode';
import type { Incoming, Relayed } from './incoming';
import { keptChatsIn, logOf, type KeptChat } from './kept-chats';
import { chatsToKeepOpen } from './open-limit';

export interface CaptureOptions {
  readonly environment: SourceEnvironment;
  readonly hold: () => CaptureHoldSetting;
  /** Where the logs are, if the chats of an earlier window are to go on. */
  readonly directory?: string;
  readonly logFor: (conversation: Conversation) => Chat;
  readonly onChange: () => void;
  readonly onEvent: (message: string, isProblem: boolean) => void;
  readonly onRound?: (sent: CapturedRequest, reply: Reply) => void;
}

/** Another program's request as it would go, or went. */
export interface CapturedRequest extends LabelledRequest, ChosenRequest {
  readonly incoming: Incoming;
  readonly chat: CapturedChat;
}

export const hasUndecidedSecret = ({ inspection }: CapturedRequest): boolean =>
  inspection.findings.some(({ rule }) => rule === 'secret');

/** How long a reply that is just ending is given to do so, before a request is read without it. */
const replyMilliseconds = 250;
const droppedEdit =
  'An edit held a secret that you had not allowed, so it was dropped when the window closed. Its part is left out instead.';
const refusal = 'You refused this request in Context Inspector. It was not sent.';

export class Capture {
  /** The one that was used last comes last. */
  chats: CapturedChat[] = [];
  /** How many requests are yet to be read. */
  backlog = 0;
  private readonly holds: Holds<CapturedRequest>;
  /** The chats from before a reload that have not gone on yet. Absent while they are being read. */
  private kept: KeptChat[] | undefined;
  private readonly repliesUnderWay = new Set<Promise<unknown>>();
  private readonly queue = new Queue();
  /** Counts the changes to the user's choices, in any chat. */
  private choiceChanges = 0;

  constructor(private readonly options: CaptureOptions) {
    this.holds = new Holds(options.onChange);
    const { directory } = options;
    if (directory === undefined) this.kept = [];
    else void this.queue.add(() => this.readKeptChats(directory));
  }

  get waiting(): readonly Hold<CapturedRequest>[] {
    return this.holds.waiting;
  }

  get onlyWatches(): boolean {
    return !this.isTouched && this.options.hold() === 'never';
  }

  /** Whether the user has done anything that a request forwarded unread could undo. */
  get isTouched(): boolean {
    if (this.kept?.length !== 0 || this.options.environment.redacted.size) return true;
    return this.chats.some(
      ({ choices, refusals }) => refusals.marks.size || choices.some(({ kind }) => kind !== 'dismiss'),
    );
  }

  holdIn(chat: OpenChat | undefined): Hold<CapturedRequest> | undefined {
    return this.waiting.find(({ offered }) => offered.chat === chat);
  }

  isInUse(chat: CapturedChat): boolean {
    const { choices, refusals, replying } = chat;
    return choices.length > 0 || refusals.marks.size > 0 || replying.size > 0 || this.holdIn(chat) !== undefined;
  }

  /** Lets the held request go that `approval` names, unless a secret in it is still undecided. */
  async send(approval: string): Promise<void> {
    const hold = this.waiting.find((each) => each.isNamedBy(approval));
    await hold?.approve(approval, (offer) => (hasUndecidedSecret(offer) ? undefined : offer));
  }

  refuse(approval: string): void {
    this.waiting.find((hold) => hold.isNamedBy(approval))?.decline('refused');
  }

  /** Never throws, and resolves when the round is in the log. */
  async take(incoming: Incoming): Promise<void> {
    const { onEvent } = this.options;
    if (incoming.watched && isSideUrl(incoming.url)) {
      await incoming.forward();
      return onEvent(`POST ${incoming.url} passed through.`, false);
    }
    await (incoming.watched ? this.watch(incoming) : this.decide(incoming)).catch((error: unknown) => {
      const reason = error instanceof SyntaxError ? 'its body is not JSON' : reasonOf(error).replace(/\.$/, '');
      onEvent(`A request to ${incoming.url} was passed on, and is not in the log: ${reason}.`, true);
    });
  }

  /** Works the choices in force into every request that is held. */
  async reexamine(): Promise<void> {
    this.choiceChanges++;
    const revisions = this.waiting.map((hold) => hold.revise(this.reexamined(hold.offered)));
    this.options.onChange();
    await Promise.all(revisions);
  }

  forget(file: string): void {
    this.chats = this.chats.filter(({ chat }) => chat.file !== file);
    this.kept &&= this.kept.filter((each) => each.file !== file);
  }

  /** The request is upstream already, so it never waits. */
  private async watch(incoming: Incoming): Promise<void> {
    const answer = incoming.forward();
    // Reading takes this thread's time, so a quick reply is passed on first.
    const passed = Promise.race([answer, sleep(replyMilliseconds)]);
    const { finished } = await this.inTurn(async (arrivedAt) => {
      await passed;
      const sent = await this.read(incoming, arrivedAt);
      const round = sent.chat.record(sent);
      await round.catch(() => undefined);
      return { finished: this.finish(sent, round, answer) };
    });
    await finished;
  }

  private async decide(incoming: Incoming): Promise<void> {
    const { options } = this;
    let request: CapturedRequest;
    try {
      let workedIn = this.choiceChanges;
      request = await this.inTurn((arrivedAt) => this.read(incoming, arrivedAt));
      // A choice that was made while the request was being read holds for it too.
      while (workedIn !== this.choiceChanges) {
        workedIn = this.choiceChanges;
        request = await this.reexamined(request);
      }
    } catch (error) {
      return this.couldNotRead(incoming, error);
    }
    const { chat, conversation } = request;
    const { name, refusalStatus } = conversation.client;
    const isRetry = chat.refusals.isRetry(conversation);
    incoming.keepWaiting?.(conversation);
    const decision: HoldOutcome<CapturedRequest> = isRetry
      ? { kind: 'refused' }
      : await this.holds.pass(request, this.holdCaseOf(request), incoming.left);
    if (decision.kind === 'approved') return this.forward(decision.offer);

    chat.settle(conversation);
    if (decision.kind === 'refused' && !isRetry) chat.refusals.add(conversation, chat.sent.marks);
    await this.keep(chat);
    if (decision.kind === 'abandoned')
      return options.onEvent(`${name} stopped waiting, so its request was not sent.`, true);
    if (decision.kind === 'stopped')
      return incoming.refuse(refusalStatus, 'Capture was stopped while this request was held. It was not sent.');
    for (const other of this.waiting)
      if (other.offered.chat === chat && chat.refusals.isRetry(other.offered.conversation)) other.decline('refused');
    incoming.refuse(refusalStatus, refusal);
    options.onEvent(`${isRetry ? 'A retry' : 'A request'} of ${name} was refused. Nothing was sent.`, true);
  }

  /** It is passed on unread, unless that could undo something that the user has asked for. */
  private couldNotRead(incoming: Incoming, error: unknown): void {
    if (error instanceof SyntaxError || (!this.isTouched && !incoming.hold && !incoming.holdsEvery)) {
      void incoming.forward();
      throw error;
    }
    const message = `Context Inspector could not check this request, so it was not sent: ${reasonOf(error)}`;
    incoming.refuse(400, message);
    this.options.onEvent(message, true);
  }

  private async reexamined(request: CapturedRequest): Promise<CapturedRequest> {
    const { notice: _outdated, ...rest } = request;
    return { ...rest, ...(await request.chat.withChoices(request, this.chats)) };
  }

  private holdCaseOf(request: CapturedRequest): HoldCase {
    const { incoming, chat, conversation, inspection } = request;
    const concerns: Concern[] = [];
    const texts = chat.changedUnderChoice(request);
    if (texts) concerns.push({ kind: 'changedUnderChoice', texts });
    if (this.bringsRefusedText(request)) concerns.push({ kind: 'refusedText' });
    return {
      policy: incoming.hold
        ? chatHoldPolicies[incoming.hold]
        : captureHoldPolicies[incoming.holdsEvery ? 'every' : this.options.hold()],
      bringsQuestion: !conversation.answersCalls,
      findings: inspection.findings,
      earlierFindings: chat.sent.findings,
      concerns,
    };
  }

  /** A refusal in another chat only holds a request, and only one that brings the text for the first time. */
  private bringsRefusedText({ chat, conversation: { marks } }: CapturedRequest): boolean {
    const elsewhere = new Set([
      ...this.chats.flatMap(({ refusals }) => [...refusals.marks]),
      ...(this.kept ?? []).flatMap(({ state }) => state.refusedMarks),
    ]);
    const sent = new Set(elsewhere.size ? chat.sent.marks : []);
    return marks.some((mark) => chat.refusals.marks.has(mark) || (elsewhere.has(mark) && !sent.has(mark)));
  }

  private async forward(approved: CapturedRequest): Promise<void> {
    const { incoming, chat, request, changed } = approved;
    const round = chat.record(approved);
    // The user has approved it, so it goes even if the log cannot be written.
    await round.catch(() => undefined);
    const answer = incoming.forward(changed ? request : undefined);
    await Promise.all([this.keep(chat), this.finish(approved, round, answer)]);
  }

  private async finish(
    sent: CapturedRequest,
    recorded: Promise<string>,
    answer: Promise<Relayed | Reply>,
  ): Promise<void> {
    const { incoming, chat, conversation } = sent;
    const read = answer.then(async (relayed) => {
      const reply = await replyIn(incoming.format, relayed);
      chat.settle(conversation, reply);
      return reply;
    });
    this.repliesUnderWay.add(read);
    const forget = () => this.repliesUnderWay.delete(read);
    read.then(forget, forget);
    // The reply tells the chat's next request from others, so it is read even if the log has failed.
    const round = await recorded;
    chat.replying.add(round);
    this.options.onChange();
    try {
      const reply = await chat.recordReply(round, await read);
      this.options.onRound?.(sent, reply);
      await this.keep(chat);
    } finally {
      chat.replying.delete(round);
      this.options.onChange();
    }
  }

  /** Requests are read one at a time, in the order in which they came. The proxy bounds how many can wait here. */
  private async inTurn<T>(work: (arrivedAt: number) => Promise<T>): Promise<T> {
    const arrivedAt = Date.now();
    this.backlog++;
    try {
      return await this.queue.add(() => work(arrivedAt));
    } finally {
      this.backlog--;
    }
  }

  private async read(incoming: Incoming, arrivedAt: number): Promise<CapturedRequest> {
    const request = await requestIn(incoming);
    const conversation = await this.options.environment.analyst.conversationOf({
      ...request,
      headers: incoming.headers,
    });
    await this.resumeChatsFor(conversation);
    const chat = await this.chatFor(conversation, arrivedAt);
    chat.heldAs = { hold: incoming.hold, holdsEvery: incoming.holdsEvery };
    const labelled = await chat.receive(request, conversation, incoming.credentials);
    const byLastUse = [...this.chats.filter((each) => each !== chat), chat];
    this.chats = chatsToKeepOpen(byLastUse, (each) => each === chat || this.isInUse(each));
    const chosen = await (incoming.watched ? chat.asItCame(labelled) : chat.withChoices(labelled, this.chats));
    return { ...labelled, ...chosen, incoming, chat };
  }

  private async chatFor(conversation: Conversation, arrivedAt: number): Promise<CapturedChat> {
    // A client may go on as soon as it has a reply's last event, which is before that reply has been read here.
    if (this.repliesUnderWay.size && whichChat(this.chats, conversation)?.evidence !== 'proof') {
      const timeLeft = Math.max(10, arrivedAt + replyMilliseconds - Date.now());
      await Promise.race([Promise.allSettled(this.repliesUnderWay), sleep(timeLeft)]);
    }
    const known = whichChat(this.chats, conversation)?.chat;
    if (known) return known;
    const chat = this.opened(this.options.logFor(conversation), conversation);
    const isParent = ({ end }: CapturedChat) => !end.conversation.aside && choicesReach(end.conversation, conversation);
    const parent = conversation.aside && this.chats.findLast(isParent)?.chat.file;
    // The command line writes every chat to one file.
    if (parent && parent !== chat.chat.file) chat.parent = path.parse(parent).name;
    return chat;
  }

  private opened(log: Chat, first: Traits, kept?: KeptChat): CapturedChat {
    const onChange = async () => void (await Promise.all([this.reexamine(), this.keep(chat)]));
    const chat: CapturedChat = new CapturedChat(log, this.options.environment, first, onChange, kept);
    return chat;
  }

  private async keep(chat: CapturedChat): Promise<void> {
    // A chat that the user has deleted must not be written again.
    if (!this.chats.includes(chat)) return;
    await chat.keep().catch((error: unknown) => {
      this.options.onEvent(`Your choices in “${chat.title}” will not outlast a reload: ${reasonOf(error)}.`, true);
    });
  }

  private async readKeptChats(directory: string): Promise<void> {
    this.kept = await keptChatsIn(directory).catch((error: unknown) => {
      this.options.onEvent(`Your choices from before the reload cannot be read: ${reasonOf(error)}.`, true);
      return [];
    });
  }

  /** Opens the kept chat that a request continues, and those whose choices reach it. */
  private async resumeChatsFor(conversation: Conversation): Promise<void> {
    const all = this.kept ?? [];
    const continued = whichChat(all, conversation)?.chat;
    for (const kept of all.filter((each) => each === continued || choicesReach(each.end.conversation, conversation))) {
      const chat = this.opened(await logOf(kept), kept.end.conversation, kept);
      await chat.takeOver(kept.state.choices);
      this.forget(kept.file);
      this.chats = [chat, ...this.chats];
      if (kept.state.dropped) this.options.onEvent(droppedEdit, true);
    }
  }
}
