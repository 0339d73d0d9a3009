import { boundToParts, textsOf, type Choice } from '../request/choices';
import type { Prompt } from '../request/part';
import type { Chat } from './chat';
import type { ChatEnvironment } from './environment';
import { newId, type Entry } from './log/entries';
import { checksFor, RoundInspections } from './round-inspections';
import { holdsSecret, secretsInData } from './withhold';

export const choiceEntry = (choice: Choice, prompt: Prompt = []): Entry => ({
  type: 'choice',
  id: newId(),
  choice: boundToParts(choice, prompt),
});

/** A chat that is in use, whatever its source: its rounds, their analyses, and what the user can do to any chat. */
export abstract class OpenChat<Environment extends ChatEnvironment = ChatEnvironment> {
  readonly inspections: RoundInspections;

  constructor(
    readonly chat: Chat,
    readonly environment: Environment,
    checks = () => checksFor(environment),
  ) {
    this.inspections = new RoundInspections(chat, environment.analyst, checks);
  }

  /** Brings the request that is not sent yet up to date, after a new entry or a change to the workspace's checks. */
  abstract analyseAgain(): Promise<void> | void;

  /** `prompt` has the parts that the user had in view, which are what the switch of a whole layer means. */
  choose(choice: Choice, prompt?: Prompt): Promise<void> {
    return this.change(choiceEntry(choice, prompt));
  }

  /** Withdraws a choice by the id of its entry, or else the last one. */
  async undo(choice = [...this.chat.transcript.choices.keys()].at(-1)): Promise<void> {
    if (choice) await this.change({ type: 'undo', id: newId(), choice });
  }

  annotate(round: string, text: string): Promise<void> {
    return this.change({ type: 'annotation', id: newId(), round, text });
  }

  /** The choices in force that the log does not have, fit to be stored: an edit with a secret switches its part off. */
  async unsavedChoices(): Promise<Choice[]> {
    const pending = [...this.chat.transcript.choices].filter(([id]) => this.chat.isPending(id));
    const stored = pending.map(async ([, choice]): Promise<Choice[]> => {
      if (!(await holdsSecret(this.environment, textsOf(choice)))) return [choice];
      return choice.kind === 'edit' ? [{ kind: 'switch', target: choice.target, on: false }] : [];
    });
    return (await Promise.all(stored)).flat();
  }

  /** The entry counts at once, and is written unless it is an edit that holds a secret or must follow one that does. */
  protected async change(entry: Entry): Promise<void> {
    this.chat.addPending(entry);
    await Promise.all([this.analyseAgain(), this.writeIfSafe(entry)]);
  }

  protected secretsIn(data: unknown): Promise<string[]> {
    return secretsInData(this.environment, data);
  }

  private async writeIfSafe(entry: Entry): Promise<void> {
    if (hasText(entry)) {
      if ((await this.secretsIn(textsIn(entry))).length) return;
      if (this.chat.pendingEntries.find(hasText)?.id !== entry.id) return;
    }
    await this.chat.writePending(entry.id);
  }
}

const textsIn = (entry: Entry) => (entry.type === 'choice' ? textsOf(entry.choice) : []);
const hasText = (entry: Entry) => textsIn(entry).length > 0;
