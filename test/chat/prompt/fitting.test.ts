import { randomBytes } from 'node:crypto';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { withAttachments } from '../../../src/chat/draft';
import { partsOf } from '../../../src/inspection/inspection';
import { trimRemark } from '../../../src/shared/trims';
import { chatView } from '../../../src/views/chat/chat-view';
import { cli } from '../../support/cli';
import { folderWith } from '../../support/files';
import { called, doc, findingsOf, prose, user } from '../../support/findings';
import { chatWith } from '../../support/session';

const question = 'How long does a refund take?';
const done = { text: 'Done.' };
const numbered = (count, line = (number) => `This is line ${number} of the text.`) =>
  Array.from({ length: count }, (_, index) => line(index + 1)).join('\n');
/** The longer a passage is, the lower it scores. */
const passage = (words) => `A refund can take long.\n${'Other words. '.repeat(words)}`;
const files = { 'a.md': passage(40), 'b.md': passage(50), 'c.md': passage(60), 'mine.txt': numbered(20) };

const typed = (chat, text, ...attachments) =>
  chat.settled(() => {
    const { composer } = chat.session;
    const added = attachments.map(({ name, lines }) => ({ kind: 'file', file: chat.workspace.at(name), lines }));
    composer.setDraft(withAttachments({ ...composer.draft, text }, added));
  });
const choose = (chat, choice) => chat.settled(() => chat.session.choose(choice));
const sentDocuments = ({ prompt }) =>
  prompt.filter(({ layer, leftOut }) => layer === 'documents' && !leftOut).map(({ source }) => source.path);
const findingOf = ({ inspection }, rule) => inspection.findings.find((each) => each.rule === rule);

/** A draft whose window lacks this many tokens. */
async function shortBy(tokens, { model, ...options } = {}) {
  const chat = await chatWith({ files, model: { maxOutputTokens: 100, ...model }, ...options });
  const { inspection } = await typed(chat, question, { name: 'mine.txt' });
  chat.preferences.model = { ...chat.preferences.model, window: inspection.tokens + 100 - tokens };
  await chat.settled();
  return chat;
}

