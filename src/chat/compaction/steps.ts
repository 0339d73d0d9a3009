/** The order in which things give way. Nothing pinned is in it, nor the open question, its attachments or the last round. */
import { isCompactionNote, plainText, type CompactionMethod, type Part, type Prompt } from '../../request/part';
import { groupBy } from '../../shared/lists';
import { clearedText } from '../prompt/compacted';

/** Parts that go together. */
export interface Step {
  readonly parts: readonly Part[];
  /** Set when they stay in place with a placeholder for their text. */
  readonly clears?: boolean;
}

export const isRetrieved = ({ match, layer }: Part): boolean => match !== undefined && layer !== 'memory';

/** Scores are rounded, and of two that are equal the later was ranked lower. */
export const weakestFirst = (retrieved: readonly Part[]): Part[] =>
  retrieved.toReversed().sort((a, b) => (a.match?.score ?? 0) - (b.match?.score ?? 0));

function grouped(parts: readonly Part[], keyOf: (part: Part) => string | undefined): Step[] {
  return Array.from(groupBy(parts, keyOf).values(), (each) => ({ parts: each }));
}

export function stepsOf(prompt: Prompt, method: CompactionMethod): Step[] {
  const { from: last } = prompt.findLast(({ from, leftOut }) => from && !leftOut) ?? {};
  const free = prompt.filter(({ from, leftOut, pinned }) => from && !leftOut && !pinned);
  const isOpen = ({ from }: Part) => from?.exchange === last?.exchange;
  const alone = (part: Part): Step => ({ parts: [part] });
  const retrieved = free.filter(isRetrieved);
  const oldPassages = retrieved.filter((part) => !isOpen(part)).map(alone);
  const newPassages = weakestFirst(retrieved.filter(isOpen)).map(alone);
  const earlier = free.filter(
    (part) => !isRetrieved(part) && !isCompactionNote(part) && part.from?.step !== last?.step,
  );
  if (method === 'clear') {
    const results = earlier.filter(
      ({ content }) => content.kind === 'result' && plainText(content).length > 2 * clearedText.length,
    );
    return [...oldPassages, ...results.map((part) => ({ ...alone(part), clears: true })), ...newPassages];
  }

  const exchanges = grouped(
    earlier.filter((part) => !isOpen(part)),
    ({ from }) => from?.exchange,
  );
  const rounds = grouped(
    earlier.filter((part) => isOpen(part) && (part.turn ?? part.needs)),
    ({ from }) => from?.step,
  );
  // A new summary takes the old ones in. Otherwise they are the densest text there is, and go last.
  const notes = grouped(free.filter(isCompactionNote), () => undefined);
  const attached = exchanges.findIndex(({ parts }) => parts.some(({ layer }) => layer === 'documents'));
  const turns = exchanges.toSpliced(attached < 0 ? exchanges.length : attached, 0, ...newPassages);
  return method === 'summarise'
    ? [...oldPassages, ...notes, ...turns, ...rounds]
    : [...oldPassages, ...turns, ...rounds, ...notes];
}
