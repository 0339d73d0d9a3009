import { expect, test } from 'vitest';
import { captureWith } from '../support/capture';
import { prose } from '../support/findings';

const system = (content) => ({ role: 'system', content });
const asked = (content) => ({ role: 'user', content });
const answered = (content) => ({ role: 'assistant', content });
const chatOf = (...messages) => ({ model: 'gpt-4o', stream: true, messages });
const tools = ['search', 'delete_all'].map((name) => ({
  type: 'function',
  name,
  description: 'Does its work on the files.',
}));

const roundCounts = ({ capture }) => capture.chats.map(({ chat }) => chat.transcript.allRounds.length);
const toolsSent = ({ upstream }) =>
  upstream.received.map(({ json }) => json.tools.map((tool) => (tool.function ?? tool).name));

/** Sends a request with one tool switched off at its hold, and then only watches. */
async function withoutTool(all, body, options) {
  all.settings.hold = 'every';
  const answer = all.post(body, options);
  const { part, choose, send } = await all.held();
  await choose({ kind: 'switch', target: part('delete_all').key, on: false });
  await send();
  all.settings.hold = 'never';
  return answer;
}

test('previous_response_id leads to the chat of that reply, with its choices, whoever spoke last', async () => {
  const all = await captureWith();
  const responses = { path: '/responses' };
  const body = (input, more) => ({ model: 'gpt-4o', tools, input, ...more });
  await withoutTool(all, body('Question of A'), responses);
  await all.post(body('Question of B'), responses);
  await all.post(body('More from A', { previous_response_id: 'resp_1' }), responses);
  await all.post(body('From an unknown reply', { previous_response_id: 'resp_99' }), responses);
  await all.logged();
  expect(all.capture.chats.map(({ title }) => title)).toEqual([
    'node: Question of B',
    'node: Question of A',
    'node: From an unknown reply',
  ]);
  expect(roundCounts(all)).toEqual([1, 2, 1]);
  expect(toolsSent(all).map(({ length }) => length)).toEqual([1, 2, 1, 2]);
});

test('two programs that share a few-shot pair are two chats', async () => {
  const all = await captureWith();
  const pair = [asked('2 + 2'), answered('Fine.')];
  await all.post(chatOf(system('You check sums.'), ...pair, asked('3 + 3')));
  await all.post(chatOf(system('You write poems.'), ...pair, asked('A poem, please')));
  await all.logged();
  expect(roundCounts(all)).toEqual([1, 1]);
});

test.each([
  ['You are a pirate.', 'You are a lawyer.'],
  ['You are program 1.', 'You are program 2.'],
])('“%s” and “%s”, asked the same question at once, are two chats of two rounds', async (...prompts) => {
  const all = await captureWith();
  const everyone = (...more) =>
    Promise.all(prompts.map((text) => all.post(chatOf(system(text), asked('Why?'), ...more))));
  await everyone();
  await everyone(answered('Fine.'), asked('And then?'));
  await all.logged();
  const systemsOf = ({ chat }) =>
    chat.transcript.allRounds.map(({ request }) => JSON.parse(chat.requestOf(request).body).messages[0].content);
  expect(all.capture.chats.map(systemsOf).sort()).toEqual(prompts.map((text) => [text, text]).sort());
});

test('a chatbot that sends only its last three messages is one chat, and its tool stays off', async () => {
  const all = await captureWith();
  const history = [];
  for (const turn of [1, 2, 3, 4]) {
    history.push(asked(`Question ${turn}`));
    const body = { ...chatOf(system('You chat.'), ...history.slice(-3)), tools };
    await (turn === 1 ? withoutTool(all, body) : all.post(body));
    history.push(answered('Fine.'));
  }
  await all.logged();
  expect([roundCounts(all), toolsSent(all)]).toEqual([[4], Array(4).fill(['search'])]);
});

test('a nonce in the system text does not part a chat, and shows as a cache break', async () => {
  const all = await captureWith();
  const withNonce = (nonce, ...more) => chatOf(system(`Request ${nonce}.`), asked(prose(1500)), ...more);
  await all.post(withNonce('a81f'));
  await all.post(withNonce('7c2e', answered('A reply that the program has rewritten'), asked('More')));
  await all.logged();
  const [{ chat, inspections }, ...others] = all.capture.chats;
  const { inspection } = await inspections.ofRound(chat.transcript.allRounds[1]);
  expect([others, inspection.findings.map(({ rule }) => rule)]).toEqual([[], expect.arrayContaining(['cache-break'])]);
});

test('a short reply that any chat might have had is no ground to join one', async () => {
  const all = await captureWith();
  await all.post(chatOf(asked('One thing')));
  await all.post(chatOf(asked('Another thing'), answered('Fine.'), asked('More')));
  await all.logged();
  expect(roundCounts(all)).toEqual([1, 1]);
});

test('a message that is reworded after a failure stays in its chat, and the tool stays off', async () => {
  const all = await captureWith();
  const after = (...more) => ({ ...chatOf(system('You chat.'), asked('First'), ...more), tools });
  await withoutTool(all, after());
  all.upstream.script.unshift({ status: 429, body: {} });
  expect((await all.post(after(answered('Fine.'), asked('Second')))).status).toBe(429);
  await all.post(after(answered('Fine.'), asked('In other words')));
  await all.logged();
  expect([roundCounts(all), toolsSent(all)]).toEqual([[3], Array(3).fill(['search'])]);
});
