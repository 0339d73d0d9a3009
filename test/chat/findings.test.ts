import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { editConfig } from '../../src/chat/edit-config';
import { canCountWithProvider } from '../../src/chat/side/provider-count';
import { formatIds } from '../../src/formats/formats';
import { chatView } from '../../src/views/chat/chat-view';
import { decisionOf } from '../../src/views/chat/notices';
import { prose, token } from '../support/findings';
import { chatWith } from '../support/session';

const read = (path) => ({ calls: [['read_file', { path }]] });
const done = { text: 'Done.' };
const findingOf = ({ session }, rule) => session.live.inspection.findings.find((each) => each.rule === rule);
const fixed = (chat, rule) => chat.settled(() => chat.session.choose(findingOf(chat, rule).fixes[0].choice));
const allThatLeft = (chat) => chat.server.received.map(({ body }) => body).join() + chat.log();
const piece = token.slice(0, 12);

test.each(formatIds)('in %s a redacted secret is gone from this round, later ones and the log', async (format) => {
  const files = {
    'a.txt': `key ${token}`,
    'b.txt': `again ${token}`,
    '.context-inspector/config.json': '{"findings":{"secret":"off"}}',
  };
  const chat = await chatWith({ format, files, hold: 'never', script: [read('a.txt'), read('b.txt'), done] });
  const ended = chat.ask('Go');
  await chat.held(1);
  await chat.session.runner.sendHeld(true);
  expect([decisionOf(chat.session), canCountWithProvider(chat.session.live)]).toMatchObject([
    { canSend: false, canAnswerByHand: false },
    false,
  ]);
  await fixed(chat, 'secret');
  await chat.session.runner.sendHeld();
  await ended;
  expect(chat.server.received[2].body).toMatch(/key \[redacted\].*again \[redacted\]/);
  expect(allThatLeft(chat)).not.toContain(piece);
  expect((await (await chat.reopen()).next.workspaceChanged()).request.body).toBe((await chat.settled()).request.body);
});

test.each([
  ['a message, where its label cuts it', {}, `Please look at this key for me now: ${token}`, [], piece],
  ['an attachment', { 'a.md': `x\n${token}\ny` }, 'See', ['a.md'], piece],
  ['a passage', { 'a.md': `The zebra deploys with ${token}` }, 'How does the zebra deploy?', [], piece],
  [
    'a question that a passage matches',
    { 'a.md': `zebra ${token}` },
    `zebra ${token}`,
    [],
    token.slice(4, 16).toLowerCase(),
  ],
  ['instructions', { 'AGENTS.md': `Use ${token}` }, 'Hi', [], piece],
  [
    'a value from a UTF-16 .env',
    { '.env': Buffer.from('\ufeff# c\r\nexport db_password="open \'sesame\' now"\r\n', 'utf16le') },
    "It is open 'sesame' now",
    [],
    'sesame',
  ],
])('a secret in %s is held, and never written after Redact', async (_, files, question, attached, marker) => {
  const chat = await chatWith({ files, hold: 'never', script: [done, done] });
  const ended = chat.ask(question, ...attached);
  await chat.held(0);
  expect(JSON.stringify(chat.session.live.inspection.findings)).not.toContain(marker);
  await fixed(chat, 'secret');
  await chat.session.runner.sendHeld();
  await ended;
  await chat.ask('Thanks');
  expect([
    chat.server.received.length,
    allThatLeft(chat).includes(marker),
    (await chat.settled()).staleness.parts,
  ]).toEqual([2, false, []]);
});

test('a secret that the model writes into a call is not logged with its reply', async () => {
  const chat = await chatWith({ hold: 'never', script: [{ calls: [['search_text', { pattern: token }]] }, done] });
  const ended = chat.ask('Go');
  await chat.held(1);
  expect(chat.log()).toContain('search_text');
  expect(chat.log()).not.toContain(piece);
  await fixed(chat, 'secret');
  await chat.session.runner.sendHeld();
  await ended;
  expect(allThatLeft(chat)).not.toContain(piece);
});

test('an error that is knowingly overridden is sent, and does not hold again', async () => {
  const chat = await chatWith({ hold: 'never', script: [done, done] });
  const ended = chat.ask(token);
  await chat.held(0);
  await chat.settled(() => chat.session.choose({ kind: 'dismiss', finding: findingOf(chat, 'secret').key, on: true }));
  await chat.session.runner.sendHeld();
  await ended;
  await chat.ask('More');
  expect(chat.server.received[1].body).toContain(token);
});

test('running until a finding holds the first round, and then only a new warning', async () => {
  const files = { 'a.txt': 'small', 'big.txt': prose(3000) };
  const chat = await chatWith({
    files,
    hold: 'finding',
    script: [read('a.txt'), read('big.txt'), read('a.txt'), done],
  });
  const ended = chat.ask('Go');
  await chat.held(0);
  await chat.session.runner.sendHeld();
  await chat.held(2);
  expect(chat.session.live.inspection.findings.map(({ rule }) => rule)).toEqual(['large-part']);
  await chat.session.runner.sendHeld();
  await ended;
  expect(chat.server.received).toHaveLength(4);
});

test('trimming keeps a document’s fence, and ends its finding', async () => {
  const chat = await chatWith({ files: { 'big.txt': prose(3000) } });
  void chat.ask('Go', 'big.txt');
  await chat.held(0);
  await fixed(chat, 'large-part');
  expect([findingOf(chat, 'large-part'), chat.part('big.txt').text]).toEqual([
    undefined,
    expect.stringMatching(/^File big.txt:\n[^]*cut here.\]\n```$/),
  ]);
});

test('a drafted rule goes into the configuration beside its comments, and our own prompt has no finding', async () => {
  const files = {
    'AGENTS.md': '# Us\n\nNever run `git push` without `npm test`.',
    '.context-inspector/config.json': '// Ours\n{}',
  };
  const chat = await chatWith({ files, toolMode: 'act' });
  const [finding, ...others] = (await chat.settled()).inspection.findings;
  await editConfig(chat.session.environment, ['toolRules', -1], finding.fixes[0].rule);
  expect([others, finding.place.line, (await chat.settled()).toolbox.rules]).toMatchObject([
    [],
    3,
    [
      {
        tool: 'run_command',
        arguments: { command: 'git push' },
        after: { arguments: { command: 'npm test' } },
        level: 'requirement',
      },
    ],
  ]);
  expect(readFileSync(chat.workspace.at('.context-inspector/config.json'), 'utf8')).toContain('// Ours');
});

test('a redacted value is known later, where nothing marks it as a secret', async () => {
  const chat = await chatWith({ hold: 'never', script: [done, done] });
  const ended = chat.ask('API_KEY=Xk29fjq8Lm3zQw7p');
  await chat.held(0);
  await fixed(chat, 'secret');
  expect(chatView(chat.session).turns[0].text).toBe('API_KEY=[redacted]');
  await chat.session.runner.sendHeld();
  await ended;
  await chat.ask('Log in with Xk29fjq8Lm3zQw7p');
  expect([chat.server.received.length, allThatLeft(chat).includes('Xk29')]).toEqual([2, false]);
});
