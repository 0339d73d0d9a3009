import { describe, expect, test } from 'vitest';
import { formatIds } from '../../../src/formats/formats';
import { sumOfTokens } from '../../../src/inspection/inspection';
import { liveNotices } from '../../../src/views/chat/notices';
import { chatWith } from '../../support/session';

const done = { text: 'Done.' };
const rules = ({ prompt }) =>
  Object.fromEntries(
    prompt
      .filter(({ layer }) => layer === 'instructions')
      .map(({ label, leftOut }) => [label, leftOut?.text ?? 'sent']),
  );
const rulesOf = async (files) => rules(await (await chatWith({ files })).settled());
const header = (text) => `---\n${text}\n---\n\nUse tabs.\n`;

test.each([
  ['src/AGENTS.md', 'Use tabs.'],
  ['src/claude.md', 'Use tabs.'],
  ['.github/instructions/deep/a.instructions.md', header('applyTo: "**/*.py, src/**/*.{ts,tsx}"')],
  [
    '.github/instructions/a.instructions.md',
    Buffer.from(`\ufeff${header('applyTo: **/*.ts').replaceAll('\n', '\r\n')}`, 'utf16le'),
  ],
  ['.cursor/rules/a.mdc', header('description: Use when: editing\nglobs: *.tsx,*.ts\nalwaysApply: false')],
  ['.cursor/rules/a.mdc', header('globs: [*.py, *.ts]')],
  ['.cursor/rules/a.mdc', header('globs: ["src/**"]')],
  ['.cursor/rules/a.mdc', header('description: "Fast" rules\nglobs: "*", "!*.txt"')],
  ['.claude/rules/a.md', header('paths: app/(auth)/**, src')],
  ['src/.cursor/rules/a.mdc', header('globs:\nalwaysApply: true')],
  ['.claude/rules/x/a.md', header('paths:\n  - **/*.TS\n  - "lib/"')],
])('%s comes only with a file that it is for', async (name, text) => {
  const chat = await chatWith({
    files: { [name]: text, 'src/a.ts': 'let a;', 'b.txt': 'b' },
    hold: 'never',
    script: [done, done],
  });
  await chat.ask('Go', 'b.txt');
  expect(rules(await chat.settled())).toEqual({ [name]: expect.stringMatching(/^no file/) });
  await chat.ask('Go', 'src/a.ts');
  const [first, second] = chat.server.received.map(({ json }) => json.messages);
  expect(second.slice(0, 2)).toEqual(first);
  expect(second.at(-1).content).toMatch(/^Instructions from .*:\n\nUse tabs\.\n\nFile src\/a\.ts/);
});

test('a retrieved passage brings its rule, and takes it along when it is switched off', async () => {
  const chat = await chatWith({ files: { 'src/AGENTS.md': 'Mind the zebra.', 'src/a.ts': 'feedZebra();' } });
  const live = await chat.settled(() =>
    chat.session.composer.setDraft({ ...chat.session.composer.draft, text: 'zebra' }),
  );
  expect(live.request.body.match(/Mind the zebra/g)).toHaveLength(1);
  const off = await chat.settled(() =>
    chat.session.choose({ kind: 'switch', target: chat.part('src/a.ts').key, on: false }),
  );
  expect(off.request.body).not.toContain('Mind');
});

test.each(formatIds)(
  'in %s a rule arrives once, in the result of the read, and counts as instructions',
  async (format) => {
    const read = ['read_file', { path: 'src/a.ts' }];
    const chat = await chatWith({
      files: { 'src/AGENTS.md': 'Use tabs.', 'src/a.ts': 'let a;' },
      format,
      hold: 'never',
      script: [{ calls: [read, read] }, done],
    });
    await chat.ask('Go');
    expect(chat.server.received[1].body.match(/"1\\tlet a;[^"]*"/g)).toEqual([
      String.raw`"1\tlet a;\n\nInstructions from src/AGENTS.md, for its folder:\n\nUse tabs."`,
      String.raw`"1\tlet a;"`,
    ]);
    const { inspection } = await chat.settled();
    expect(chat.part('src/AGENTS.md', 'instructions')).toMatchObject({
      text: expect.stringMatching(/^Instructions.*tabs\.$/s),
      tokens: expect.toSatisfy((tokens) => tokens > 8),
    });
    expect(sumOfTokens(inspection.layers)).toBe(inspection.tokens);
  },
);