describe('in a first question', () => {
  test.each([
    [0, ['mine.txt', 'a.md', 'b.md', 'c.md']],
    [1, ['mine.txt', 'a.md', 'b.md']],
    [250, ['mine.txt', 'a.md']],
  ])('that is %i tokens over, as few passages give way as will do, the weakest first', async (tokens, sent) => {
    for (const options of [{}, { format: 'anthropic-messages', model: { model: 'claude-sonnet-4-5' } }]) {
      const { live } = (await shortBy(tokens, options)).session;
      expect([sentDocuments(live), live.obstacles]).toEqual([sent, []]);
    }
  });

  test('what gave way is listed, shown is sent, and it stays out of later rounds though there is room', async () => {
    const script = [{ calls: [['calculate', { expression: '1+1' }]] }, done];
    const chat = await shortBy(1, { script });
    const { request, window } = chat.session.live;
    expect(chat.part('c.md').leftOut.text).toBe(`it gave way to fit the window of ${window.size.toLocaleString('en')}`);
    const ended = chat.session.runner.submit();
    expect((await chat.held(0)).request.body).toBe(request.body);
    await chat.session.runner.sendHeld();
    await chat.held(1);
    chat.preferences.model = { ...chat.preferences.model, window: 100_000 };
    await chat.settled();
    await chat.session.runner.sendHeld();
    await ended;
    const [first, second] = chat.server.received;
    expect([first.body, second.json.messages.slice(0, 2)]).toEqual([request.body, first.json.messages]);
    expect(sentDocuments(await (await chat.reopen()).next.settled())).not.toContain('c.md');
  });

  test('a passage that the user took in, pinned or edited stays, and a better one gives way', async () => {
    const chat = await shortBy(1);
    const choosing = async (label, choice) =>
      sentDocuments(await choose(chat, { target: chat.part(label).key, ...choice }));
    expect(await choosing('c.md', { kind: 'switch', on: true })).toEqual(['mine.txt', 'a.md', 'c.md']);
    expect(await choosing('a.md', { kind: 'pin', on: true })).toEqual(['mine.txt', 'a.md', 'c.md']);
    expect(await choosing('c.md', { kind: 'switch', on: false })).toEqual(['mine.txt', 'a.md', 'b.md']);
    expect(await choosing('b.md', { kind: 'edit', text: prose(400) })).toEqual(['mine.txt', 'a.md', 'b.md']);
    expect(findingOf(chat.session.live, 'overflow')).toBeDefined();
  });

  test('a passage comes back to the draft when the user makes room', async () => {
    const chat = await shortBy(1);
    const live = await choose(chat, { kind: 'switch', target: chat.part('mine.txt').key, on: false });
    expect(sentDocuments(live)).toEqual(['a.md', 'b.md', 'c.md']);
  });

  test('a keystroke far from the window is counted once, however large the attachment', async () => {
    const chat = await chatWith({ files: { ...files, 'big.txt': numbered(8000) } });
    await typed(chat, question, { name: 'big.txt' });
    const counts = vi.spyOn(chat.session.environment.analyst, 'inspectUnsent');
    onTestFinished(() => counts.mockRestore());
    chat.session.composer.setDraft({ ...chat.session.composer.draft, text: `${question} ` });
    expect(sentDocuments(await chat.session.next.settled())).toContain('c.md');
    expect(counts).toHaveBeenCalledTimes(1);
  });

  test('the command line lets the same passages give way', () => {
    const root = folderWith({ ...files, '.context-inspector/config.json': '{"replyReserve": 100}' });
    const report = (...more) =>
      JSON.parse(cli(root, ['inspect', question, '--file', 'mine.txt', '--json', ...more]).stdout);
    const { leftOut, findings } = report('--window', String(report().tokens + 99));
    expect([leftOut, findings]).toMatchObject([[{ source: 'c.md', reason: expect.stringContaining('gave way') }], []]);
  });
});

