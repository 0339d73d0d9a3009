import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { reviewView } from '../../src/views/chat/review-view';
import { cli } from '../support/cli';
import { button, openEditor } from '../support/editor';
import { folderWith } from '../support/files';
import { miniLm, otherNotes } from '../support/minilm';
import { rhymesChat } from '../support/rhymes';
import { chatWith } from '../support/session';

const question = 'what pet does she have?';
const notes = otherNotes.toSpliced(23, 0, 'Her cat is called Miso.');
const list = notes.map((note) => `- ${note}\n`).join('');
const asFiles = Object.fromEntries(notes.map((note, index) => [`notes/${index}.md`, note]));
let meaning;
beforeAll(async () => void (meaning = await miniLm()));

test.each([
  ['documents', 'a file each', asFiles],
  ['documents', 'one list', { 'notes.md': list }],
  ['memory', 'one list', { '.context-inspector/memory.md': list }],
])('a question that shares no word with its answer finds it in %s, with %s', async (layer, _, files) => {
  const chat = await chatWith({ files });
  const { retriever } = chat.session.environment;
  const asked = () =>
    chat.settled(() => chat.session.composer.setDraft({ ...chat.session.composer.draft, text: question }));
  expect((await asked()).request.body).not.toContain('Miso');
  chat.preferences.meaning = meaning;
  await retriever.embedFiles(
    meaning,
    await retriever.unembedded(meaning),
    new AbortController().signal,
    () => undefined,
  );
  const best = (await asked()).prompt.find((part) => part.layer === layer);
  expect([best.content.text, best.leftOut, best.match.matched]).toEqual([
    expect.stringContaining('Miso'),
    undefined,
    [],
  ]);
});

test('the bundled command line runs the model too', () => {
  vi.stubEnv('XDG_CACHE_HOME', folderWith());
  const { stdout } = cli(folderWith(asFiles), ['search', question, '--meaning', meaning.folder, '--top', '1']);
  expect(stdout).toMatch(/notes\/23\.md:1 +meaning 0\.[3-9]/);
});

test('in the editor, the model is downloaded with consent, and finds the note and the passage', async () => {
  const editor = await openEditor({
    files: { 'people.md': list, '.context-inspector/memory.md': list, '.gitignore': '/lib\n/typings\nReadme.md' },
  });
  onTestFinished(editor.close);
  await editor.command('Context Inspector: Open Chat');
  await editor.command('Context Inspector: Set Up Search by Meaning');
  await editor.row('24 MB download').click();
  await button(editor.page.locator('.monaco-dialog-box'), 'Download').click();
  await editor.command('Context Inspector: Inspect Prompt');
  const inspector = await editor.inspector();
  await editor.command('Context Inspector: Open Chat');
  await (await editor.chat()).getByLabel('Message', { exact: true }).fill(question);
  for (const [layer, text] of [
    ['Memory', 'Miso'],
    ['Documents', 'people.md'],
  ]) {
    const sent = inspector.getByRole('region', { name: layer }).locator('.part:not(.left-out)', { hasText: text });
    await sent.first().waitFor({ timeout: 120_000 });
  }
  expect(await inspector.getByRole('region', { name: 'Memory' }).locator('.part').first().textContent()).toContain(
    'Miso',
  );
});

test('of six exchanges on rhymes, dropping loses Lily, retrieval brings her back, and a summary is checked for her', async () => {
  const chat = await rhymesChat({ meaning });
  const { session, server } = chat;
  await chat.held(6);
  session.compactor.change({ budget: 600 });
  const methodOf = async (method) => (await reviewView(session)).methods.find(({ id }) => id === method);
  const lostBy = async (method) => (await methodOf(method)).lost.map(({ text }) => text);
  expect(await lostBy('drop')).toContain('Lily');

  const { recalls, tokens } = await methodOf('retrieve');
  expect(recalls.length).toBeGreaterThan(2);
  expect(recalls[0]).toMatchObject({ label: expect.stringContaining('Lily'), leftOut: undefined });
  expect(recalls.toSorted((a, b) => b.match.meaning - a.match.meaning)[0]).toBe(recalls[0]);
  expect([tokens <= 600, (await lostBy('retrieve')).includes('Lily')]).toEqual([true, false]);

  for (const [text, invented] of [
    ['Lily loves the cat rhyme.', []],
    ['Lily and Rosie love the cat rhyme.', ['Rosie']],
  ]) {
    server.script.push({ text });
    await session.compactor.summarise('', []);
    expect((await reviewView(session)).summary.invented.map((fact) => fact.text)).toEqual(invented);
    expect(await lostBy('summarise')).not.toContain('Lily');
  }

  await chat.settled(async () => session.compactor.accept(await session.compactor.proposal('retrieve')));
  expect(JSON.parse(session.live.request.body).messages.at(-1).content).toMatch(
    /^From earlier in this chat:\nUser: Lily/,
  );
});
