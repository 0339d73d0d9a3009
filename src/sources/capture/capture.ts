/** Decides what becomes of other agents' calls: forwarded at once and logged afterwards, or held. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Reply } from '../../formats/reply';
import type { Choice } from '../../request/choices';
import type { Chat } from '../../rounds/chat';
import { reasonOf } from '../../workspace/errors';
import { continuity, sidePath, type Conversation } from '../conversation';
import { CapturedChat, type Examined, type Surroundings } from './captured-chat';
import { replyIn, requestIn } from './decode';
import type { Call, Relayed } from './incoming';
import { Refusals } from './refusals';
import { Waiting, type Decision } from './waiting';

export const captureHolds = ['never', 'finding', 'every'] as const;
export type CaptureHold = (typeof captureHolds)[number];

export interface CaptureOptions {
  readonly environment: Surroundings;
  readonly hold: () => CaptureHold;
  readonly logFor: (conversation: Conversation) => Chat;
  readonly onChange: () => void;
  readonly onEvent: (message: string, isProblem: boolean) => void;
  readonly onRound?: (chat: CapturedChat, examined: Examined, reply: Reply) => void;
}

const mostOpenChats = 50;
const mostQueuedBytes = 256 * 1024 * 1024;
const refusal = 'You refused this request in Context Inspector. It was not sent.';

export class Capture {
  /** The one that was used last comes last. */
  chats: CapturedChat[] = [];
  waiting: Waiting[] = [];
  private readonly refusals = new Refusals();
  private queue: Promise<unknown> = Promise.resolve();
  private queuedBytes = 0;
  /** How many requests are yet to be read. */
  backlog = 0;

  constructor(private readonly options: CaptureOptions) {}

  /** Never throws, and resolves when the round is in the log. */
  async take(call: Call): Promise<void> {
    if (call.watched && sidePath.test(call.url)) {
      await call.forward();
      return this.options.onEvent(`POST ${call.url} passed through.`, false);
    }
    await (call.watched ? this.watch(call, call.forward()) : this.decide(call)).catch((error: unknown) => {
      const reason = error instanceof SyntaxError ? 'its body is not JSON' : reasonOf(error).replace(/\.$/, '');
      this.options.onEvent(`A request to ${call.url} was passed on, and is not in the log: ${reason}.`, true);
    });
  }

  async choose(waiting: Waiting, choice: Choice): Promise<void> {
    waiting.chat.choices.push(waiting.lasting(choice));
    await this.reexamine();
  }

  async undo({ chat }: Waiting): Promise<void> {
    chat.choices.pop();
    await this.reexamine();
  }

  async reexamine(): Promise<void> {
    await Promise.all(this.waiting.map((each) => each.rebuild(this.shared)));
    this.options.onChange();
  }

  forget(file: string): void {
    this.chats = this.chats.filter(({ chat }) => chat.file !== file);
  }

  get onlyWatches(): boolean {
    return !this.isTouched && this.options.hold() === 'never';
  }

  /** Whether the user has done anything that a request forwarded unread could undo. */
  get isTouched(): boolean {
    return this.refusals.any || this.chats.some(({ choices }) => choices.length);
  }

  private get shared(): Choice[] {
    return this.chats.flatMap(({ choicesForAll }) => choicesForAll);
  }

  /** Requests are read one at a time, in the order in which they came. */
  private inTurn<T>({ bytes }: Call, work: () => Promise<T>): Promise<T> {
    if (this.queuedBytes > mostQueuedBytes)
      return Promise.reject(new Error('requests come faster than they can be inspected'));
    const count = (by: number) =>
      ([this.backlog, this.queuedBytes] = [this.backlog + by, this.queuedBytes + by * bytes.length]);
    count(1);
    const done = this.queue.then(work).finally(() => count(-1));
    this.queue = done.catch(() => undefined);
    return done;
  }

  private async watch(call: Call, answer: Promise<Relayed | Reply>): Promise<void> {
    // Reading takes this thread's time, so a quick reply is passed on first.
    const passed = Promise.race([answer, sleep(250)]);
    const { chat, examined, round } = await this.inTurn(call, async () => {
      await passed;
      const { chat, request, conversation } = await this.recognised(call);
      const examined = await chat.examine(request, conversation);
      return { chat, examined, round: await chat.record(examined, call.credentials) };
    });
    await this.finish(call, chat, examined, round, answer);
  }

  private async decide(call: Call): Promise<void> {
    const read = await this.inTurn(call, async () => {
      const found = await this.recognised(call);
      return { ...found, examined: await found.chat.examine(found.request, found.conversation, this.shared) };
    }).catch((error: unknown) => {
      if (error instanceof SyntaxError || (!this.isTouched && !call.hold)) {
        void call.forward();
        throw error;
      }
      const message = `Context Inspector could not check this request, so it was not sent: ${reasonOf(error)}`;
      call.refuse(400, message);
      this.options.onEvent(message, true);
    });
    if (!read) return;
    const { chat, conversation, request, examined } = read;
    const { refusals, options } = this;
    const { name, refusal: status } = conversation.client;
    const [isRetry, hasRefusedText] = [refusals.isRetry(conversation), refusals.touches(conversation)];
    const waits = hasRefusedText || this.mustWait(call, chat, conversation, examined);
    const decision = isRetry
      ? 'refused'
      : waits
        ? await this.held(new Waiting(call, chat, conversation, request, examined, hasRefusedText))
        : examined;
    if (decision === 'refused') {
      if (!isRetry) refusals.add(conversation, chat.sent.marks);
      for (const other of this.waiting) if (refusals.isRetry(other.conversation)) other.refuse();
      call.refuse(status, refusal);
      return options.onEvent(`${isRetry ? 'A retry' : 'A request'} of ${name} was refused. Nothing was sent.`, true);
    }
    if (decision === 'stopped')
      return call.refuse(status, 'Capture was stopped while this request was held. It was not sent.');
    if (decision === 'left' || call.left.aborted)
      return options.onEvent(`${name} stopped waiting, so its request was not sent.`, true);
    if (hasRefusedText) refusals.lift(conversation);
    chat.sent = {
      findings: new Set(decision.inspection.findings.map(({ key }) => key)),
      marks: conversation.marks,
      lapsed: decision.lapsed,
    };
    const round = chat.record(decision, call.credentials);
    await round.catch(() => undefined);
    const answer = call.forward(decision.changed ? decision.request : undefined);
    await this.finish(call, chat, decision, await round, answer);
  }

  private mustWait(
    { hold: own }: Call,
    { sent }: CapturedChat,
    { answersCalls }: Conversation,
    { inspection: { findings }, lapsed }: Examined,
  ): boolean {
    const hold = own ?? this.options.hold();
    // A text that the client has changed would go without the user's edit.
    if (lapsed > sent.lapsed || hold === 'every') return true;
    if (own && (findings.some(({ severity }) => severity === 'error') || (own !== 'never' && !answersCalls)))
      return true;
    return hold === 'finding' && findings.some(({ key, severity }) => severity !== 'hint' && !sent.findings.has(key));
  }

  private async held(waiting: Waiting): Promise<Decision> {
    waiting.call.keepWaiting?.(waiting.conversation);
    this.waiting.push(waiting);
    this.options.onChange();
    const decision = await waiting.decision;
    this.waiting = this.waiting.filter((each) => each !== waiting);
    this.options.onChange();
    return decision;
  }

  private async finish(
    call: Call,
    chat: CapturedChat,
    examined: Examined,
    round: string,
    answer: Promise<Relayed | Reply>,
  ): Promise<void> {
    chat.open.add(round);
    this.options.onChange();
    try {
      const reply = await chat.recordReply(round, await replyIn(call.format, await answer), call.credentials);
      chat.answered = reply.stop !== 'failed';
      this.options.onRound?.(chat, examined, reply);
    } finally {
      chat.open.delete(round);
      this.options.onChange();
    }
  }

  private async recognised(call: Call) {
    const { environment, logFor } = this.options;
    const request = await requestIn(call);
    const conversation = await environment.analyst.recognise(request);
    const scores = this.chats.map(({ last, answered }) => continuity(last, conversation, answered));
    const best = Math.max(0, ...scores);
    const chat =
      (best && this.chats[scores.lastIndexOf(best)]) ||
      new CapturedChat(logFor(conversation), environment, conversation);
    if (!chat.title) await chat.name(call.credentials);
    [chat.last, chat.answered, chat.usedAt] = [conversation, false, Date.now()];
    const others = this.chats.filter((each) => each !== chat);
    const inUse = (each: CapturedChat) =>
      each.choices.length || each.open.size || this.waiting.some((one) => one.chat === each);
    this.chats = [...others.filter((each, index) => others.length - index < mostOpenChats || inUse(each)), chat];
    return { chat, request, conversation };
  }
}
