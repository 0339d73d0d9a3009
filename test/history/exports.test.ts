import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Session } from '../../src/chat/session';
import { Chat } from '../../src/rounds/chat';
import { importedFrom } from '../../src/rounds/copies';
import { RecordedChat } from '../../src/sources/recorded-chat';
import { exportKinds, exportText } from '../../src/views/export/kinds';
import { damageNotices } from '../../src/views/inspector/damage';
import { chatBody } from '../support/capture';
import { folderWith } from '../support/files';
import { chatWith } from '../support/session';
import { chatInText } from '../support/read-requests';

const exported = (name, open) =>
  exportText(
    exportKinds.find((kind) => kind.name === name),
    open,
    open.environment,
    'dist/webview',
  );

async function twoQuestions() {
  const chat = await chatWith({ hold: 'never', script: [{ text: 'First answer' }, { text: 'Second answer' }] });
  await chat.ask('First question');
  await chat.ask('Second question');
  return chat;
}

test('an imported chat file goes on with the very request of its original, and has no text that was taken out', async () => {
  const files = { 'a.md': 'Private one', 'b.md': 'Private two', 'c.md': 'Gamma' };
  const chat = await chatWith({ files, script: [{ text: 'Hello.' }] });
  const { session } = chat;
  const ended = chat.ask('Private words', 'a.md', 'b.md', 'c.md');
  await chat.held(0);
  await session.choose({ kind: 'switch', target: chat.part('a.md').key, on: false });
  await session.choose({ kind: 'edit', target: chat.part('b.md').key, text: 'Private three' });
  await session.choose({ kind: 'edit', target: chat.part('b.md').key, text: 'Beta' });
  await chat.settled(() => session.choose({ kind: 'edit', target: chat.part('Private words').key, text: 'Public' }));
  await session.runner.sendHeld();
  await ended;
  const text = await exported('chat.jsonl', session);
  expect(text).not.toContain('Private');

  const { environment } = session;
  const copy = await importedFrom(await chatInText('c', text, environment), chat.workspace, `${folderWith()}/c.jsonl`);
  const imported = new Session(copy, environment, () => undefined);
  expect((await imported.next.rebuild()).request.body).toBe((await chat.settled()).request.body);
});

test.each(['chat.md', 'chat.html', 'chat.jsonl'])(
  'a damaged request costs %s none of the conversation',
  async (name) => {
    const chat = await twoQuestions();
    const lines = chat.log().split('\n');
    const damaged = lines.findIndex((line) => line.startsWith('{"type":"request"'));
    writeFileSync(chat.file, lines.with(damaged, '{"type":"requ').join('\n'));
    const text = await exported(name, new RecordedChat(await Chat.open(chat.file), chat.session.environment));
    if (name !== 'chat.jsonl') expect(text).toContain(`damaged or cut short at line ${damaged + 1}.`);
    // The second request is stored as a change to the first, so the page can show neither.
    expect(text).toMatch(name === 'chat.html' ? /copy of this request is damaged/ : /First question[^]*Second answer/);
  },
);

test.each(['chat.md', 'chat.html', 'counts.html', 'chat.jsonl'])(
  'a bad line of a request file costs %s that line',
  async (name) => {
    const { environment } = (await chatWith()).session;
    const text = [JSON.stringify(chatBody('One')), '{"model":', JSON.stringify(chatBody('One', 'Fine.', 'Two'))].join(
      '\n',
    );
    const page = await exported(name, new RecordedChat(await chatInText('r.jsonl', text, environment), environment));
    expect([page.includes('Two'), page.includes('at line 2.')]).toEqual([
      name !== 'counts.html',
      name !== 'chat.jsonl',
    ]);
  },
);

test('a page shows why a round failed, and does not offer to set up the model', async () => {
  const chat = await chatWith({ hold: 'never', script: [{ status: 401 }] });
  await chat.ask('First question');
  expect(chat.log()).toContain('"needsSetUp":true');
  const page = await exported('chat.html', chat.session);
  expect([page.includes('refused the key'), page.includes('"needsSetUp":true')]).toEqual([true, false]);
});

test('a chat file that is cut short says so, even if it is cut between two lines', async () => {
  const { session } = await twoQuestions();
  const whole = await exported('chat.jsonl', session);
  const noticesFor = async (text) => damageNotices(await chatInText('c', text, session.environment)).length;
  const cuts = [whole, whole.slice(0, -20), whole.replace(/.*\n$/, '')];
  expect(await Promise.all(cuts.map(noticesFor))).toEqual([0, 1, 1]);
});

test('a value that is redacted after it was sent is in no export', async () => {
  const { session } = await twoQuestions();
  session.environment.redacted.add('First question');
  for (const { name } of exportKinds) expect(await exported(name, session)).not.toContain('First question');
  const copy = await chatInText('c', await exported('log.jsonl', session), session.environment);
  const [{ fidelity, request }] = copy.transcript.allRounds;
  expect([fidelity, copy.requestOf(request).body]).toEqual(['masked', expect.stringContaining('[masked]')]);
});
