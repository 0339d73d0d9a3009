/**
 * A choice names a part by its key, and another program may move that part's text, drop it and bring it back, or hand it
 * to a sub-agent. This follows each chosen text by its mark. It holds no text, so all of it may be stored.
 */
import * as z from 'zod';
import type { Choice } from '../../request/choices';
import { edit } from '../../request/edit';
import type { Labelling } from '../../request/labels';
import { isSwitchedOff, plainText, type Part, type Prompt } from '../../request/part';
import { layerIds } from '../../shared/layers';

/** The mark of each text of a request, by its key. */
type Marks = Labelling['marks'];

const pairsSchema = z.array(z.tuple([z.string(), z.string()]));

export const chosenTextsSchema = z.object({
  layers: z.array(z.tuple([z.string(), z.enum(layerIds)])),
  keys: pairsSchema,
  expectedMarks: pairsSchema,
  sentAnyway: z.array(z.string()),
});
type Stored = z.infer<typeof chosenTextsSchema>;

export class ChosenTexts {
  /** The layer of each part that a choice was made on, by its key. */
  private readonly layers: Map<string, Part['layer']>;
  /** The keys of those parts, by each mark that their texts had then or have had since. */
  private readonly keys: Map<string, string>;
  /** Of the request that the next is expected to resemble. */
  private expectedMarks: Map<string, string>;
  /** The marks of chosen texts that were sent all the same, in a second copy. Such a choice means its own copy alone. */
  private readonly sentAnyway: Set<string>;

  constructor(
    private readonly choices: () => readonly Choice[],
    stored?: Stored,
  ) {
    this.layers = new Map(stored?.layers);
    this.keys = new Map(stored?.keys);
    this.expectedMarks = new Map(stored?.expectedMarks);
    this.sentAnyway = new Set(stored?.sentAnyway);
  }

  get stored(): Stored {
    const { layers, keys, expectedMarks, sentAnyway } = this;
    return { layers: [...layers], keys: [...keys], expectedMarks: [...expectedMarks], sentAnyway: [...sentAnyway] };
  }

  /** Takes note of a choice on a part. `latest` are the marks of the chat's latest request. */
  noteChosen({ key, layer }: Part, mark: string, latest: Marks | undefined): void {
    this.layers.set(key, layer);
    this.keys.set(mark, key);
    this.sentAnyway.delete(mark);
    if (latest?.has(key)) this.expectedMarks.set(key, mark);
  }

  noteSent(sent: Prompt, marks: Marks): void {
    this.expectedMarks = new Map(marks);
    const unchanged: string[] = [];
    for (const { key, leftOut, edited } of sent) {
      const mark = marks.get(key);
      if (mark === undefined) continue;
      if (!leftOut && !edited) unchanged.push(mark);
      else if (this.layers.has(key)) this.keys.set(mark, key);
    }
    const changed = this.changedBy(this.choices());
    for (const mark of unchanged) if (changed.has(mark)) this.sentAnyway.add(mark);
  }

  /** How many texts that the user edited or left out the program has changed or replaced since its last request. */
  countChanged(prompt: Prompt, marks: Marks, hasEarlierTurns: boolean): number {
    const stillOff = new Set(prompt.filter(isSwitchedOff).map(({ key }) => key));
    const changed = this.changedBy(this.choices());
    return [...this.expectedMarks].filter(([key, expected]) => {
      const chosen = changed.get(expected);
      if (!chosen || stillOff.has(key)) return false;
      if (chosen.key !== key && this.sentAnyway.has(expected)) return false;
      if (marks.has(key)) return marks.get(key) !== expected;
      return hasEarlierTurns && mayBeReplaced(key, [...this.expectedMarks.keys()], [...marks.keys()]);
    }).length;
  }

  /** A text that has gone may return under a new key, as a file does that is read again after a compaction. */
  choicesOnReturned(marks: Marks): Choice[] {
    const hasReturned = (mark: string) => {
      const chosenKey = this.keys.get(mark);
      return chosenKey !== undefined && marks.get(chosenKey) !== mark && !this.sentAnyway.has(mark);
    };
    return this.choicesOn([...marks].filter(([, mark]) => hasReturned(mark)));
  }

  /** For each of these texts, the choice that does to it what was done to the same text in this chat. */
  choicesOn(texts: Iterable<readonly [key: string, mark: string]>): Choice[] {
    const changed = this.changedBy(this.choices().filter((choice) => !('thisCopyOnly' in choice)));
    if (!changed.size) return [];
    return [...texts].flatMap(([target, mark]): Choice | [] => {
      const part = changed.get(mark);
      if (!part) return [];
      return part.leftOut
        ? { kind: 'switch', target, on: false }
        : { kind: 'edit', target, text: plainText(part.content) };
    });
  }

  /** The texts that some choices edit or leave out, as they make them, by the marks of their originals. */
  private changedBy(choices: readonly Choice[]): Map<string, Part> {
    const blank = Array.from(this.layers, ([key, layer]): Part => ({
      key,
      layer,
      label: '',
      author: '',
      content: { kind: 'user', text: '' },
    }));
    const changed = edit(blank, choices).filter(({ leftOut, edited }) => leftOut ?? edited);
    const byKey = new Map(changed.map((part) => [part.key, part]));
    const byMark = new Map<string, Part>();
    for (const [mark, key] of this.keys) {
      const part = byKey.get(key);
      if (part) byMark.set(mark, part);
    }
    return byMark;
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
