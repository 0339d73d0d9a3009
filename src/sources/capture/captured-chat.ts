import type { Reply } from '../../formats/reply';
import type { Finding } from '../../inspection/inspection';
import { windowOf } from '../../models/catalogue';
import type { Choice } from '../../request/choices';
import type { Labelling } from '../../request/labels';
import type { Part } from '../../request/part';
import { maskedMark, redactedText, stringsIn } from '../../request/redact';
import type { Request } from '../../request/request';
import { modelAt } from '../../request/seal';
import type { Chat } from '../../rounds/chat';
import { newId } from '../../rounds/log/entries';
import { SideFile } from '../../rounds/log/side-file';
import type { Round } from '../../rounds/transcript';
import { withoutSecretsIn } from '../../rounds/withhold';
import type { SourceEnvironment } from '../analyst';
import { titleFor, traitsSchema, type Conversation } from '../conversation';
import { RecordedChat, type ChosenRequest } from '../recorded-chat';
import { choicesReach, endAfter, type ChatEnd } from '../which-chat';
import { ChosenTexts } from './chosen-texts';
import type { Incoming } from './incoming';
import { keptStateSchema, type KeptChat, type KeptState } from './kept-chats';
import { Refusals } from './refusals';

/** Another program's request as it came, with its labels. */
export interface LabelledRequest extends Pick<Labelling, 'marks'> {
  readonly original: Request;
  readonly conversation: Conversation;
}

/** One conversation of another program, while it goes on. The user's choices are applied to each of its later requests. */
export class CapturedChat extends RecordedChat {
  /** The rounds whose replies are on their way. */
  readonly replying = new Set<string>();
  readonly refusals: Refusals;
  end: ChatEnd;
  usedAt = Date.now();
  /** For a sub-agent's chat or a side request, the id of the log of the chat that it works for. */
  parent: string | undefined;
  /** What its latest request said of when to hold, in place of the setting for captured requests. */
  heldAs: Pick<Incoming, 'hold' | 'holdsEvery'> = {};
  /** Of the request that was sent last. */
  sent: { findings: readonly Finding[]; marks: readonly string[] };
  private ownTitle = '';
  private readonly replyIds: Set<string>;
  /** All that its requests have carried in their headers. */
  private readonly credentials = new Set<string>();
  /** Its latest request as it came. */
  private latest: LabelledRequest | undefined;
  /** The last round, with its request as it came. The log has that with the user's changes, and masked. */
  private lastRound: { readonly id: string; readonly original: Request } | undefined;
  /** The mark that each key's text had when it was last seen. */
  private readonly lastMarks = new Map<string, string>();
  private readonly texts: ChosenTexts;
  private readonly sideFile: SideFile<KeptState>;

  /** `kept` is given for a chat that goes on from before a reload. */
  constructor(
    chat: Chat,
    environment: SourceEnvironment,
    first: ChatEnd['conversation'],
    onChange: () => Promise<void>,
    private readonly kept?: KeptChat,
  ) {
    super(chat, environment, onChange);
    this.replyIds = new Set(kept?.end.replyIds);
    this.end = { conversation: first, state: 'waiting', lastReplies: [], ...kept?.end, replyIds: this.replyIds };
    this.sent = { findings: [], marks: kept?.state.sentMarks ?? [] };
    this.refusals = new Refusals(kept?.state.refusedMarks);
    this.texts = new ChosenTexts(() => this.choices, kept?.state.texts);
    this.sideFile = kept?.sideFile ?? new SideFile(chat.file, keptStateSchema);
    if (kept && chat.saved) this.ownTitle = chat.title;
  }

  /** The command line writes several chats to one log, so the log's title may be another's. */
  override get title(): string {
    return this.ownTitle;
  }

  /** The length of its latest request's body. */
  get latestLength(): number {
    return this.latest?.original.body.length ?? 0;
  }

  /** Makes a request the chat's latest, and gives it its labels. */
  async receive(
    request: Request,
    conversation: Conversation,
    credentials: readonly string[],
  ): Promise<LabelledRequest> {
    for (const credential of credentials) this.credentials.add(credential);
    this.ownTitle ||= await this.titleOf(conversation);
    const { labels, marks } = await this.labelling(request);
    for (const [key, mark] of marks) this.lastMarks.set(key, mark);
    this.latest = { original: { ...request, labels }, marks, conversation };
    this.end = { ...this.end, conversation, state: 'waiting' };
    this.usedAt = Date.now();
    this.copiedRound = undefined;
    return this.latest;
  }

  /** Takes note of what became of a request. With no reply, it was not sent. */
  settle(conversation: Conversation, reply?: Reply): void {
    if (reply?.id) this.replyIds.add(reply.id);
    if (this.end.conversation !== conversation) return;
    this.end = endAfter(this.end, reply);
  }

  /**
   * The request with the user's choices in this chat, and every redaction. A text that is edited or left out must not
   * leave through a sub-agent or a request for a summary, so such choices also come from the chats related to this one.
   */
  withChoices(request: LabelledRequest, chats: readonly CapturedChat[]): Promise<ChosenRequest> {
    const { marks, conversation } = request;
    const others = chats.filter((other) => other !== this);
    const related = others.filter(({ end }) => choicesReach(end.conversation, conversation));
    return this.analysed(request, [
      ...others.flatMap(({ choices }) => choices.filter(({ kind }) => kind === 'redact')),
      ...related.flatMap(({ texts }) => texts.choicesOn(marks)),
      ...this.texts.choicesOnReturned(marks),
      ...this.choices,
    ]);
  }

