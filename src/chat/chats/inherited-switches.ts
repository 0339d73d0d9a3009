import { toolSwitches, type Choice } from '../../request/choices';
import { userInstructionsSwitchedBy } from '../../rounds/user-instructions';

/** Those on tools, and the last one on each of the user's own instruction files. */
function inheritedSwitches(choices: readonly Choice[]): Choice[] {
  const onInstructions = new Map<string, Choice>();
  for (const choice of choices) {
    if (choice.kind !== 'switch' || choice.thisCopyOnly) continue;
    for (const target of userInstructionsSwitchedBy(choice))
      onInstructions.set(target, { kind: 'switch', target, on: choice.on });
  }
  return [...toolSwitches(choices), ...onInstructions.values()];
}

/**
 * The switches that a new chat starts with, after what the user has done in one chat. Only what they changed since
 * it was opened counts, so an old chat neither brings its own switches back for all nor wipes those that it lacks.
 */
export function selectionAfter(
  selection: readonly Choice[],
  atOpening: ReadonlyMap<string, Choice>,
  now: ReadonlyMap<string, Choice>,
): Choice[] {
  const onlyIn = (some: typeof now, others: typeof now) =>
    [...some].flatMap(([id, each]) => (others.has(id) ? [] : each));
  const undone = new Set(inheritedSwitches(onlyIn(atOpening, now)).map((choice) => JSON.stringify(choice)));
  const standing = inheritedSwitches(selection).filter((choice) => !undone.has(JSON.stringify(choice)));
  return inheritedSwitches([...standing, ...onlyIn(now, atOpening)]);
}
