import path from 'node:path';
import { expect, test } from 'vitest';
import { savingInWords } from '../../src/reports/measured-saving';
import { ClaudeLog, instructionFiles, prose, skillList, tool, wastefulChats } from '../support/claude-log';
import { folderWith } from '../support/files';
import { reportOn } from '../support/reports';

/** `play` writes each chat after its first question. */
async function adviceOn(count, options, play = (log) => log.replies(2)) {
  const logs = Array.from({ length: count }, (_, index) => {
    const log = new ClaudeLog({
      session: `chat-${index}`,
      start: `2026-11-0${index + 1}T10:00:00Z`,
      tools: [tool('Bash')],
      ...options,
    });
    return play(log.ask('Hi'), index);
  });
  return (
    await reportOn(Object.fromEntries(logs.map((log) => [`.claude/projects/shop/${log.session}.jsonl`, log.text])))
  ).advice;
}
const namesIn = (advice) => advice.flatMap(({ targets }) => targets.map(({ name }) => name)).sort();

test('advice has its evidence and its saving, with the costliest first', async () => {
  const { advice } = await reportOn(wastefulChats(folderWith()));
  expect(advice.map(({ message }) => message)).toEqual([
    expect.stringMatching(
      /^1 command gave over 4,000 tokens of output: “npm test”\. The costliest had [\d,]+, and was sent again in 33 rounds/,
    ),
    expect.stringMatching(
      /^2 tools were never used in 3 chats: Workflow, NotebookEdit\. They add 2,\d{3} tokens to every request\.$/,
    ),
    expect.stringMatching(/^The MCP server tickets was never used in 3 chats/),
    expect.stringMatching(/^The skill slides was never used in 3 chats/),
  ]);
  expect(advice[1].tokens).toBe(advice[1].tokensPerRound * 43);
});

test('two chats are too few, and one use, in a call or by the user, is enough to keep a thing', async () => {
  const options = {
    tools: [tool('Read'), tool('Grep'), tool('WebFetch'), tool('mcp__wiki__read'), tool('mcp__wiki__edit')],
    opening: [skillList('release', 'slides')],
  };
  expect(await adviceOn(2, options)).toEqual([]);
  const usingSome = (log, index) =>
    index
      ? log.reply()
      : log
          .reply({
            calls: [
              ['WebFetch', {}],
              ['mcp__wiki__read', {}],
            ],
          })
          .ask('<command-name>/slides</command-name>')
          .reply();
  expect(namesIn(await adviceOn(3, options, usingSome))).toEqual(['mcp__wiki__edit', 'release']);
});

test('a skill is not hidden where that would make a tool that is in use larger', async () => {
  const options = { tools: [tool('Workflow')], opening: [skillList('workflow-authoring', 'slides')] };
  expect(namesIn(await adviceOn(3, options, (log) => log.reply({ calls: [['Workflow', {}]] })))).toEqual(['slides']);
});

test('what the newest chat no longer has, or the settings deny already, gets no advice', async () => {
  const cwd = folderWith({ '.claude/settings.local.json': '{"permissions": {"deny": ["Cron"]}}' });
  const newestHasFewer = (log, index) => Object.assign(log, index === 3 && { tools: log.tools.slice(1) }).reply();
  expect(
    namesIn(await adviceOn(4, { cwd, tools: [tool('Gone'), tool('Cron'), tool('Idle')] }, newestHasFewer)),
  ).toEqual(['Idle']);
});

test('near-identical instruction files are advised against, and different ones are not', async () => {
  const cwd = folderWith();
  const withSecond = (text) =>
    adviceOn(1, {
      cwd,
      opening: [
        instructionFiles({ [path.join(cwd, 'CLAUDE.md')]: prose('style', 30), [path.join(cwd, 'AGENTS.md')]: text }),
      ],
    });
  const [{ message, targets }] = await withSecond(`${prose('style', 28)}\nOne more rule.`);
  expect(message).toMatch(/^AGENTS.md is sent beside CLAUDE.md, which has 9\d% of its text/);
  expect(targets).toMatchObject([{ kind: 'file', file: path.join(cwd, 'AGENTS.md') }]);
  expect(await withSecond(prose('releases', 30))).toEqual([]);
});

