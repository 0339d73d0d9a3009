import { dismissedKeys, type Choice } from '../request/choices';
import type { Chat } from '../rounds/chat';
import { keepRedactions, secretFindingKey } from '../rounds/lasting-secrets';
import { newId, type Entry } from '../rounds/log/entries';
import { OpenChat } from '../rounds/open-chat';
import { replacedAnswer } from '../rounds/transcript';
import { reasonOf } from '../workspace/errors';
import { saysSomething, type HandReply } from './by-hand';
import { CallGate } from './calls/call-gate';
import { Compactor } from './compaction/compactor';
import { Composer } from './composer';
import { emptyDraft } from './draft';
import type { Environment } from './environment';
import { NextRequest } from './next-request';
import type { Live } from './prepare';
import { Runner } from './runner';
import { cancelOutdatedCount } from './side/provider-count';
import { SideRequests } from './side/side-requests';

/** The kinds of text that can hold a secret which the user has not approved, and then are in memory only. */
export const droppableTexts = ['message', 'edit', 'handReply', 'summary', 'toolResult'] as const;
export type DroppableText = (typeof droppableTexts)[number];

/** Our own chat while it is open. It joins up the parts that hold its verbs, and knows nothing of the screen. */
export class Session extends OpenChat<Environment> {
  /** The last fault of our own, such as a failed write. A provider's fault is part of its round. */
  fault: string | undefined;
  /** What held an unapproved secret, and so was lost, when the chat was last open. The user is told until the next run. */
  dropped: readonly DroppableText[] = [];
  readonly composer: Composer;
  readonly next: NextRequest;
  readonly runner: Runner;
  readonly side: SideRequests;
  readonly compactor: Compactor;
  readonly gate: CallGate;

  constructor(
    chat: Chat,
    environment: Environment,
    private readonly onChange: () => void,
    draft = emptyDraft(),
  ) {
    super(chat, environment);
    const { inspections } = this;
    const onFault = (error: unknown) => this.setFault(reasonOf(error));
    const onStart = () => {
      this.dropped = [];
      this.setFault(undefined);
    };
    const side = new SideRequests(onChange);
    const gate = new CallGate(onChange);
    const composer: Composer = new Composer(chat, draft, () => {
      if (!composer.isSetAside) next.changed();
      onChange();
    });
    const onBuilt = (live: Live) => {
      keepRedactions(environment, live.redacted, chat.transcript.choices.values());
      cancelOutdatedCount(side, live);
      onChange();
    };
    const next = new NextRequest({ chat, environment, inspections, composer, onChange, onBuilt, onFault });
    const choose = (choice: Choice) => this.choose(choice);
    const compactor = new Compactor({ chat, environment, inspections, next, side, choose }, onChange);
    this.runner = new Runner({
      chat,
      environment,
      gate,
      side,
      composer,
      next,
      compactor,
      onChange,
      onFault,
      onStart,
    });
    this.composer = composer;
    this.next = next;
    this.side = side;
    this.compactor = compactor;
    this.gate = gate;
    composer.setDraft(draft);
  }

  /** The draft's request while idle, and otherwise the one that is held or on its way. */
  get live(): Live | undefined {
    return this.next.live;
  }

  override choose(choice: Choice, prompt = this.live?.prompt): Promise<void> {
    return super.choose(choice, prompt);
  }

  /** Goes back to the answer that a Regenerate or an edit replaced, when that has come to nothing. */
  async restoreAnswer(): Promise<void> {
    const answer = replacedAnswer(this.chat.transcript);
    if (answer && this.runner.phase.kind === 'idle') await this.change({ type: 'return', id: newId(), to: answer.id });
  }

  /** Keeps the reply that the user is writing in the model's place. */
  writeReply(reply: HandReply): void {
    this.composer.handReply = saysSomething(reply) ? reply : undefined;
    this.onChange();
  }

  /** Shows what another window has added to this chat. */
  async catchUp(): Promise<void> {
    if (await this.chat.catchUp()) this.next.changed();
  }

  analyseAgain(): void {
    this.next.changed();
  }

  protected override change(entry: Entry): Promise<void> {
    return super.change(entry).catch((error: unknown) => this.setFault(reasonOf(error)));
  }

  protected override isApproved(secret: string): boolean {
    return dismissedKeys(this.chat.transcript.choices.values()).has(secretFindingKey(secret));
  }

  private setFault(fault: string | undefined): void {
    this.fault = fault;
    this.onChange();
  }
}