  /** For a request that is upstream already, on which no choice can act. */
  asItCame(request: LabelledRequest): Promise<ChosenRequest> {
    return this.analysed(request, undefined);
  }

  /** How many texts that the user edited or left out the program has changed or replaced since its last request. */
  changedUnderChoice({ marks, conversation, prompt }: LabelledRequest & ChosenRequest): number {
    // Where the server holds the earlier turns, they are not expected again.
    return this.texts.countChanged(prompt, marks, conversation.afterReply === undefined);
  }

  /** Writes what must outlast a reload. Call it after each choice, and when a request has ended. */
  keep(): Promise<void> {
    return this.sideFile.write(async () => {
      if (!this.choices.length && !this.refusals.marks.size) return undefined;
      const { conversation, state, lastReplies } = this.end;
      return {
        conversation: traitsSchema.parse(conversation),
        isAnswered: state === 'answered',
        lastReplies,
        replyIds: [...this.replyIds],
        sentMarks: this.sent.marks,
        refusedMarks: [...this.refusals.marks],
        texts: this.texts.stored,
        ...(await this.storableChoices()),
      };
    });
  }

  /** Takes note of a request that goes, and writes it to the log. Gives the round's id. */
  async record(sent: LabelledRequest & ChosenRequest): Promise<string> {
    const { original, marks, conversation, prompt, inspection, window, changed } = sent;
    this.sent = { findings: inspection.findings, marks: conversation.marks };
    this.texts.noteSent(prompt, marks);
    this.refusals.lift(conversation);
    if (!this.chat.saved) await this.addTitle(sent);
    for (const entry of this.chat.pendingEntries)
      this.chat.storeAs(withoutSecretsIn(entry, await this.secretsIn(entry)));
    const { request, masked } = await this.storableRequest(sent, [...this.credentials]);
    const captured = {
      client: conversation.client.name,
      parent: this.parent,
      masked,
      changed: changed || undefined,
      keyed: true,
    };
    const id = await this.chat.recordRequest(request, { model: inspection.model, window, captured });
    this.lastRound = { id, original };
    return id;
  }

  async recordReply(round: string, reply: Reply): Promise<Reply> {
    const entry = withoutSecretsIn({ type: 'reply', id: newId(), round, reply } as const, await this.secretsIn(reply));
    await this.chat.record(entry);
    return entry.reply;
  }

  protected override findClientName(): Promise<string> {
    return Promise.resolve(this.end.conversation.client.name);
  }

  protected override async originalOf(round: Round): Promise<Request> {
    return this.lastRound?.id === round.id ? this.lastRound.original : super.originalOf(round);
  }

  /** The part on the screen may be a masked copy, so its mark is taken from the request as it came. */
  protected override noteChosen(part: Part): void {
    super.noteChosen(part);
    const mark = this.lastMarks.get(part.key);
    if (mark !== undefined) this.texts.noteChosen(part, mark, this.latest?.marks);
  }

  protected override async secretsIn(data: unknown): Promise<string[]> {
    const texts = stringsIn(data);
    const credentials = [...this.credentials].filter((credential) => texts.some((text) => text.includes(credential)));
    return [...credentials, ...(await super.secretsIn(data))];
  }

  private analysed({ original, conversation }: LabelledRequest, choices: Choice[] | undefined): Promise<ChosenRequest> {
    const listed = modelAt({ model: conversation.model, url: original.url }, this.environment.preferences().models);
    const { maxOutputTokens, window = listed.window } = conversation;
    const model = { ...listed, maxOutputTokens, window };
    return this.chosen(original, choices, model, windowOf(model));
  }

  /** After a reload, the request before is known only by the log's copy of it, and by the marks that were kept. */
  private labelling(request: Request): Promise<Labelling> {
    const { chat, environment, latest, kept } = this;
    if (latest || !kept) return environment.analyst.labelling(request, latest?.original);
    const last = chat.transcript.allRounds.at(-1);
    const logged = last && !chat.damagedLines.length ? chat.requestOf(last.request) : undefined;
    return environment.analyst.labelling(request, logged, new Map(kept.state.texts.expectedMarks));
  }

  private async titleOf(conversation: Conversation): Promise<string> {
    const secrets = await this.secretsIn(conversation.question);
    return titleFor({ ...conversation, question: redactedText(conversation.question, secrets, maskedMark) });
  }

  /** The log's title quotes the first question as it is sent, and so nothing that the user has taken out. */
  private async addTitle({ conversation, request, changed }: LabelledRequest & ChosenRequest): Promise<void> {
    const { question } = changed ? await this.environment.analyst.conversationOf(request) : conversation;
    this.ownTitle = await this.titleOf({ ...conversation, question });
    if (!this.chat.pendingEntries.some(({ type }) => type === 'title'))
      this.chat.addPending({ type: 'title', id: newId(), title: this.ownTitle });
  }
}
