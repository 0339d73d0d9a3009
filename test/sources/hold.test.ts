import { existsSync, readFileSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { prune } from '../../src/rounds/log/pruning';
import { analyst } from '../../src/sources/analyst';
import { captureWith, chatBody } from '../support/capture';
import { folderWith } from '../support/files';
import { token } from '../support/findings';

const claude = { path: '/messages', headers: { 'user-agent': 'claude-cli/2', 'x-claude-code-session-id': 's' } };

test('rounds form chats by their shared start, with title requests and sub-agents apart', async () => {
  const all = await captureWith();
  const tools = [{ type: 'function', function: { name: 'f' } }];
  const opencode = (more) => ({ headers: { 'user-agent': 'opencode/1', 'x-opencode-session-id': 's', ...more } });
  const requests = [
    [chatBody('A')],
    [chatBody('B')],
    [chatBody('A', 'Fine.', 'More')],
    [chatBody('A')],
    [chatBody('Title this'), opencode()],
    [{ ...chatBody('C'), tools }, opencode()],
    [{ ...chatBody('Look'), tools }, opencode({ 'x-opencode-session-id': 't', 'x-parent-session-id': 's' })],
    [{ ...chatBody('A summary of C'), tools }, opencode()],
  ];
  for (const each of requests) await all.post(...each).then(all.logged);
  expect(all.capture.chats.map(({ title, chat }) => `${title} ${chat.transcript.allRounds.length}`).sort()).toEqual([
    'node: A 1',
    'node: A 2',
    'node: B 1',
    'opencode, side request: Title this 1',
    'opencode, sub-agent: Look 1',
    'opencode: C 2',
  ]);
});

test('a redaction and an edit are applied again in later rounds, even when only watching', async () => {
  const all = await captureWith({ hold: 'finding' });
  await all.post(chatBody('Hi'));
  const answer = all.post(chatBody('Hi', 'Fine.', `Use ${token}`));
  const { waiting, part, choose, send } = await all.held();
  const stale = waiting.approval;
  await choose(waiting.offered.inspection.findings[0].fixes[0].choice);
  await choose({ kind: 'edit', target: part('Hi').key, text: 'Hello' });
  await waiting.approve(stale);
  expect([await Promise.race([waiting.decision, 'held']), part('Use').text]).toEqual(['held', 'Use [redacted]']);
  send();
  await answer;
  all.settings.hold = 'never';
  await all.post(chatBody('Hi', 'Fine.', `Use ${token}`, 'Fine.', 'More'));
  await all.post(chatBody(`Another chat ${token}`));
  await all.logged();
  expect(all.upstream.received.slice(2).map(({ json }) => json)).toEqual([
    chatBody('Hello', 'Fine.', 'Use [redacted]', 'Fine.', 'More'),
    chatBody('Another chat [redacted]'),
  ]);
  expect(readFileSync(waiting.offered.chat.chat.file, 'utf8')).not.toContain(token.slice(0, 10));
});

test('a refusal covers retries with other options, and the next turn is held whatever the setting', async () => {
  const all = await captureWith({ hold: 'every' });
  const first = all.post(chatBody('Private'), claude);
  (await all.held()).refuse();
  expect((await first).status).toBe(403);
  all.settings.hold = 'never';
  expect((await all.post({ ...chatBody('Private'), model: 'older', stream: false }, claude)).status).toBe(403);
  const next = all.post(chatBody('Private', 'Error', 'Again'), claude);
  const { waiting } = await all.held();
  waiting.decline('refused');
  await next;
  expect([all.upstream.received, existsSync(waiting.offered.chat.chat.file)]).toEqual([[], false]);
});

test('a request whose client has left is never sent, and its resend goes once', async () => {
  const all = await captureWith({ hold: 'every' });
  const leaving = new AbortController();
  const first = all.post(chatBody('Hi'), { signal: leaving.signal }).catch(() => undefined);
  const gone = await all.held();
  leaving.abort();
  await Promise.all([first, all.logged()]);
  const second = all.post(chatBody('Hi'));
  const { waiting, send } = await all.held();
  gone.send();
  await waiting.approve(gone.waiting.approval);
  expect(await Promise.race([waiting.decision, 'held'])).toBe('held');
  send();
  send();
  await second;
  expect([all.upstream.received.length, all.capture.chats.length, all.events]).toEqual([
    1,
    1,
    [expect.stringContaining('stopped waiting')],
  ]);
});

test('pruning takes captured chats only, the oldest first', async () => {
  const root = folderWith(
    Object.fromEntries(
      ['own/a', 'captured/b', 'captured/c', 'captured/d', 'captured/e'].map((name) => [
        `${name}.jsonl`,
        'x'.repeat(100),
      ]),
    ),
  );
  const [own, b, c, d] = ['own/a', 'captured/b', 'captured/c', 'captured/d'].map((name) =>
    path.join(root, `${name}.jsonl`),
  );
  [own, d, c, b].forEach((file, index) => utimesSync(file, index + 1, index + 1));
  expect(await prune({ own: path.dirname(own), captured: path.dirname(b) }, 300, new Set([c]))).toEqual({
    removed: [d, b],
    bytes: 300,
  });
});

test('an edit follows its text into the same program’s counts, a redaction into every chat, and an edit that lapses holds', async () => {
  const all = await captureWith({ hold: 'every' });
  const said = ['Private', 'Fine.', 'DB_PASSWORD=Xk29fjq8Lm3zQw7p'];
  const first = all.post(chatBody(...said), claude);
  const { waiting, part, choose, send } = await all.held();
  await choose(waiting.offered.inspection.findings[0].fixes[0].choice);
  await choose({ kind: 'edit', target: part('Private').key, text: 'Public' });
  send();
  await first;
  all.settings.hold = 'never';
  await all.post(chatBody(...said), { ...claude, path: '/messages/count_tokens' });
  await all.post(chatBody('Private', 'Sure.', 'Use Xk29fjq8Lm3zQw7p'));
  const changed = all.post(chatBody('Private\n', ...said.slice(1)), claude);
  (await all.held()).refuse();
  await changed;
  expect(all.upstream.received.map(({ body }) => body.match(/Private|Xk29/g))).toEqual([null, null, ['Private']]);
});

test('refused text is held in any later request, and refused if that cannot be checked', async () => {
  let fails = false;
  const all = await captureWith({
    hold: 'every',
    analyst: {
      inspectUnsent: (...args) => (fails ? Promise.reject(new Error('Down')) : analyst.inspectUnsent(...args)),
    },
  });
  const first = all.post(chatBody('Private'));
  (await all.held()).refuse();
  await first;
  all.settings.hold = 'never';
  const elsewhere = all.post(chatBody('Private', 'Fine.', 'Summarise'), { ...claude, path: '/messages/count_tokens' });
  (await all.held()).refuse();
  await elsewhere;
  fails = true;
  expect([(await all.post(chatBody('Private'))).status, all.upstream.received]).toEqual([400, []]);
});

test('an MCP server’s credential in a body is sent, and not logged', async () => {
  const all = await captureWith();
  await all
    .post({ ...chatBody('Hi'), mcp_servers: [{ authorization_token: 'opaque value here' }] }, claude)
    .then(all.logged);
  expect(
    [all.upstream.received[0].body, readFileSync(all.capture.chats[0].chat.file, 'utf8')].map((text) =>
      text.includes('opaque value'),
    ),
  ).toEqual([true, false]);
});

const session = { headers: { 'user-agent': 'opencode/1', 'x-opencode-session-id': 's' } };
const readsOf = (results) => ({
  model: 'gpt-4o',
  messages: [
    { role: 'user', content: 'Go' },
    ...Object.entries(results).flatMap(([id, content]) => [
      { role: 'assistant', tool_calls: [{ id, type: 'function', function: { name: 'read', arguments: '{}' } }] },
      { role: 'tool', tool_call_id: id, content },
    ]),
  ],
});

/** Sends each request in turn. Where a choice is given, it is made at a hold on the last result. */
async function afterReads(...rounds) {
  const all = await captureWith();
  for (const [results, choice] of rounds) {
    all.settings.hold = choice ? 'every' : 'never';
    const answer = all.post(readsOf(results), session);
    if (choice) {
      const { waiting, choose, send } = await all.held();
      if (choice.kind) await choose({ ...choice, target: waiting.offered.prompt.at(-1).key });
      send();
    }
    await answer;
  }
  return all;
}

const off = { kind: 'switch', on: false };
const text = 'Private';

test.each([
  ['is read again after a compaction', [[{ a: text }, off], [{}], [{ b: text }], [{ b: text }]], [0, 0, 0, 0]],
  [
    'is read again after it was cleared in place',
    [[{ a: text }, off], [{ a: 'Cleared' }, {}], [{ a: 'Cleared', b: text }]],
    [0, 0, 0],
  ],
  ['was only the second copy', [[{ a: text, b: text }, off], [{}], [{ c: text }]], [1, 0, 1]],
  [
    'is left out in every copy in the end',
    [[{ a: text }, off], [{ a: text, b: text }], [{ a: text, b: text }, off], [{}], [{ c: text }]],
    [0, 1, 0, 0, 0],
  ],
])('the copies that are sent of a left-out result that %s', async (_, rounds, copies) => {
  const { upstream } = await afterReads(...rounds);
  expect(upstream.received.map(({ body }) => body.split(text).length - 1)).toEqual(copies);
});

test('an edited result that has returned, and then changes, holds its request', async () => {
  const all = await afterReads([{ a: text }, { kind: 'edit', text: 'Public' }], [{}], [{ b: text }]);
  const answer = all.post(readsOf({ b: `${text}, and more` }), session);
  const { waiting, refuse } = await all.held();
  expect(waiting.concerns).toEqual([{ kind: 'changedUnderChoice', texts: 1 }]);
  refuse();
  await answer;
});
