import fc from 'fast-check';
import { onTestFinished } from 'vitest';
import { formatIds } from '../../src/formats/formats';
import { Promises } from './promises';
import { verbs } from './verbs';
import { surroundings, World } from './world';

/** Plays steps on a world, and checks the promises after each. */
class Player {
  story = [];

  constructor(world) {
    this.world = world;
    this.promises = new Promises(world);
  }

  /** For each verb that is possible now, the steps that it offers. */
  async possible() {
    const possible = [];
    for (const [verb, { weight, options, play }] of Object.entries(verbs)) {
      const steps = (await options(this.world)).map((option) => ({
        verb,
        name: `${verb} ${option.name ?? option}`.trim(),
        play: () => play(this.world, option),
      }));
      if (steps.length) possible.push({ weight, steps });
    }
    return possible;
  }

  async play({ name, play }) {
    this.story.push(name);
    try {
      await play();
      await this.world.settle();
      await this.promises.check();
    } catch (error) {
      error.message = `In ${this.world.format}, after: ${this.story.join('; ')}\n${error.message}`;
      throw error;
    }
  }
}

/** Plays the steps that are named, with semicolons between them, as a failed sequence tells them. */
export async function playStory(story, format = formatIds[0]) {
  const player = new Player(await World.start(surroundings(), format));
  onTestFinished(() => player.world.end());
  for (const name of story.split('; ')) {
    const steps = (await player.possible()).flatMap((each) => each.steps);
    const step = steps.find((each) => each.name === name);
    if (!step) throw new Error(`“${name}” is not among: ${steps.map((each) => each.name).join('; ')}`);
    await player.play(step);
  }
  return player.world;
}

/** Two numbers choose among the verbs that are possible then, and among that verb's steps. So no step is wasted. */
const pick = fc.noBias(fc.nat(9999));
const picksUpTo = (maxLength) => fc.array(fc.tuple(pick, pick), { minLength: 1, maxLength, size: 'max' });

/** Plays seeded sequences of the user's verbs. Gives the verbs that were played fewer than five times. */
export async function playSequences({ seed, sequences, mostSteps }) {
  const shared = surroundings();
  const played = Object.fromEntries(Object.keys(verbs).map((verb) => [verb, 0]));
  const property = fc.asyncProperty(fc.constantFrom(...formatIds), picksUpTo(mostSteps), async (format, picks) => {
    const player = new Player(await World.start(shared, format));
    try {
      for (const [verbPick, stepPick] of picks) {
        const weighted = (await player.possible()).flatMap(({ weight, steps }) => Array(weight).fill(steps));
        const steps = weighted[verbPick % weighted.length];
        const step = steps[stepPick % steps.length];
        played[step.verb]++;
        await player.play(step);
      }
    } finally {
      await player.world.end();
    }
  });
  await fc.assert(property, { seed, numRuns: sequences, endOnFailure: true, includeErrorInReport: true });
  return Object.keys(played).filter((verb) => played[verb] < 5);
}
