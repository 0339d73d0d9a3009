/** The same verbs on a chat from each source. In each, round 2 edits the first question and drops the tool `calculate`. */
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { chatBody } from '../support/capture';
import { ask, button, openEditor, totalOf } from '../support/editor';
import { exported } from '../support/exported';
import { modelServer } from '../support/model-server';

const rules = Array.from({ length: 600 }, (_, index) => `Rule ${index + 1} is to be followed at all times.`);
const firstQuestion = (name, colour) => `Is the ${name} chat about a ${colour} zebra?`;

/** Two requests of a program that cuts AGENTS.md short. */
function requestsOf(name) {
  const instructions = `<project_instructions path="/w/AGENTS.md">\n${rules.slice(0, 500).join('\n')}\n</project_instructions>`;
  const body = (tools, ...texts) => ({
    model: 'gpt-4o',
    stream: true,
    tools: tools.map((each) => ({
      type: 'function',
      function: { name: each, description: 'Works out the exact answer.' },
    })),
    messages: [{ role: 'system', content: `You help.\n${instructions}` }, ...chatBody(...texts).messages],
  });
  return [
    body(['calculate', 'search'], firstQuestion(name, 'green')),
    body(['search'], firstQuestion(name, 'purple'), 'Fine.', 'And then?'),
  ];
}

let sendCaptured;

const sources = [
  {
    name: 'own',
    word: 'Round',
    forks: true,
    async open(editor) {
      await editor.command('Context Inspector: Inspect Prompt');
      const inspector = await editor.inspector();
      await editor.command('Context Inspector: Open Chat');
      const chat = await editor.chat();
      await ask(chat, firstQuestion('own', 'green'));
      await button(chat, 'Regenerate').waitFor();
      await chat.getByLabel('Message', { exact: true }).fill('And then?');
      await inspector.getByRole('button', { name: /^Conversation/ }).click();
      await inspector.getByRole('button', { name: /^Is the own chat/ }).click();
      await button(inspector, 'Edit').click();
      await inspector.getByLabel(/^Text of/).fill(firstQuestion('own', 'purple'));
      await button(inspector, 'Apply').click();
      await inspector.getByRole('tab', { name: /^Tools/ }).click();
      await inspector.getByRole('checkbox', { name: 'Send calculate' }).click();
      await inspector.getByText('left out: switched off').waitFor();
      await chat.getByLabel('Message', { exact: true }).press('Enter');
      await inspector.getByRole('button', { name: /^Round 2.*answered/ }).waitFor();
      return inspector;
    },
    // Our sent rounds stay as they are, and a fix is made on the draft.
    toChangeable: (inspector) => button(inspector, 'Go to the draft').click(),
  },
  {
    name: 'captured',
    word: 'Round',
    async open(editor) {
      await editor.command('Context Inspector: Capture an Agent');
      await editor.row('Copy an OpenAI base URL').click();
      const inspector = await editor.webview('text=Its requests will appear here');
      const url = `${await editor.clipboard()}/chat/completions`;
      const headers = { 'user-agent': 'pi/1', 'session-id': 's' };
      sendCaptured = async (body) => (await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) })).text();
      for (const body of requestsOf('captured')) await sendCaptured(body);
      return inspector;
    },
  },
  {
    name: 'file',
    word: 'Request',
    async open(editor) {
      await editor.command('View: Show Explorer');
      // A menu that opens before the editor has read its extensions lacks their entries.
      const entry = editor.page.getByRole('menuitem', { name: 'Inspect Request File' });
      const openMenu = async () => {
        await editor.page.keyboard.press('Escape');
        await editor.page.getByRole('treeitem', { name: 'requests.jsonl' }).click({ button: 'right' });
        await entry.waitFor({ timeout: 3000 });
      };
      await vi.waitFor(openMenu, { timeout: 30_000 });
      await editor.menu('Inspect Request File');
      return editor.inspector();
    },
  },
];