describe('an attachment that is too large by itself', () => {
  const model = { window: 8000, maxOutputTokens: 1000 };
  async function trimmed(text, { lines, ...options } = {}) {
    const chat = await chatWith({ files: { ...files, 'big.txt': text }, model, ...options });
    const before = await typed(chat, question, { name: 'big.txt', lines });
    const { fixes, message } = findingOf(before, 'overflow');
    expect([sentDocuments(before), message]).toEqual([
      ['big.txt'],
      expect.stringMatching(/big.txt\S* has [\d,]+ tokens/),
    ]);
    const { inspection } = await choose(chat, fixes[0].choice);
    return { chat, label: fixes[0].label, part: chat.part('big.txt'), free: inspection.window.free };
  }

  test.each([
    ['prose', numbered(3000), {}],
    [
      'dense at its start',
      numbered(3000, (line) => (line < 300 ? randomBytes(20).toString('hex') : 'the '.repeat(20))),
      {},
    ],
    [
      'foreign at its start, for Claude',
      numbered(3000, (line) => (line < 600 ? `これは${line}行目の文章です。` : 'the '.repeat(20))),
      { format: 'anthropic-messages', model: { ...model, model: 'claude-sonnet-4-5' } },
    ],
  ])('is trimmed to fit in one step, and loses little more than it must: %s', async (_, text, options) => {
    const { label, part, free } = await trimmed(text, options);
    const [, last] = part.trimmed.kept;
    expect([free >= 0, free < 700, label]).toEqual([true, true, `Keep the first ${last} lines`]);
    expect(part.trimmed).toEqual({ kept: [1, last], lost: [last + 1, 3000], limit: 'the window of 8,000' });
    expect(part.text).toContain(`\`\`\`\n${text.split('\n', last).join('\n')}\n[`);
  });

  test('names the lines of its file, also when it is a selection and is trimmed twice', async () => {
    const { chat } = await trimmed(numbered(3000), { lines: [101, 2900] });
    chat.preferences.model = { ...chat.preferences.model, window: 5000 };
    await choose(chat, findingOf(await chat.settled(), 'overflow').fixes[0].choice);
    const { text, trimmed: second } = chat.part('big.txt');
    const [, last, cut] = /line (\d+) of the text.\n\[([\d,]+) characters are cut here.\]\n```$/.exec(text);
    expect(second).toEqual({ kept: [101, +last], lost: [+last + 1, 2900], limit: 'the window of 5,000' });
    expect(+cut.replace(',', '')).toBe(numbered(2900).length - numbered(+last).length);
  });

  test('is cut inside a line if it has only one', async () => {
    const { label, part, free } = await trimmed('some words '.repeat(9000));
    expect([label, free >= 0, trimRemark(part.trimmed)]).toEqual([
      expect.stringMatching(/^Keep the first [\d,]+ characters$/),
      true,
      'kept line 1, lost line 1 to the window of 8,000, with the cut inside line 1',
    ]);
  });

  test('says what it lost in the log and on the command line, and a citation of that is marked', async () => {
    const { chat, part } = await trimmed(numbered(3000), {
      hold: 'never',
      script: [{ text: 'big.txt:2, big.txt:2999' }],
    });
    await chat.session.runner.submit();
    expect(chatView(chat.session).turns.at(-1).unsent).toEqual(['big.txt:2999']);
    const printed = (...more) => cli(folderWith(), ['inspect', '--request', chat.file, ...more]).stdout;
    expect(printed()).toMatch(/big.txt .*\n {4}kept lines 1–\d+, lost lines \d+–3,000 to the window of 8,000\n/);
    expect(partsOf(JSON.parse(printed('--json'))).find(({ source }) => source === 'big.txt').trimmed).toEqual(
      part.trimmed,
    );
  });

  test('is not said to hold a passage that it lost', async () => {
    const { chat } = await trimmed(`${numbered(3000)}\n\n${'A refund can take long. '.repeat(60)}`);
    expect(chat.part('big.txt:').leftOut.text).toBe('you trimmed big.txt');
  });
});

describe('the trim of a large part', () => {
  const fixOf = async (...parts) =>
    (await findingsOf('openai-chat', [user('Go'), ...parts])).find(({ rule }) => rule === 'large-part').fixes[0];

  test('keeps 80 lines of a file, besides its heading and fence', async () => {
    const chat = await chatWith({ files: { 'big.txt': numbered(1000) } });
    const [{ label, choice }] = findingOf(await typed(chat, 'Go', { name: 'big.txt' }), 'large-part').fixes;
    expect([label, choice.trimmed]).toMatchObject(['Keep the first 80 lines', { kept: [1, 80], lost: [81, 1000] }]);
    expect(choice.text).toContain(`File big.txt:\n\`\`\`\n${numbered(80)}\n[`);
  });

  test('counts the lines of an instruction file without its heading', async () => {
    const chat = await chatWith({ files: { 'AGENTS.md': numbered(1000) } });
    const [{ choice }] = findingOf(await chat.settled(), 'large-part').fixes;
    expect([choice.trimmed.kept, choice.text]).toEqual([[1, 80], expect.stringContaining(`:\n\n${numbered(80)}\n[`)]);
  });

  test('keeps the end of a command’s output, and the start of a text with no frame', async () => {
    expect((await fixOf(called('run', {}, numbered(1000)))).choice).toMatchObject({
      text: expect.stringMatching(/^\[.*\]\nThis is line 921 /),
      trimmed: { kept: [921, 1000], lost: [1, 920] },
    });
    expect((await fixOf(doc(numbered(1000)))).choice.trimmed).toMatchObject({ kept: [1, 80], lost: [81, 1000] });
  });
});
