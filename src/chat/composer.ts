import type { Chat } from '../rounds/chat';
import { newId } from '../rounds/log/entries';
import type { HandReply } from './by-hand';
import { emptyDraft, portable, takenBack, type Draft } from './draft';
import { messageKey } from './prompt/conversation';

/** What the user is writing, and what they have written that is in the chat but not approved yet. */
export class Composer {
  /** A reply that the user has begun to write in the model's place. It stays until it is given or discarded. */
  handReply: HandReply | undefined;
  /** Set while the chat runs, to the drafts that it has taken. They come back here on Stop. */
  private submitted: Draft[] | undefined;

  constructor(
    private readonly chat: Chat,
    private current: Draft,
    private readonly onChange: () => void,
  ) {}

  get draft(): Draft {
    return this.current;
  }

  /** While the chat runs, the draft is no part of its next request. */
  get isSetAside(): boolean {
    return this.submitted !== undefined;
  }

  /** The messages that a run has taken and that the log does not have yet, as last edited in the inspector. */
  get unapproved(): Draft[] {
    return (this.submitted ?? [])
      .filter(({ id }) => !this.chat.isWritten(id))
      .map((draft) => ({ ...draft, text: this.editedText(draft) }));
  }

  /** All that the user has written and that the log does not have. */
  get unsent(): Draft {
    return takenBack(this.unapproved, this.draft);
  }

  setDraft(draft: Draft): void {
    this.current = draft;
    if (!this.isSetAside) {
      if (draft.rewriting) this.chat.rewind(draft.rewriting.follows);
      else this.chat.dropPendingSteps();
    }
    this.onChange();
  }

  /** Takes an earlier question back to be written again. What followed it stays in the log. */
  rewrite(questionId: string): void {
    const question = this.chat.transcript.turns.find(({ id }) => id === questionId);
    if (this.isSetAside || question?.kind !== 'user') return;
    const { attachments, parent } = question;
    const rewriting = { follows: parent, setAside: this.displacedDraft() };
    this.setDraft({ id: newId(), text: this.editedText(question), attachments, rewriting });
  }

  beginRun(): void {
    this.submitted = [];
  }

  /** Empties the message box, or gives it back the draft that a rewrite displaced. */
  clear(): void {
    this.current = this.draft.rewriting?.setAside ?? emptyDraft();
  }

  markSubmitted(draft: Draft): void {
    this.submitted?.push(draft);
  }

  /** Takes back whatever the run did not send. */
  endRun(): void {
    // Under a new id, edits and switches made on the held message cannot act on what is typed next.
    const draft = { ...this.unsent, id: newId() };
    this.submitted = undefined;
    this.chat.dropPendingSteps();
    this.setDraft(draft);
  }

  private editedText({ id, text }: Pick<Draft, 'id' | 'text'>): string {
    const edits = [...this.chat.transcript.choices.values()].filter((choice) => choice.kind === 'edit');
    return edits.findLast(({ target }) => target === messageKey(id))?.text ?? text;
  }

  /** What a rewrite must keep of the message box. The text of another rewrite counts once the user has changed it. */
  private displacedDraft(): Draft {
    const { text, rewriting } = this.draft;
    const isUnchanged = this.chat.written.some((entry) => entry.type === 'message' && this.editedText(entry) === text);
    return rewriting && isUnchanged ? rewriting.setAside : portable(this.draft);
  }
}
