import type { Chat } from '../rounds/chat';
import { newId } from '../rounds/log/entries';
import { emptyDraft, merged, type Draft } from './draft';
import { messageKey } from './prompt/conversation';

/** What the user is writing, and what they have written that is in the chat but not approved yet. */
export class Composer {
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

  /** All that the user has written and that the log does not have, as last edited in the inspector. */
  get unsent(): Draft {
    const edits = [...this.chat.transcript.choices.values()].filter((choice) => choice.kind === 'edit');
    const [first, ...others] = (this.submitted ?? [])
      .filter(({ id }) => !this.chat.isWritten(id))
      .map((draft) => ({
        ...draft,
        text: edits.findLast(({ target }) => target === messageKey(draft.id))?.text ?? draft.text,
      }));
    if (!first) return this.draft;
    return first.rewriting
      ? { ...merged(first, ...others), rewriting: { ...first.rewriting, setAside: this.draft } }
      : merged(first, ...others, this.draft);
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
    const { text, attachments, parent } = question;
    const setAside = this.draft.rewriting?.setAside ?? this.draft;
    this.setDraft({ id: newId(), text, attachments, rewriting: { follows: parent, setAside } });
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
}
