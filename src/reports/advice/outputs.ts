/** Commands whose output is huge, and results that a request had already. Both are sent again in every later round. */
import { firstFew } from '../../shared/lists';
import { counted, figure } from '../../shared/numbers';
import { isInForce, scopesFor } from '../../sources/settings/fix';
import { byCost, sumOfAmounts } from '../parts/part-costs';
import type { Advice, Habits } from './habits';

const hugeTokens = 4000;
const limitTokens = 2000;
/** One huge output is evidence only if it was carried for this many rounds. */
const manyRounds = 10;
const leastRepeatedTokens = 500;

export function hugeOutputAdvice(habits: Habits): Advice[] {
  const { agent, project } = habits;
  const huge = habits.partsWhere(({ command, size }) => command !== undefined && size >= hugeTokens).parts.sort(byCost);
  const [costliest] = huge;
  if (!costliest || (huge.length < 2 && costliest.rounds < manyRounds)) return [];
  const target = { kind: 'outputLimit', tokens: limitTokens } as const;
  if (project && isInForce(agent, target, project)) return [];
  const beyondLimit = sumOfAmounts(
    huge.map(({ tokens, cost, size }) => ({
      tokens: Math.round(tokens * (1 - limitTokens / size)),
      cost: cost * (1 - limitTokens / size),
    })),
  );
  const commands = firstFew([...new Set(huge.map(({ command }) => `“${command}”`))], 3);
  return [
    {
      kind: 'hugeOutput',
      message: `${counted(huge.length, 'command')} gave over ${figure(hugeTokens)} tokens of output: ${commands}. The costliest had ${figure(costliest.size)}, and was sent again in ${counted(costliest.rounds, 'round')}. The saving is for a limit of about ${figure(limitTokens)}, if the agent does not then read the rest.`,
      targets: project && scopesFor(agent, target, project).length ? [target] : [],
      example: costliest,
      ...beyondLimit,
    },
  ];
}

export function readAgainAdvice(habits: Habits): Advice[] {
  const repeats = habits.partsWhere(({ isRepeat }) => isRepeat === true).parts.sort(byCost);
  const [costliest] = repeats;
  const size = repeats.reduce((sum, part) => sum + part.size, 0);
  if (!costliest || size < leastRepeatedTokens) return [];
  const names = firstFew([...new Set(repeats.map(({ label }) => label))], 3);
  return [
    {
      kind: 'readAgain',
      message: `${counted(repeats.length, 'result')} of ${figure(size)} tokens in all repeated what the prompt had already: ${names}. No setting stops this. A line in your instructions can ask the agent not to read again what has not changed.`,
      targets: [],
      example: costliest,
      ...sumOfAmounts(repeats),
    },
  ];
}
