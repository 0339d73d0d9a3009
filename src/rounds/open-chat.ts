import * as z from 'zod';
import type { Checks } from '../inspection/findings/rule';
import { boundToParts, choiceSchema, chosenForRedaction, textsOf, type Choice } from '../request/choices';
import type { Prompt } from '../request/part';
import { redacted, stringsIn } from '../request/redact';
import type { Chat } from './chat';
import type { ChatEnvironment } from './environment';
import { lastingChoices, withdraw } from './lasting-secrets';
import { newId, type Entry } from './log/entries';
import { checksFor, RoundInspections } from './round-inspections';
import { secretsInData } from './withhold';

export const choiceEntry = (choice: Choice, prompt: Prompt = []): Entry => ({
  type: 'choice',
  id: newId(),
  choice: boundToParts(choice, prompt),
});

/** A choice with the id of its entry, by which it is known if it has reached the log after all. */
export const pendingChoiceSchema = z.object({ id: z.string(), choice: choiceSchema });
export type PendingChoice = z.infer<typeof pendingChoiceSchema>;

/** A chat that is in use, whatever its source: its rounds, their analyses, and what the user can do to any chat. */
export abstract class OpenChat<Environment extends ChatEnvironment = ChatEnvironment> {
  readonly inspections: RoundInspections;

  constructor(
    readonly chat: Chat,
    readonly environment: Environment,
    checks = async (): Promise<Checks> => ({ ...(await checksFor(environment)), isOurs: true }),
  ) {
    this.inspections = new RoundInspections(chat, environment, checks);
  }

  /** Brings the request that is not sent yet up to date, after a new entry or a change to the workspace's checks. */
  abstract analyseAgain(): Promise<void> | void;

  /** `prompt` has the parts that the user had in view, which are what the switch of a whole layer means. */
  choose(choice: Choice, prompt?: Prompt): Promise<void> {
    if (choice.kind === 'dismiss' && !choice.on) withdraw(this.environment.allowed, choice.finding);
    return this.change(choiceEntry(choice, prompt));
  }

  /** Withdraws a choice by the id of its entry, or else the last one. */
  async undo(choice = [...this.chat.transcript.choices.keys()].at(-1)): Promise<void> {
    const undone = this.chat.transcript.choices.get(choice ?? '');
    if (undone?.kind === 'redact') withdraw(this.environment.redacted, undone.fingerprint);
    if (choice) await this.change({ type: 'undo', id: newId(), choice });
  }

  annotate(round: string, text: string): Promise<void> {
    return this.change({ type: 'annotation', id: newId(), round, text });
  }

  /** The choices in force that the log does not have. */
  get pendingChoices(): PendingChoice[] {
    const { chat } = this;
    return [...chat.transcript.choices].flatMap(([id, choice]) => (chat.isPending(id) ? { id, choice } : []));
  }

  /** Data as it may go to the disk, without what the user has redacted. Gives nothing while a secret in it is undecided. */
  async storable<T>(data: T, texts: readonly string[] = stringsIn(data)): Promise<T | undefined> {
    const found = texts.some(Boolean) ? await this.secretsIn(texts) : [];
    const secrets = found.filter((secret) => !this.isApproved(secret));
    const chosen = chosenForRedaction(secrets, lastingChoices(this.environment));
    return chosen.length === secrets.length ? redacted(data, chosen) : undefined;
  }

  /** The pending choices, fit to be stored. An edit with a secret switches its part off instead, and is counted in `dropped`. */
  async storableChoices(): Promise<{ choices: PendingChoice[]; dropped: number }> {
    const choices: PendingChoice[] = [];
    let dropped = 0;
    for (const { id, choice } of this.pendingChoices) {
      const stored = await this.storable(choice, textsOf(choice));
      if (stored) {
        choices.push({ id, choice: stored });
        continue;
      }
      dropped++;
      if (choice.kind === 'edit') choices.push({ id, choice: { kind: 'switch', target: choice.target, on: false } });
    }
    return { choices, dropped };
  }

  /** Makes choices again that were pending in an earlier window, or in the chat that this one comes from. */
  async takeOver(choices: readonly PendingChoice[]): Promise<void> {
    const missing = choices.filter(({ id }) => !this.chat.isWritten(id) && !this.chat.isPending(id));
    await Promise.all(missing.map(({ id, choice }) => this.change({ type: 'choice', id, choice })));
  }

  /** The entry counts at once, and is written unless it is an edit that holds a secret or must follow one that does. */
  protected async change(entry: Entry): Promise<void> {
    this.chat.addPending(entry);
    await Promise.all([this.analyseAgain(), this.writeIfSafe(entry)]);
  }

  /** Whether the user has let this secret be kept with the chat. */
  protected isApproved(_secret: string): boolean {
    return false;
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
