import { chosenConversation } from '../../chat/prompt/compacted';
import { asInJson } from '../../formats/json';
import { partsOf } from '../../inspection/inspection';
import { plainText, type PartInfo } from '../../request/part';
import type { OpenChat } from '../../rounds/open-chat';
import type { Round } from '../../rounds/transcript';

/** What a chat's approved requests have carried, on any branch, by the keys of the parts. */
export class SentTexts {
  private readonly texts = new Map<string, Set<string>>();
  private readonly latest = new Map<string, string>();
  /** Of the parts that went unedited. A label may quote its part. */
  private readonly labels = new Set<string>();

  static async of({ chat: { transcript }, inspections }: OpenChat): Promise<SentTexts> {
    const sent = new SentTexts();
    const damaged = new Set<string>();
    for (const round of transcript.allRounds) {
      const inspected = await inspections.bodyOf(round).catch(() => undefined);
      if (!inspected) damaged.add(round.id);
      else for (const part of partsOf(inspected.inspection)) sent.add(part, part.text);
    }
    // A damaged request cannot say what it carried, so the turns before it count as the user's choices leave them.
    const { turns, choices } = transcript;
    const last = turns.findLast((turn): turn is Round => damaged.has(turn.id));
    const before = last ? chosenConversation(turns.slice(0, turns.indexOf(last)), [...choices.values()], '') : [];
    for (const part of before) sent.add(part, plainText(part.content));
    return sent;
  }

  /** Whether this text went in the part with this key. A tool's description goes within JSON. */
  has(key: string, text: string): boolean {
    const forms = [text.trim(), asInJson(text)];
    return [...(this.texts.get(key) ?? [])].some((sent) => forms.some((form) => sent.includes(form)));
  }

  /** The text if it was sent, or else what went in its place. Gives nothing for a part that never went. */
  asSent(key: string, text: string): string | undefined {
    return this.has(key, text) ? text : this.latest.get(key);
  }

  hasLabel(label: string): boolean {
    return this.labels.has(label);
  }

  private add({ key, label, leftOut, placeholder, edited }: PartInfo, text: string): void {
    if (leftOut ?? placeholder) return;
    this.texts.set(key, (this.texts.get(key) ?? new Set<string>()).add(text));
    this.latest.set(key, text);
    if (!edited) this.labels.add(label);
  }
}