test('a rule about paths that most chats never touch could be scoped', async () => {
  const rule = `# Migrations in db/migrations/\n${prose('migrations', 20)}`;
  const cwd = folderWith({ '.claude/rules/db.md': rule });
  const options = { cwd, opening: [instructionFiles({ [path.join(cwd, '.claude/rules/db.md')]: rule })] };
  const reading = (name) => (log) => log.reply({ calls: [['Bash', { command: `cat ${name}` }]] });
  expect((await adviceOn(3, options, reading('src/cart.ts')))[0].targets).toMatchObject([
    { kind: 'scopedRule', globs: ['db/migrations/**'] },
  ]);
  expect(await adviceOn(3, options, reading('db/migrations/1.sql'))).toEqual([]);
});

test.each([
  ['# Security\nNever edit dist/ or *.lock files by hand.', undefined],
  ['# Style\nKeep it short, as the code in lib/ does.', undefined],
  ['# Data\nWhen editing db/**/*.sql, never drop a column.', ['db/**/*.sql']],
])('a rule is scoped only to paths that it says it is about: %j', async (opening, globs) => {
  const rule = `${opening}\n${prose('care', 20)}`;
  const cwd = folderWith({ '.claude/rules/a.md': rule });
  const options = { cwd, opening: [instructionFiles({ [path.join(cwd, '.claude/rules/a.md')]: rule })] };
  expect((await adviceOn(3, options))[0]?.targets[0].globs).toEqual(globs);
});

test('a twin of the user’s own file is not left out for the team, nor a file that imports another', async () => {
  const cwd = folderWith();
  const [own, shared] = [path.join(folderWith(), 'CLAUDE.md'), path.join(cwd, 'CLAUDE.md')];
  const targetsWith = async (files) =>
    (await adviceOn(1, { cwd, opening: [instructionFiles({ [own]: prose('style', 30), ...files })] }))[0].targets;
  expect(await targetsWith({ [shared]: prose('style', 30) })).toMatchObject([{ file: shared, isPersonal: true }]);
  expect(await targetsWith({ [shared]: `${prose('style', 30)}\n@db.md`, [path.join(cwd, 'db.md')]: 'Db.' })).toEqual(
    [],
  );
});

test('a use in a folder below the project counts, and so does a tool that the log does not list', async () => {
  const cwd = folderWith();
  const options = { cwd, opening: [skillList('workflow-authoring', 'slides', 'release')] };
  const play = (log, index) => {
    if (index) return log.reply({ calls: [['Workflow', {}]] });
    for (const row of log.rows) row.cwd = path.join(cwd, 'api');
    return log.reply({ calls: [['Skill', { skill: 'slides' }]] });
  };
  expect(namesIn(await adviceOn(4, options, play))).toEqual(['release']);
});

test('the same output twice is read again, unless a compaction took the first away', async () => {
  const cat = (seconds) => ({
    calls: [['Bash', { command: 'cat notes.txt' }, `Wall time: ${seconds} seconds\nOutput:\n${prose('notes', 80)}`]],
  });
  expect((await adviceOn(1, {}, (log) => log.reply(cat(1)).reply(cat(2)).reply())).map(({ kind }) => kind)).toEqual([
    'readAgain',
  ]);
  expect(await adviceOn(1, {}, (log) => log.reply(cat(1)).reply().compact('So far').reply(cat(2)).reply())).toEqual([]);
});

test.each([
  [[], 'nothing is measured yet'],
  [[{ at: 30, overhead: 7050 }], 'Measured: the next chat’s first request was 2,950 tokens smaller'],
  [[{ at: 30, overhead: 10_004 }], 'There was no saving'],
  [[{ at: 30, overhead: 5000, model: 'other' }], 'No saving can be measured'],
])('a fix’s saving is measured from the next chat: %j', (later, words) => {
  const where = { agent: 'Codex', workspace: '/work/shop' };
  const fix = { ...where, at: 20, promised: 3000 };
  const openings = [{ at: 10, overhead: 10_000 }, ...later].map((each) => ({ ...where, model: 'm', ...each }));
  expect(savingInWords(fix, [fix], openings)).toContain(words);
});
