/**
 * A first question has no earlier turns to compact, so when it does not fit, its retrieved passages give way unasked.
 * They are marked in what is frozen with the question, and so stay out of it in every later round.
 */
import { inputLimitOf } from '../../inspection/fit';
import { partsOf, type Inspection } from '../../inspection/inspection';
import { switchOf, type Choice } from '../../request/choices';
import { asSpare, type Prompt, type Snapshot } from '../../request/part';
import { framingOfPart, sizeFor } from './plan';
import { isRetrieved, weakestFirst } from './steps';

export interface Fitting {
  readonly choices: readonly Choice[];
  /** The prompt, were these found for the question. */
  readonly promptWith: (found: Snapshot[]) => Prompt;
  /** May give nothing for a prompt that is sure to fit. */
  readonly measure: (prompt: Prompt) => Promise<Inspection | undefined>;
}

/** As few give way as will do. One that the user took in, pinned or edited stays. */
export async function fittedToWindow(found: Snapshot[], fitting: Fitting): Promise<Snapshot[]> {
  const prompt = fitting.promptWith(found);
  const passages = weakestFirst(
    prompt.filter(
      (part) =>
        isRetrieved(part) && !part.leftOut && !part.pinned && !part.edited && !switchOf(fitting.choices, part.key),
    ),
  );
  const inspection = passages.length ? await fitting.measure(prompt) : undefined;
  const limit = inspection && inputLimitOf(inspection);
  if (!limit || sizeFor(inspection) <= limit.tokens) return found;

  // The passages' own counts say about how far to go, and the real request then says whether that was enough.
  const tokensOf = new Map(partsOf(inspection).map(({ key, tokens }) => [key, tokens]));
  const going = new Set<string>();
  let excess = sizeFor(inspection) - limit.tokens;
  for (const { key } of passages) {
    if (excess <= 0) break;
    going.add(key);
    excess -= (tokensOf.get(key) ?? 0) + framingOfPart;
  }
  const reason = `it gave way to fit ${limit.name}`;
  return fittedToWindow(
    found.map((each) => (going.has(each.key) ? asSpare(each, reason) : each)),
    fitting,
  );
}