describe.each(sources)('the $name chat', ({ name, word, forks, open, toChangeable }) => {
  let editor, server, inspector;
  const requestFile = requestsOf('file')
    .map((body) => JSON.stringify(body))
    .join('\n');
  beforeAll(async () => {
    server = await modelServer(() => ({ text: 'Fine.' }));
    editor = await openEditor({
      files: {
        'AGENTS.md': rules.join('\n'),
        'requests.jsonl': requestFile,
        '.context-inspector/config.json': '{"retrievalTokens": 0}',
      },
      settings: {
        'contextInspector.models': [{ model: 'gpt-4o', baseUrl: server.baseUrl }],
        'contextInspector.hold': 'never',
        'contextInspector.capture.openaiUrl': server.baseUrl,
      },
    });
    inspector = await open(editor);
  });
  afterAll(async () => {
    server.close();
    await editor.close();
  });
  const round = (number) => inspector.getByRole('button', { name: new RegExp(`^${word} ${number}`) });
  const tab = (title) => inspector.getByRole('tab', { name: title }).click();

  test('Changes has the diff of an edited part, and the text of a removed one', async () => {
    await round(2).click();
    await tab(`Changes since ${word.toLowerCase()} 1`);
    const detail = inspector.getByRole('region', { name: 'Selected change' });
    await detail.locator('ins').waitFor();
    expect([await detail.locator('del').allTextContents(), await detail.locator('ins').allTextContents()]).toEqual([
      ['green'],
      ['purple'],
    ]);
    const kinds = inspector.locator('.change:not(.recounted) .change-kind');
    expect(await kinds.allTextContents()).toEqual(['removed', 'edited', 'added', 'added']);
    await inspector.locator('.change.removed').getByRole('button').click();
    await detail.getByText('"name":"calculate"').waitFor();
  });

  test('Problems has its finding', async () => {
    await editor.command('View: Focus Problems');
    await editor.page
      .locator('.markers-panel')
      .getByText(/AGENTS\.md is (cut at line 501|\d+% of the prompt)/)
      .first()
      .waitFor();
    await editor.command('View: Toggle Panel Visibility');
  });

  test('a round is annotated', async () => {
    await editor.command('Context Inspector: Annotate Round');
    await editor.row(`${word} 2`).click();
    await editor.answer('A note for you', `A note on the ${name} chat`);
    await inspector.getByText(`Note: A note on the ${name} chat`).waitFor();
  });

  test('a fix changes the request that is not sent, and Undo takes it back', async () => {
    const sent = await totalOf(inspector);
    await toChangeable?.(inspector);
    await button(inspector.getByRole('region', { name: 'Findings' }), 'Leave out').click();
    await expect.poll(() => totalOf(inspector)).toBeLessThan(sent - 4000);
    await tab('Request body');
    await expect
      .poll(() => inspector.locator('pre.text').textContent())
      .toMatch(/^(?![^]*(Rule 7|left this out))[^]*purple/);
    await button(inspector, 'Undo').click();
    await expect.poll(() => totalOf(inspector)).toBeGreaterThan(sent - 100);
    await round(2).click();
    await expect.poll(() => totalOf(inspector)).toBe(sent);
    expect(readFileSync(path.join(editor.project, 'requests.jsonl'), 'utf8')).toBe(requestFile);
  });

  test.runIf(name === 'captured')('a tool that stayed off in a later round is switched on again from it', async () => {
    await tab(/^Tools/);
    const tool = inspector.getByRole('checkbox', { name: 'Send search' });
    await tool.click();
    await inspector.getByText('left out: switched off').waitFor();
    await sendCaptured(requestsOf(name)[1]);
    await inspector.getByRole('button', { name: /^Round 3.*answered/ }).click();
    await button(inspector, 'Undo').waitFor();
    await tool.click();
    await inspector.getByRole('button', { name: /^Edited copy.*of round 3/ }).waitFor();
    await sendCaptured(requestsOf(name)[1]);
    expect(server.received.slice(-2).map(({ body }) => body.includes('"search"'))).toEqual([false, true]);
  });

  test('Compare takes its rounds', async () => {
    await editor.command('Context Inspector: Compare Rounds');
    await editor.row(`${word} 2`).click();
    await editor.page.getByPlaceholder('with what?').waitFor();
    await editor.row(`${word} 1`).click();
    const comparison = await editor.webview('.comparison');
    expect(await comparison.getByRole('region', { name: 'Changes' }).textContent()).toMatch(
      new RegExp(`removedcalculate.*edited${firstQuestion(name, 'purple').slice(0, -1)}`),
    );
    await editor.command('View: Close Editor');
  });

  test('it is exported in every form, and its chat file is imported with its note', async () => {
    const text = async (label, file) => readFileSync(await exported(editor, label, file), 'utf8');
    expect(await text('Markdown', 'chat.md')).toMatch(
      new RegExp(`Is the ${name} chat.*And then\\?.*A note on the ${name} chat`, 's'),
    );
    expect(await text('Web page', 'chat.html')).toContain(firstQuestion(name, 'purple'));
    expect(await text('Counts only', 'counts.html')).not.toContain('zebra');
    await exported(editor, 'Chat file', 'chat.jsonl');
    await editor.command('View: Close All Editors');
    await editor.command('Context Inspector: Import Chat');
    await editor.row('chat.jsonl').click();
    if (forks) await editor.command('Context Inspector: Inspect Prompt');
    inspector = await editor.inspector();
    await round(2).click();
    await inspector.getByText(`Note: A note on the ${name} chat`).waitFor();
  });

  test(forks ? 'it is forked' : 'it is continued in our own chat', async () => {
    await button(inspector, 'More').click();
    expect(await inspector.getByRole('menuitem').first().textContent()).toBe(
      forks ? 'Fork here' : 'Continue from here',
    );
    await editor.page.keyboard.press('Escape');
    await editor.command('Context Inspector: Fork Chat');
    await editor.row(`${word} 2`).click();
    if (forks) await inspector.getByRole('button', { name: /^Round 2.*held/ }).waitFor();
    else await (await editor.chat()).getByText(firstQuestion(name, 'purple')).waitFor();
  });
});
