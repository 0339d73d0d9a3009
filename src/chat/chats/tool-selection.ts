import { toolSwitches, type Choice } from '../../request/choices';

/**
 * The tool switches that a new chat starts with, after what the user has done in one chat. Only what they changed since
 * it was opened counts, so an old chat neither brings its own switches back for all nor wipes those that it lacks.
 */
export function selectionAfter(
  selection: readonly Choice[],
  atOpening: ReadonlyMap<string, Choice>,
  now: ReadonlyMap<string, Choice>,
): Choice[] {
  const onlyIn = (some: typeof now, others: typeof now) =>
    [...some].flatMap(([id, each]) => (others.has(id) ? [] : each));
  const undone = new Set(toolSwitches(onlyIn(atOpening, now)).map((choice) => JSON.stringify(choice)));
  const standing = toolSwitches(selection).filter((choice) => !undone.has(JSON.stringify(choice)));
  return toolSwitches([...standing, ...onlyIn(now, atOpening)]);
}
