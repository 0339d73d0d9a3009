/** Someone who writes their own program brings its requests, by the clipboard, as traces and under the debugger. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { button, fromMenu, openEditor } from '../support/editor';
import { seriousIn } from '../support/looks';
import { modelServer } from '../support/model-server';
import { requestsIn } from '../support/read-requests';

const rules = Array.from(
  { length: 110 },
  (_, index) => `Rule ${index + 1}: quote the handbook where it has an answer.`,
);
const source = `import datetime

def system_prompt(customer):
    return f"""You are the support assistant of a bicycle shop.
The customer is {customer.name}, and the time is {datetime.datetime.now()}.
Never promise a refund before a mechanic has seen the bicycle.
${rules.join('\n')}"""
`;

function curlAt(time, ...turns) {
  const system = `You are the support assistant of a bicycle shop.
The customer is Ada Lovelace, and the time is 2026-10-01 ${time}.
Never promise a refund before a mechanic has seen the bicycle.
${rules.join('\n')}`;
  const said = turns.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content }));
  const body = { model: 'gpt-4o', messages: [{ role: 'system', content: system }, ...said] };
  return `curl https://api.openai.com/v1/chat/completions \\\n  -H "Authorization: Bearer $KEY" \\\n  -d '${JSON.stringify(body)}'\n`;
}

let editor, server, inspector;
const cursorAt = (line) => editor.page.locator('.statusbar-item', { hasText: `Ln ${line},` }).waitFor();
const agentsRow = (name) =>
  editor.page
    .locator('.pane', { has: editor.page.locator('.pane-header', { hasText: 'All Chats' }) })
    .getByRole('treeitem', { name });

async function paste(text) {
  await editor.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await editor.command('Context Inspector: Paste a Request');
}

beforeAll(async () => {
  server = await modelServer(({ messages }) => (messages.length > 2 ? { text: 'Noon.' } : { calls: [['clock', {}]] }));
  const launch = {
    name: 'Clock',
    type: 'node',
    request: 'launch',
    runtimeExecutable: process.execPath,
    program: path.resolve('test/support/sdk-program.mjs'),
    env: { OPENAI_BASE_URL: server.baseUrl, CONTEXT_INSPECTOR_CAPTURE: 'hold' },
  };
  editor = await openEditor({
    files: { 'shop/prompts.py': source, '.vscode/launch.json': JSON.stringify({ configurations: [launch] }) },
  });
});
afterAll(async () => {
  server.close();
  await editor.close();
});

test('a pasted curl command shows its layers, and a click on a sentence lands on its line', async () => {
  await paste(curlAt('10:42:01', 'My chain broke.') + curlAt('10:42:09', 'My chain broke.', 'Bring it in.', 'When?'));
  inspector = await editor.inspector();
  await inspector.locator('.round').last().click();
  await inspector.getByRole('region', { name: 'System' }).locator('.row.part').first().click();
  await expect
    .poll(() => inspector.locator('.written.filled').allTextContents())
    .toEqual([expect.stringContaining('Ada Lovelace'), expect.stringContaining('10:42:09')]);
  expect(await seriousIn(inspector)).toEqual([]);
  await editor.shoot('pasted');
  await inspector.locator('.written', { hasText: 'Never promise a refund' }).click();
  await editor.page.locator('.tab.active', { hasText: 'prompts.py' }).waitFor();
  await cursorAt(6);
});

test('the string has a CodeLens with its cost, and the cache break is a problem on the line with the time', async () => {
  await editor.page.locator('.codelens-decoration', { hasText: /\d tokens\s·\s\$[\d.]+\sover\s2\srounds/ }).waitFor();
  await editor.command('Problems: Focus on Problems View');
  await editor.page.locator('.markers-panel .monaco-list-row', { hasText: /cache.*\[Ln 5,/i }).waitFor();
  await editor.shoot('source');
});

test('an export to a collector waits for approval, and then sends its spans', async () => {
  const received = [];
  const collector = createServer(async (request, response) => {
    received.push(await buffer(request));
    response.end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void collector.close());
  await once(collector, 'listening');
  await editor.command('Notifications: Clear All Notifications');
  await fromMenu(inspector, 'Export…');
  await editor.row('OpenTelemetry spans with text').click();
  await editor.answer('The base URL', `http://127.0.0.1:${collector.address().port}`);
  await editor.answer('Its headers', '');
  const held = await editor.webview('text=This sends 2 rounds');
  await editor.shoot('export');
  expect(received).toEqual([]);
  await held.getByRole('button', { name: /^Send/ }).click();
  await editor.page.locator('.notification-toast', { hasText: '2 rounds went to' }).waitFor();
  expect((await requestsIn(received[0])).requests).toHaveLength(2);
});

test('text with no request in it is refused with what was looked for', async () => {
  await editor.command('View: Close All Editors');
  await paste('Dear Ada, your bicycle is ready.');
  await editor.page.locator('.notification-toast', { hasText: 'Looked for' }).waitFor();
});

test('an instrumented program in the traced terminal appears in the list, and opens with its bills', async () => {
  await editor.command('Context Inspector: Capture an Agent');
  await editor.row('Receive its OpenTelemetry traces').click();
  await editor.page.locator('.terminal-wrapper.active .xterm').click();
  const program = path.resolve('test/support/traced-program.mjs');
  await editor.page.keyboard.type(`OPENAI_BASE_URL=${server.baseUrl} '${process.execPath}' '${program}'\n`);
  await agentsRow(/Say hello to Ada/).click();
  const traced = await editor.webview('text=Round 2');
  await traced.getByText('rebuilt, billed 100').waitFor();
  await editor.shoot('traced');
});

test('under F5 a program’s request is held, as its launch configuration asks', async () => {
  await editor.command('View: Close All Editors');
  const before = server.received.length;
  await editor.command('Debug: Start Debugging');
  const held = await editor.webview('text=held, not sent');
  await editor.shoot('debugged');
  expect(server.received).toHaveLength(before);
  await button(held, 'Send').click();
  await expect.poll(() => server.received.length).toBe(before + 1);
  await editor.command('Debug: Stop');
});
