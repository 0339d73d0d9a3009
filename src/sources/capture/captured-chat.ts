import type { Reply } from '../../formats/reply';
import type { Finding } from '../../inspection/inspection';
import { windowOf } from '../../models/catalogue';
import type { Choice } from '../../request/choices';
import { edit } from '../../request/edit';
import { plainText, type Part } from '../../request/part';
import { maskedMark, redactedText } from '../../request/redact';
import type { Request } from '../../request/request';
import { modelAt } from '../../request/seal';
import type { Chat } from '../../rounds/chat';
import { newId } from '../../rounds/log/entries';
import type { Round } from '../../rounds/transcript';
import { secretsInData, withoutSecretsIn } from '../../rounds/withhold';
import type { SourceEnvironment } from '../analyst';
import { gistOf, titleFor, type Conversation } from '../conversation';
import { RecordedChat, type ChosenRequest } from '../recorded-chat';
import type { ChatEnd } from '../which-chat';

/** One conversation of another program, while it goes on. The user's choices are applied to each of its later requests. */
export class CapturedChat extends RecordedChat {
  /** The rounds whose replies are on their way. */
  readonly replying = new Set<string>();
  end: ChatEnd;
  usedAt = Date.now();
  /** Of the request that was sent last. */
  sent: { findings: readonly Finding[]; marks: readonly string[] } = { findings: [], marks: [] };
  private ownTitle = '';
  private readonly replyIds = new Set<string>();
  /** Its latest request as it came, from which the next one takes its keys. */
  private latest: Request | undefined;
  /** Each text that a choice has changed, by the mark of the original. */
  private readonly chosenTexts = new Map<string, Part>();
  /** The keys of those that the next request is expected to have. */
  private expectedKeys = new Set<string>();

  constructor(chat: Chat, environment: SourceEnvironment, first: Conversation, onChange: () => Promise<void>) {
    super(chat, environment, onChange);
    this.end = { conversation: first, state: 'waiting', replyIds: this.replyIds };
  }

  /** The command line writes several chats to one log, so the log's title may be another's. */
  override get title(): string {
    return this.ownTitle;
  }

  /** Makes a request the chat's latest, and gives it with its labels. */
  async receive(request: Request, conversation: Conversation, credentials: readonly string[]): Promise<Request> {
    if (!this.ownTitle) await this.takeTitleFrom(conversation, credentials);
    this.latest = { ...request, labels: await this.environment.analyst.labelsOf(request, this.latest) };
    this.end = { conversation, state: 'waiting', replyIds: this.replyIds };
    this.usedAt = Date.now();
    this.copiedRound = undefined;
    return this.latest;
  }

  /** Takes note of what became of a request. With no reply, it was not sent. */
  settle(conversation: Conversation, reply?: Reply): void {
    if (reply?.id) this.replyIds.add(reply.id);
    if (this.end.conversation !== conversation) return;
    const isAnswered = reply !== undefined && reply.stop !== 'failed';
    this.end = {
      ...this.end,
      state: isAnswered ? 'answered' : 'unanswered',
      replyGist: reply && gistOf(reply.outputs),
    };
  }

  /** With `chats`, all that are captured, the user's choices are applied. Without, the request is taken as it came. */
  async examine(
    original: Request,
    conversation: Conversation,
    chats?: readonly CapturedChat[],
  ): Promise<ChosenRequest> {
    const listed = modelAt({ model: conversation.model, url: original.url }, this.environment.preferences().models);
    const model = { ...listed, maxOutputTokens: conversation.maxOutputTokens };
    const choices = chats && [...(await this.choicesOfOthers(original, chats)), ...this.choices];
    return this.chosen(original, choices, model, windowOf(model));
  }

  override async editedCopy(round: Round): Promise<ChosenRequest> {
    const copy = await super.editedCopy(round);
    this.rememberChosenTexts(copy);
    return copy;
  }

  /** How many texts that the user edited or left out the program has changed or dropped since they were last seen. */
  changedUnderChoice({ marks }: ChosenRequest, { afterReply }: Conversation): number {
    const stillChosen = new Set(this.textChanges().map(({ part }) => part.key));
    return [...this.expectedKeys].filter((key) => {
      const mark = marks.get(key);
      // Where the server holds the earlier turns, they are not expected again.
      const isChanged = mark === undefined ? afterReply === undefined : !this.chosenTexts.has(mark);
      return isChanged && stillChosen.has(key);
    }).length;
  }

  rememberChosenTexts({ prompt, marks }: ChosenRequest): void {
    this.expectedKeys = new Set();
    for (const part of prompt) {
      const mark = marks.get(part.key);
      if (mark === undefined || !(part.leftOut ?? part.edited)) continue;
      const { key, layer, label, author } = part;
      this.chosenTexts.set(mark, { key, layer, label, author, content: { kind: 'user', text: '' } });
      this.expectedKeys.add(key);
    }
  }

  /** Gives the round's id. */
  async record(sent: ChosenRequest, { client }: Conversation, credentials: readonly string[]): Promise<string> {
    for (const entry of this.chat.heldEntries)
      this.chat.storeAs(withoutSecretsIn(entry, await secretsInData(this.environment, entry)));
    const { request, masked } = await this.storable(sent, credentials);
    const captured = { client: client.name, masked, changed: sent.changed || undefined, keyed: true };
    return this.chat.recordRequest(request, { model: sent.inspection.model, window: sent.window, captured });
  }

  async recordReply(round: string, reply: Reply, credentials: readonly string[]): Promise<Reply> {
    const secrets = [...credentials, ...(await secretsInData(this.environment, reply))];
    const entry = withoutSecretsIn({ type: 'reply', id: newId(), round, reply } as const, secrets);
    await this.chat.record(entry);
    return entry.reply;
  }

  private async takeTitleFrom(conversation: Conversation, credentials: readonly string[]): Promise<void> {
    const secrets = [...credentials, ...(await secretsInData(this.environment, conversation.question))];
    this.ownTitle = titleFor({ ...conversation, question: redactedText(conversation.question, secrets, maskedMark) });
    if (!this.chat.saved && !this.chat.heldEntries.length)
      this.chat.hold({ type: 'title', id: newId(), title: this.ownTitle });
  }

  /** What the choices in force make of each text that they have changed. */
  private textChanges(): { mark: string; part: Part }[] {
    const parts = edit([...this.chosenTexts.values()], this.choices);
    return [...this.chosenTexts.keys()].flatMap((mark, index) => {
      const part = parts[index];
      return part && (part.leftOut ?? part.edited) ? { mark, part } : [];
    });
  }

  /** A text that is redacted, edited or left out in one chat must not leave in a sub-agent's request, or one for a summary. */
  private async choicesOfOthers(original: Request, chats: readonly CapturedChat[]): Promise<Choice[]> {
    const others = chats.filter((other) => other !== this);
    const redactions = others.flatMap(({ choices }) => choices.filter(({ kind }) => kind === 'redact'));
    const changes = new Map(others.flatMap((other) => other.textChanges()).map(({ mark, part }) => [mark, part]));
    if (!changes.size) return redactions;
    const { marks } = await this.environment.analyst.withChoices(original, [], []);
    const onTexts = [...marks].flatMap(([target, mark]): Choice | [] => {
      const part = changes.get(mark);
      if (!part) return [];
      return part.leftOut
        ? { kind: 'switch', target, on: false }
        : { kind: 'edit', target, text: plainText(part.content) };
    });
    return [...redactions, ...onTexts];
  }
}
