import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { chatBody } from '../support/capture';
import { button, openEditor } from '../support/editor';
import { token } from '../support/findings';
import { modelServer } from '../support/model-server';

const rules = Array.from({ length: 40 }, (_, index) => `Rule ${index + 1} is to be followed at all times.`);
let editor, server, inspector, address;

const post = (program, ...texts) =>
  fetch(`${address}/chat/completions`, {
    method: 'POST',
    headers: { 'user-agent': program },
    body: JSON.stringify(chatBody(...texts)),
  }).then(async (response) => (await response.text(), response.status));

const heldCount = (count) => editor.page.locator('.statusbar-item', { hasText: `${count} captured, held` }).waitFor();
const section = (name) =>
  editor.page.locator('.pane', { has: editor.page.getByRole('heading', { name, exact: true }) });

async function startCapture() {
  await editor.command('Context Inspector: Capture an Agent');
  await editor.row('Copy an OpenAI base URL').click();
  inspector = await editor.webview('text=Hold every round');
  address = await editor.clipboard();
}

async function deleteCaptured(name) {
  const row = section('All Chats').getByRole('treeitem', { name });
  await row.hover();
  await row.getByLabel(/^Delete/).click();
  await editor.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Delete' }).click();
}

beforeAll(async () => {
  server = await modelServer(() => ({ text: 'Fine.' }));
  editor = await openEditor({
    files: { 'AGENTS.md': rules.join('\n') },
    settings: { 'contextInspector.capture.openaiUrl': server.baseUrl, 'contextInspector.capture.hold': 'every' },
  });
  await startCapture();
});
afterAll(async () => {
  server.close();
  await editor.close();
});

test.each([
  ['Send', 200, 'Refuse', 400],
  ['Refuse', 400, 'Send', 200],
])(
  'two clicks on “%s”, 200 ms apart, decide one of two held requests',
  async (twice, firstStatus, once, secondStatus) => {
    const first = post('one', `Is “${twice}” clicked first?`);
    await heldCount(1);
    const second = post('another', `Is “${once}” clicked later?`);
    await inspector.getByText('1 more request is waiting').waitFor();
    await inspector.locator('.resting').waitFor({ state: 'detached' });
    const { x, y } = await button(inspector, twice).boundingBox();
    await editor.page.mouse.click(x + 10, y + 10);
    await editor.page.waitForTimeout(200);
    await editor.page.mouse.click(x + 10, y + 10);
    expect(await first).toBe(firstStatus);
    await editor.page.waitForTimeout(1000);
    await heldCount(1);
    await button(inspector, once).click();
    expect(await second).toBe(secondStatus);
  },
);

test('a request with a secret cannot be sent until that is decided, and a switch outlasts a reload', async () => {
  const said = ['A private remark', 'Fine.', `Use ${token}`];
  const answer = post('third', ...said);
  await inspector.getByText('Redact the secret or allow it first').waitFor();
  await button(inspector, 'Redact').click();
  await inspector.getByText('Redact the secret or allow it first').waitFor({ state: 'detached' });
  await inspector.getByRole('checkbox', { name: 'Send A private remark' }).click();
  await inspector.getByText('left out: switched off').first().waitFor();
  await button(inspector, 'Send').click();
  await answer;

  await editor.page.waitForTimeout(1000);
  await editor.reload();
  await startCapture();
  const next = post('third', ...said, 'Fine.', rules.slice(0, 20).join('\n'));
  await button(inspector, 'Send').click();
  await next;
  expect(server.received.slice(-2).map(({ body }) => /private remark|ghp_/.test(body))).toEqual([false, false]);
});

test('Problems loses a captured warning when its file is fixed, and the inspector a chat that is deleted', async () => {
  await editor.command('View: Focus Problems');
  const problem = editor.page.locator('.markers-panel').getByText('AGENTS.md is cut at line 21');
  await problem.waitFor();
  writeFileSync(path.join(editor.project, 'AGENTS.md'), rules.slice(0, 20).join('\n'));
  await problem.waitFor({ state: 'detached' });

  await editor.command('Context Inspector: Open Chat');
  await section('All Chats')
    .getByRole('treeitem', { name: / third / })
    .click();
  await inspector.getByText(/^third/).waitFor();
  await deleteCaptured(/ third /);
  await inspector.getByText(/^third/).waitFor({ state: 'detached' });
});

test('Problems loses a captured warning when its chat is deleted, and when capture is stopped', async () => {
  writeFileSync(path.join(editor.project, 'AGENTS.md'), rules.join('\n'));
  const problem = editor.page.locator('.markers-panel').getByText('AGENTS.md is cut at line 11');
  async function sendCutRules(program) {
    const answer = post(program, rules.slice(0, 10).join('\n'));
    await button(inspector, 'Send').click();
    await answer;
    await section('All Chats').getByRole('treeitem', { name: program }).waitFor();
    await problem.waitFor();
  }
  await sendCutRules('fourth');
  await deleteCaptured(/ fourth /);
  await problem.waitFor({ state: 'detached' });

  await sendCutRules('fifth');
  // The findings of a request that is on the screen are listed for as long as it is.
  await editor.command('View: Close All Editors');
  await editor.command('Context Inspector: Stop Capturing');
  await problem.waitFor({ state: 'detached' });
});

test('after a reload with the Chat section collapsed, All Chats lists the stored chats', async () => {
  await section('Chat')
    .locator('.pane-header')
    .click({ position: { x: 40, y: 10 } });
  await section('Chat').locator('.pane-header[aria-expanded=false]').waitFor();
  await editor.page.waitForTimeout(1000);
  await editor.reload();
  await section('Chat').locator('.pane-header[aria-expanded=false]').waitFor();
  await section('All Chats')
    .getByRole('treeitem', { name: /^Is .* one / })
    .waitFor();
  expect(await section('All Chats').locator('.welcome-view-content:visible').count()).toBe(0);
});