test('every rule file is a part or has its reason, and a broken one is named with its line', async () => {
  const chat = await chatWith({
    files: {
      '.gitignore': '.cursor',
      '.cursor/rules/always.mdc': '---\nalwaysApply: true\n---\nA',
      '.cursor/rules/asked.mdc': '---\ndescription: x\n---\nB',
      '.cursor/rules/broken.mdc': '---\na: b\nglobs: "x\n---\nC',
      '.cursor/rules/open.mdc': '---\nglobs: x\nD',
      '.github/instructions/all.instructions.md': "---\napplyTo: '**'\n---\nE",
      '.claude/rules/plain.md': 'F',
    },
  });
  expect(rules(await chat.settled())).toEqual({
    '.cursor/rules/always.mdc': 'sent',
    '.cursor/rules/asked.mdc': 'it has neither globs nor alwaysApply',
    '.cursor/rules/broken.mdc': 'its header is not valid YAML on line 3',
    '.cursor/rules/open.mdc': 'the header that opens on line 1 is not closed with ---',
    '.github/instructions/all.instructions.md': 'sent',
    '.claude/rules/plain.md': 'sent',
  });
  expect(liveNotices(chat.session)).toHaveLength(2);
  const taken = await chat.settled(() =>
    chat.session.choose({ kind: 'switch', target: chat.part('.cursor/rules/asked').key, on: true }),
  );
  expect(rules(taken)['.cursor/rules/asked.mdc']).toBe('sent');
});

test('imports are followed, except those that loop, leave the workspace, are ignored or are no imports', async () => {
  const files = {
    '.gitignore': '.env',
    '.env': 'A=b',
    'CLAUDE.md':
      'See @docs/a.md, @../out.md, @~/x.md, @.env and @gone.md. Not `@docs/b.md`, @types/node or me@docs/b.md.',
    'docs/a.md': 'A, then @../CLAUDE.md',
    'docs/b.md': 'B',
  };
  expect(await rulesOf(files)).toEqual({
    'CLAUDE.md': 'sent',
    'docs/a.md': 'sent',
    '@../CLAUDE.md in docs/a.md': 'the imports form a loop',
    '@../out.md in CLAUDE.md': 'it leads outside the workspace',
    '@~/x.md in CLAUDE.md': 'it leads outside the workspace',
    '@.env in CLAUDE.md': '.gitignore ignores it',
    '@gone.md in CLAUDE.md': 'it does not exist',
  });
});

describe('skills', () => {
  const files = {
    '.claude/skills/pdf/SKILL.md': '---\nname: pdf\ndescription: >\n  Fill in\n  forms.\n---\nUse qpdf.',
  };

  test('cost their name and description until the model asks', async () => {
    const chat = await chatWith({ files, hold: 'never', script: [{ calls: [['read_skill', { name: 'pdf' }]] }, done] });
    await chat.ask('Go');
    const [first, second] = chat.server.received.map(({ body }) => body);
    expect([first.includes('Skill pdf: Fill in forms.'), first.includes('qpdf'), second.includes('qpdf')]).toEqual([
      true,
      false,
      true,
    ]);
  });

  test('and their tool is absent where there are none', async () => {
    expect((await (await chatWith()).settled()).request.body).not.toContain('read_skill');
  });
});

test('a file that is sent already still has its imports followed', async () => {
  const files = { 'AGENTS.md': 'See **@style.md**', 'CLAUDE.md': '@AGENTS.md', 'style.md': 'Tabs.' };
  expect((await rulesOf(files))['style.md']).toBe('sent');
});
