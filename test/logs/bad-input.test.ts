import fc from 'fast-check';
import { appendFileSync, readFileSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { inputOf } from '../../src/reports/totals';
import { totalsReport } from '../../src/reports/totals-report';
import { analyst } from '../../src/sources/analyst';
import { agentLogsIn } from '../../src/sources/logs/find';
import { chatOfLog, LoggedChat } from '../../src/sources/logs/logged-chat';
import { openLogs } from '../../src/sources/logs/open-logs';
import { exportKinds, exportText } from '../../src/views/export/kinds';
import { ClaudeLog, jsonLines, tool } from '../support/claude-log';
import { folderWith, workspaceWith } from '../support/files';
import { figuresOf, reportOn } from '../support/reports';

const file = '.claude/projects/shop/one.jsonl';
const log = () => new ClaudeLog({ tools: [tool('Bash')] }).ask('Où est le café ?').replies(3);
const key = `ghp_${'aB3dE6gH9'.repeat(4)}`;

async function opened(home) {
  const workspace = workspaceWith();
  const environment = { analyst, redacted: new Set(), sources: () => workspace, preferences: () => ({ models: [] }) };
  const [found] = await agentLogsIn(path.join(home, file));
  return new LoggedChat(found, await chatOfLog(found, 'A chat', openLogs, environment), environment, () => undefined);
}

test.each([
  ['a byte order mark', (text) => `\uFEFF${text}`],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['no last line end', (text) => text.trimEnd()],
])('a log with %s gives the same report', async (_, save) => {
  const outline = ({ totals, parts, notes }) => [totals, parts.map(({ label, tokens }) => [label, tokens]), notes];
  expect(outline(await reportOn({ [file]: save(log().text) }))).toEqual(
    outline(await reportOn({ [file]: log().text })),
  );
});

test('a damaged row, an unknown one and a torn one cost only themselves, and are counted', async () => {
  const { totals, notes } = await reportOn({
    [file]: `{"half\n${log().text}{"type":"from-the-future"}\n{"type":"assist`,
  });
  expect(totals.rounds).toBe(3);
  expect(notes).toEqual([
    'Passed over: 1 row cut short at the end of a log; 1 row not valid JSON; 1 row of a kind that is not known. The other rows were read.',
  ]);
});

test.skipIf(process.platform === 'win32')(
  'a log of more than 1 GB is read, and a row of that size costs only itself',
  async () => {
    const home = folderWith({ [file]: log().text });
    truncateSync(path.join(home, file), 1100 * 1024 * 1024);
    appendFileSync(path.join(home, file), `\n${new ClaudeLog({ agentId: 'later' }).ask('More').reply().text}`);
    const { totals, notes } = await reportOn(home);
    expect([totals.rounds, notes[0]]).toEqual([4, expect.stringContaining('1 row over 128 MB')]);
  },
  60_000,
);

test.skipIf(process.platform === 'win32')('a link is followed once, and a broken one is named', async () => {
  const home = folderWith({ [file]: log().text });
  const projects = path.join(home, '.claude/projects');
  symlinkSync(projects, path.join(projects, 'loop'));
  symlinkSync('nowhere', path.join(projects, 'broken'));
  symlinkSync(
    folderWith({ 'two.jsonl': new ClaudeLog({ session: 'two' }).ask('Hi').reply().text }),
    path.join(projects, 'linked'),
  );
  const { totals, notes } = await reportOn(home);
  expect([totals.rounds, notes]).toEqual([4, [`${path.join(projects, 'broken')} was not read: it does not exist.`]]);
});

test('another home, such as one in WSL, is read where it is added', async () => {
  const other = folderWith({
    [file]: log().text,
    'work/data.jsonl': new ClaudeLog({ session: 'stray' }).ask('Hi').reply().text,
  });
  expect((await reportOn({}, { places: { paths: [other] } })).totals.rounds).toBe(3);
});

test('whatever stands in any field of a row, the other rows are read and the parts add up', async () => {
  const { rows } = log();
  const paths = [
    'message',
    'message.content',
    'message.usage',
    'message.model',
    'parentUuid',
    'timestamp',
    'shape',
    'tail',
    'params',
    'cacheControl',
    'attachment',
  ];
  const property = fc.asyncProperty(
    fc.nat(rows.length - 1),
    fc.constantFrom(...paths),
    fc.jsonValue(),
    async (index, at, value) => {
      const changed = structuredClone(rows);
      const [field, inner] = at.split('.');
      changed[index][field] = inner ? { ...changed[index][field], [inner]: value } : value;
      const { totals, parts, unexplained, notes } = await reportOn({ [file]: jsonLines(changed) });
      expect([totals.rounds >= 2, notes.join()]).toEqual([true, expect.not.stringContaining('was not read')]);
      expect(parts.reduce((sum, { tokens }) => sum + tokens, unexplained.tokens)).toBe(inputOf(totals));
    },
  );
  await fc.assert(property, { seed: 16, numRuns: 150 });
});

test('the cache has no text, gives the same totals, follows a growing log, and may be damaged', async () => {
  const growing = log();
  const home = folderWith({ [file]: growing.text });
  const cacheFile = path.join(folderWith(), 'bills');
  const totals = async () => figuresOf((await totalsReport({ places: { paths: [home] }, cacheFile })).totals);
  const first = await totals();
  expect(readFileSync(cacheFile, 'utf8')).not.toMatch(/café|says little/);
  expect([await totals(), figuresOf((await reportOn(home)).totals)]).toEqual([first, first]);
  const { length } = growing.text;
  appendFileSync(path.join(home, file), growing.reply().text.slice(length));
  expect((await totals()).rounds).toBe(4);
  truncateSync(cacheFile, 200);
  expect((await totals()).rounds).toBe(4);
});

test('the cache gives each chat its own bills, where only some of the chats have been read', async () => {
  const chatIn = (session, cwd, rounds) => {
    const chat = new ClaudeLog({ session, cwd: path.resolve(cwd) }).ask('Hi');
    for (let round = 0; round < rounds; round++) chat.reply();
    return [`.claude/projects/all/${session}.jsonl`, chat.text];
  };
  const chats = [chatIn('a', '/shop', 1), chatIn('b', '/café', 2), chatIn('c', '/shop', 3)];
  const home = folderWith({ ...Object.fromEntries(chats), '.claude/projects/all/a-no-log.jsonl': '{}' });
  const cacheFile = path.join(folderWith(), 'bills');
  const roundsIn = async (...folders) => {
    const query = { places: { paths: [home] }, folders: folders.map((each) => path.resolve(each)), cacheFile };
    return Object.fromEntries((await totalsReport(query)).chats.map(({ log, totals }) => [log.id, totals.rounds]));
  };
  expect(await roundsIn('/shop')).toEqual({ a: 1, c: 3 });
  expect(await roundsIn('/café')).toEqual({ b: 2 });

  const written = statSync(cacheFile).mtimeMs;
  expect(await roundsIn('/shop', '/café')).toEqual({ a: 1, b: 2, c: 3 });
  expect(statSync(cacheFile).mtimeMs).toBe(written);
});

test('an open chat takes in the rounds that are added, and the rest of a reply that it had only begun', async () => {
  const { rows } = new ClaudeLog()
    .ask('Hi')
    .reply({ text: 'Looking.', calls: [['Bash', {}]] })
    .reply();
  const home = folderWith({ [file]: jsonLines(rows.slice(0, 2)) });
  const { chat } = await opened(home);
  expect(await chat.catchUp()).toBe(false);
  appendFileSync(path.join(home, file), jsonLines(rows.slice(2)));
  expect(await chat.catchUp()).toBe(true);
  expect(chat.transcript.turns.map(({ fidelity, outputs }) => [fidelity, outputs.length])).toEqual([
    ['rebuilt', 2],
    ['rebuilt', 1],
  ]);
});

test('a secret in a log is in no label and no export', async () => {
  const leaky = new ClaudeLog()
    .ask(`Use my token, which you will find to be ${key}`)
    .reply({ text: `I use ${key}`, calls: [['Bash', { command: `echo ${key}` }, key]] })
    .reply({ text: key });
  const home = folderWith({ [file]: leaky.text });
  const { parts } = await reportOn(home);
  expect(JSON.stringify(parts)).not.toContain(key.slice(0, 12));
  const open = await opened(home);
  for (const kind of exportKinds) {
    const text = await exportText(kind, open, open.environment, path.resolve('dist/webview'));
    expect([kind.name, text.includes(key.slice(0, 12)), text.length > 200]).toEqual([kind.name, false, true]);
  }
});

test('a file that is given, and is no log, is named', async () => {
  const given = path.join(folderWith({ 'sum.js': 'export {};' }), 'sum.js');
  expect((await totalsReport({ places: { paths: [given] } })).notes).toEqual([
    expect.stringContaining(`${given} is neither a chat file, nor a log`),
  ]);
});
