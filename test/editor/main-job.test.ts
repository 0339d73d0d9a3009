import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { formatIds } from '../../src/formats/formats';
import { Chat } from '../../src/rounds/chat';
import { roundsOf } from '../../src/rounds/transcript';
import { ask, button, openEditor, setUpModel, totalOf } from '../support/editor';
import { modelServer } from '../support/model-server';

describe.each(formatIds)('%s, from the installed VSIX', (format) => {
  let editor, server, chat, inspector;
  beforeAll(async () => {
    server = await modelServer(
      {
        text: 'Searching.',
        calls: [
          ['search_text', { query: 'parseOptions' }],
          ['calculate', { expression: '4837 * 9216' }],
        ],
      },
      { reasoning: 'Read it.', calls: [['read_file', { path: 'lib/command.js', start_line: 1, end_line: 20 }]] },
      { text: 'See lib/command.js:12. <script>alert(1)</script>\n\n```js\nconst a = 1;\n```', billed: 4321 },
    );
    editor = await openEditor({
      files: { 'AGENTS.md': 'Never use semicolons.' },
      settings: { 'contextInspector.hold': 'every' },
    });
  });
  afterAll(async () => {
    server.close();
    await editor.close();
  });
  const tab = (name) => inspector.getByRole('tab', { name }).click();

  test('Inspect Prompt opens on the empty draft with nothing set up', async () => {
    await editor.command('Context Inspector: Inspect Prompt');
    inspector = await editor.inspector();
    await inspector.getByText('this assumes OpenAI’s gpt-6-luna').waitFor();
    expect(await totalOf(inspector)).toBeGreaterThan(100);
  });

  test('the figures follow an attachment and a switch', async () => {
    await setUpModel(editor, { baseUrl: server.baseUrl, format, model: 'gpt-4o', key: 'key-for-tests' });
    await inspector.getByText('Context window 128,000').waitFor();
    await editor.command('Context Inspector: Open Chat');
    chat = await editor.chat();
    await chat.getByLabel('Message', { exact: true }).pressSequentially('@lib/option');
    await chat.getByRole('option', { name: 'option.js' }).click();
    const documents = inspector.getByRole('region', { name: 'Documents' });
    await documents.getByRole('checkbox', { name: 'Send lib/option.js', exact: true }).waitFor();
    // The name stays in the message, where it would retrieve passages while the totals are compared.
    await chat.getByLabel('Message', { exact: true }).fill('');
    await inspector.locator('.row', { hasText: 'retrieval' }).waitFor({ state: 'detached' });
    expect(await totalOf(inspector)).toBeGreaterThan(2000);
    const before = await totalOf(inspector);
    await inspector.getByRole('checkbox', { name: 'Send AGENTS.md' }).click();
    await inspector.getByText('left out: switched off').first().waitFor();
    expect(await totalOf(inspector)).toBeLessThan(before);
  });

  test('Stop at a hold sends nothing', async () => {
    await ask(chat, 'How are <|endoftext|> options parsed?');
    await chat.getByText('Round 1 is waiting for you').waitFor();
    await button(inspector, 'Stop').click();
    await expect.poll(() => chat.getByLabel('Message', { exact: true }).inputValue()).toContain('options parsed');
    expect([server.received, editor.logs()]).toEqual([[], []]);
  });

  test('over three rounds the server receives the bytes of the Request body tab and of the log', async () => {
    await chat.getByLabel('Message', { exact: true }).press('Enter');
    const ways = [
      () => button(chat, 'Send').click(),
      () => button(inspector, 'Send').click(),
      () => editor.page.keyboard.press('Control+Alt+Enter'),
    ];
    const shown = [];
    for (const [index, send] of ways.entries()) {
      await inspector.getByRole('button', { name: new RegExp(`Round ${index + 1}.*held`) }).waitFor();
      await tab('Layers');
      await tab('Request body');
      await inspector.locator('pre.text', { hasText: 'options parsed' }).waitFor();
      shown.push(await inspector.locator('pre.text').textContent());
      expect(server.received).toHaveLength(index);
      await send();
    }
    await button(chat, 'Regenerate').waitFor();
    const logged = await Chat.open(editor.logs()[0]);
    expect(server.received.map(({ body }) => body)).toEqual(shown);
    expect(roundsOf(logged.transcript).map(({ request }) => logged.requestOf(request).body)).toEqual(shown);
    expect(shown[2]).toMatch(/File lib\/option.js.*44577792.*EventEmitter/);
    expect(shown[2]).not.toContain('semicolons');
    expect(Object.values(server.received[0].headers).join()).toContain('key-for-tests');
  });

  test('a sent round shows its reply and its changes', async () => {
    await inspector.getByRole('button', { name: /^Round 3/ }).click();
    await tab('Reply');
    expect(await inspector.getByRole('tabpanel').textContent()).toContain('4,321');
    await tab('Changes since round 2');
    expect(await inspector.getByRole('tabpanel').textContent()).toContain('addedread_file “lib/command.js”');
  });

  test('the answer is text, its code can be copied, and its reference opens the file', async () => {
    await chat.getByText('<script>alert(1)</script>').waitFor();
    await button(chat, 'Copy').click();
    await expect.poll(editor.clipboard).toBe('const a = 1;');
    await chat.getByRole('link', { name: 'lib/command.js:12' }).click();
    await expect.poll(() => editor.page.locator('#status\\.editor\\.selection').textContent()).toContain('Ln 12');
  });
});
