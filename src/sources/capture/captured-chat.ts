import type { Reply } from '../../formats/reply';
import type { Finding } from '../../inspection/inspection';
import { windowOf } from '../../models/catalogue';
import type { Choice } from '../../request/choices';
import { edit } from '../../request/edit';
import type { Labelling } from '../../request/labels';
import { isSwitchedOff, plainText, type Part, type Prompt } from '../../request/part';
import { maskedMark, redactedText, stringsIn } from '../../request/redact';
import type { Request } from '../../request/request';
import { modelAt } from '../../request/seal';
import type { Chat } from '../../rounds/chat';
import { newId } from '../../rounds/log/entries';
import type { Round } from '../../rounds/transcript';
import { withoutSecretsIn } from '../../rounds/withhold';
import type { SourceEnvironment } from '../analyst';
import { titleFor, type Conversation } from '../conversation';
import { RecordedChat, type ChosenRequest } from '../recorded-chat';
import { endAfter, type ChatEnd } from '../which-chat';

/** Another program's request as it came, with its labels. */
export interface LabelledRequest extends Pick<Labelling, 'marks'> {
  readonly original: Request;
  readonly conversation: Conversation;
}

type Marks = Labelling['marks'];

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
  /** All that its requests have carried in their headers. */
  private readonly credentials = new Set<string>();
  /** Its latest request as it came, from which the next one takes its keys. */
  private latest: LabelledRequest | undefined;
  /** The last round, with its request as it came. The log has that with the user's changes, and masked. */
  private lastRound: { readonly id: string; readonly original: Request } | undefined;
  /** The mark that each key's text had when it was last seen. */
  private readonly lastMarks = new Map<string, string>();
  /** The marks of the request that the next is expected to resemble, by their keys. */
  private expectedMarks = new Map<string, string>();
  /** The marks of the texts that choices were made on, as they were then and have been since, each with its key. */
  private readonly chosenMarks = new Map<string, string>();
  /** Those of `chosenMarks` that were sent all the same, in a second copy. Such a choice means its own copy alone. */
  private readonly marksSentAnyway = new Set<string>();

  constructor(chat: Chat, environment: SourceEnvironment, first: Conversation, onChange: () => Promise<void>) {
    super(chat, environment, onChange);
    this.end = { conversation: first, state: 'waiting', lastReplies: [], replyIds: this.replyIds };
  }

  /** The command line writes several chats to one log, so the log's title may be another's. */
  override get title(): string {
    return this.ownTitle;
  }

  /** Makes a request the chat's latest, and gives it its labels. */
  async receive(
    request: Request,
    conversation: Conversation,
    credentials: readonly string[],
  ): Promise<LabelledRequest> {
    for (const credential of credentials) this.credentials.add(credential);
    if (!this.ownTitle) await this.takeTitleFrom(conversation);
    const { labels, marks } = await this.environment.analyst.labelling(request, this.latest?.original);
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

  /** The request with the user's choices in this chat, and those that follow a text from any of `chats`. */
  withChoices(request: LabelledRequest, chats: readonly CapturedChat[]): Promise<ChosenRequest> {
    const fromOthers = chats.flatMap((other) => (other === this ? [] : other.choicesForOthers(request.marks)));
    return this.analysed(request, [...fromOthers, ...this.choicesOnReturnedTexts(request.marks), ...this.choices]);
  }

  /** For a request that is upstream already, on which no choice can act. */
  asItCame(request: LabelledRequest): Promise<ChosenRequest> {
    return this.analysed(request, undefined);
  }

  /** How many texts that the user edited or left out the program has changed or replaced since its last request. */
  changedUnderChoice({ marks, conversation, prompt }: LabelledRequest & ChosenRequest): number {
    const stillOff = new Set(prompt.filter(isSwitchedOff).map(({ key }) => key));
    const changed = this.changedTextsByMark();
    return [...this.expectedMarks].filter(([key, expected]) => {
      const chosen = changed.get(expected);
      if (!chosen || stillOff.has(key)) return false;
      if (chosen.key !== key && this.marksSentAnyway.has(expected)) return false;
      if (marks.has(key)) return marks.get(key) !== expected;
      // Where the server holds the earlier turns, they are not expected again.
      return (
        conversation.afterReply === undefined && mayBeReplaced(key, [...this.expectedMarks.keys()], [...marks.keys()])
      );
    }).length;
  }

  /** Takes note of a request that goes, and writes it to the log. Gives the round's id. */
  async record(sent: LabelledRequest & ChosenRequest): Promise<string> {
    const { original, marks, conversation, prompt, inspection, window, changed } = sent;
    this.sent = { findings: inspection.findings, marks: conversation.marks };
    this.expectedMarks = new Map(marks);
    this.noteMarks(prompt, marks);
    for (const entry of this.chat.pendingEntries)
      this.chat.storeAs(withoutSecretsIn(entry, await this.secretsIn(entry)));
    const { request, masked } = await this.storable(sent, [...this.credentials]);
    const captured = { client: conversation.client.name, masked, changed: changed || undefined, keyed: true };
    const id = await this.chat.recordRequest(request, { model: inspection.model, window, captured });
    this.lastRound = { id, original };
    return id;
  }

  async recordReply(round: string, reply: Reply): Promise<Reply> {
    const entry = withoutSecretsIn({ type: 'reply', id: newId(), round, reply } as const, await this.secretsIn(reply));
    await this.chat.record(entry);
    return entry.reply;
  }

  protected override originalOf(round: Round): Request {
    return this.lastRound?.id === round.id ? this.lastRound.original : super.originalOf(round);
  }

  /** The part on the screen may be a masked copy, so its mark is taken from the request as it came. */
  protected override noteChosen(part: Part): void {
    super.noteChosen(part);
    const mark = this.lastMarks.get(part.key);
    if (mark === undefined) return;
    this.chosenMarks.set(mark, part.key);
    this.marksSentAnyway.delete(mark);
    if (this.latest?.marks.has(part.key)) this.expectedMarks.set(part.key, mark);
  }

  protected override async secretsIn(data: unknown): Promise<string[]> {
    const texts = stringsIn(data);
    const credentials = [...this.credentials].filter((credential) => texts.some((text) => text.includes(credential)));
    return [...credentials, ...(await super.secretsIn(data))];
  }

  private analysed({ original, conversation }: LabelledRequest, choices: Choice[] | undefined): Promise<ChosenRequest> {
    const listed = modelAt({ model: conversation.model, url: original.url }, this.environment.preferences().models);
    const model = { ...listed, maxOutputTokens: conversation.maxOutputTokens };
    return this.chosen(original, choices, model, windowOf(model));
  }

  private noteMarks(sent: Prompt, marks: Marks): void {
    const unchanged: string[] = [];
    for (const { key, leftOut, edited } of sent) {
      const mark = marks.get(key);
      if (mark === undefined) continue;
      if (!leftOut && !edited) unchanged.push(mark);
      else if (this.chosenOn.has(key)) this.chosenMarks.set(mark, key);
    }
    const changed = this.changedTextsByMark();
    for (const mark of unchanged) if (changed.has(mark)) this.marksSentAnyway.add(mark);
  }

  private async takeTitleFrom(conversation: Conversation): Promise<void> {
    const secrets = await this.secretsIn(conversation.question);
    this.ownTitle = titleFor({ ...conversation, question: redactedText(conversation.question, secrets, maskedMark) });
    if (!this.chat.saved && !this.chat.pendingEntries.length)
      this.chat.addPending({ type: 'title', id: newId(), title: this.ownTitle });
  }

  /** The texts that the choices in force edit or leave out, as they make them, by the marks of their originals. */
  private changedTextsByMark(): Map<string, Part> {
    const unchanged = Array.from(this.chosenOn.values(), (part) => ({ ...part, leftOut: undefined }));
    const changed = edit(unchanged, this.choices).filter(({ leftOut, edited }) => leftOut ?? edited);
    const byKey = new Map(changed.map((part) => [part.key, part]));
    const byMark = new Map<string, Part>();
    for (const [mark, key] of this.chosenMarks) {
      const part = byKey.get(key);
      if (part) byMark.set(mark, part);
    }
    return byMark;
  }

  /**
   * A text that is redacted, edited or left out here must not leave in a sub-agent's request, or one for a summary. This
   * gives those choices for another chat's request, which has these marks.
   */
  private choicesForOthers(marks: Marks): Choice[] {
    return [...this.choices.filter(({ kind }) => kind === 'redact'), ...this.choicesOnTexts(marks)];
  }

  /** A text that has gone may return under a new key, as a file does that is read again after a compaction. */
  private choicesOnReturnedTexts(marks: Marks): Choice[] {
    const hasReturned = (mark: string) => {
      const chosenKey = this.chosenMarks.get(mark);
      return chosenKey !== undefined && marks.get(chosenKey) !== mark && !this.marksSentAnyway.has(mark);
    };
    return this.choicesOnTexts([...marks].filter(([, mark]) => hasReturned(mark)));
  }

  /** For each of these texts, the choice that does to it what was done to the same text in this chat. */
  private choicesOnTexts(texts: Iterable<readonly [key: string, mark: string]>): Choice[] {
    const changed = this.changedTextsByMark();
    if (!changed.size) return [];
    return [...texts].flatMap(([target, mark]): Choice | [] => {
      const part = changed.get(mark);
      if (!part) return [];
      return part.leftOut
        ? { kind: 'switch', target, on: false }
        : { kind: 'edit', target, text: plainText(part.content) };
    });
  }
}

/**
 * Whether a new text may stand for one that has gone, as a summary would. A program that only forgets its oldest
 * messages has nothing new before those that it keeps.
 */
function mayBeReplaced(gone: string, keysBefore: readonly string[], keysNow: readonly string[]): boolean {
  const had = new Set(keysBefore);
  const has = new Set(keysNow);
  const keptAfterIt = keysBefore.slice(keysBefore.indexOf(gone)).findLast((key) => has.has(key));
  const candidates = keptAfterIt === undefined ? keysNow : keysNow.slice(0, keysNow.indexOf(keptAfterIt));
  return candidates.some((key) => !had.has(key));
}
