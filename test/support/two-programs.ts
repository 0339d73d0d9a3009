import { expect } from 'vitest';
import { partsOf } from '../../src/inspection/inspection';

/**
 * Runs two programs at once through a capture that holds every request. Each is told its own weather by its tool, and
 * the first one's result is edited at the hold. Gives each program's answer and its chat's rounds.
 */
export async function runTwoAndEditOne({ capture, logged }, run) {
  const programs = [
    { question: 'What is the weather in Oslo? Use your tool.', result: 'Sleet' },
    { question: 'What is the weather in Lima? Use your tool.', result: 'Drizzle' },
  ];
  let isDone = false;
  const answers = Promise.all(programs.map(run)).finally(() => (isDone = true));
  answers.catch(() => undefined);
  while (!isDone) {
    await expect.poll(() => isDone || capture.waiting.length > 0, { timeout: 120_000 }).toBe(true);
    const [waiting] = capture.waiting;
    if (!waiting) continue;
    const { chat, inspection, prompt } = waiting.offered;
    const result = partsOf(inspection).find(({ layer, text }) => layer === 'toolResults' && text.includes('Sleet'));
    if (result) await chat.choose({ kind: 'edit', target: result.key, text: 'Sunshine' }, prompt);
    await capture.send(waiting.approval);
  }
  await logged();
  const chats = capture.chats
    .filter(({ end }) => !end.conversation.aside)
    .map(({ chat }) => ({
      rounds: chat.transcript.allRounds,
      bodies: chat.transcript.allRounds.map((round) => chat.requestOf(round.request).body),
    }));
  const chatOf = (city) => chats.find(({ bodies }) => bodies[0].includes(city));
  const [edited, other] = [chatOf('Oslo'), chatOf('Lima')];
  const said = await answers;
  expect(chats.map(({ rounds }) => rounds.length)).toEqual([2, 2]);
  expect(chats.flatMap(({ rounds }) => rounds.map(({ reply }) => reply.error))).toEqual(Array(4).fill(undefined));
  expect(chats.map(({ rounds }) => rounds[0].reply.stop)).toEqual(['toolCalls', 'toolCalls']);
  expect([edited, other].map(({ bodies }) => bodies[1].match(/Sleet|Sunshine|Drizzle/g))).toEqual([
    ['Sunshine'],
    ['Drizzle'],
  ]);
  return { answers: said, edited, other };
}
