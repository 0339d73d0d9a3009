/** From a bad answer in a captured round to its cause, its fix, and a test that keeps it fixed. */
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { button, openEditor } from '../support/editor';
import { seriousIn } from '../support/looks';
import { modelServer } from '../support/model-server';
import { shopAgentBody, shopFiles, yarnModel, yarnRule } from '../support/shop';

let editor, server, captured, experiment;
let hangsFrom = Infinity;
const tab = (frame, name) => frame.getByRole('tab', { name }).click();
const experimentTab = () => editor.webview('h2:has-text("Experiment on round 1")');

beforeAll(async () => {
  server = await modelServer((json) => ({ ...yarnModel(json), billed: 205, hang: server.received.length > hangsFrom }));
  editor = await openEditor({
    files: { 'AGENTS.md': shopFiles['AGENTS.md'] },
    settings: {
      'contextInspector.models': [{ model: 'gpt-4o', baseUrl: server.baseUrl }],
      'contextInspector.capture.openaiUrl': server.baseUrl,
    },
  });
  await editor.command('Context Inspector: Capture an Agent');
  await editor.row('Copy an OpenAI base URL').click();
  captured = await editor.webview('text=Its requests will appear here');
  await editor.command('Notifications: Clear All Notifications');
  const body = JSON.stringify({ ...shopAgentBody(path.join(editor.project, 'AGENTS.md')), stream: true });
  const headers = { 'user-agent': 'pi/1', authorization: 'Bearer the-key-of-the-agent' };
  await (await fetch(`${await editor.clipboard()}/chat/completions`, { method: 'POST', headers, body })).text();
  await captured.getByRole('button', { name: /^Round 1.*answered/ }).waitFor();
});
afterAll(async () => {
  server.close();
  await editor.close();
});

test('a captured round is tried again with a part off, and both replies stand side by side', async () => {
  await button(captured, 'Try again').click();
  experiment = await experimentTab();
  await experiment.getByRole('button', { name: /^Variant.*held/ }).waitFor();
  await experiment.getByRole('checkbox', { name: 'Send AGENTS.md' }).click();
  await button(experiment, 'Undo').waitFor();
  await experiment.getByLabel('Times').fill('2');
  await editor.shoot('variant-held');
  expect([server.received.length, await seriousIn(experiment)]).toEqual([1, []]);

  await button(experiment, 'Send').dblclick();
  const variant = experiment.getByRole('article', { name: 'Variant 1' });
  await expect
    .poll(() => variant.locator('.said').allTextContents())
    .toEqual(['Run pnpm add lodash.', 'Run pnpm add lodash.']);
  const original = experiment.getByRole('region', { name: 'The original reply' }).locator('.said');
  const [left, right] = await Promise.all([original.boundingBox(), variant.boundingBox()]);
  expect([await original.textContent(), left.x + left.width <= right.x]).toEqual(['Run yarn add lodash.', true]);
  await button(variant, 'Show the diff').first().click();
  expect((await variant.locator('del').allTextContents()).join('')).toContain('yarn');
  await editor.shoot('replies');
  expect(server.received.slice(1).map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
  expect(await seriousIn(experiment)).toEqual([]);
});

test('words that are selected in the captured reply start a search, which Stop ends and a reload keeps', async () => {
  await editor.page.getByRole('tab', { name: 'Captured Requests' }).click();
  await captured.getByText('This round has an experiment.').waitFor();
  await tab(captured, 'Reply');
  await captured.locator('.said').dblclick({ position: { x: 48, y: 14 } });
  await editor.picture('media/tutorial/reply.png');
  await button(captured, 'Why does it say “yarn”?').click();
  await experiment.getByLabel('Most requests').fill('60');
  await editor.shoot('search-held');
  hangsFrom = server.received.length + 7;
  await button(experiment, 'Send').click();
  await experiment.getByText(/^Sent [89] of at most 60 · \$[\d.]+ of \$/).waitFor();
  await editor.shoot('searching');
  await button(experiment, 'Stop').click();
  await experiment.getByText('It was stopped.').waitFor();
  hangsFrom = Infinity;

  await editor.reload();
  await editor.command('Context Inspector: Open Chat');
  await editor.page.getByRole('treeitem', { name: 'Experiments' }).click();
  await editor.page.getByRole('treeitem', { name: /^Experiment on round 1/ }).click();
  experiment = await experimentTab();
  await button(experiment, 'Go on').click();
  await experiment.getByText(/The search goes on from the [89] requests/).waitFor();
  await button(experiment, 'Send').click();
  await experiment.getByText('With this line: 5 of 5. Without: 0 of 5.').waitFor();
  expect(await experiment.locator('.suspect pre').allTextContents()).toEqual([yarnRule]);
});

test('the result leads to its line in AGENTS.md', async () => {
  await button(experiment, 'AGENTS.md:5').waitFor();
  await editor.picture('media/tutorial/cause.png');
  expect(await seriousIn(experiment)).toEqual([]);
  await button(experiment, 'AGENTS.md:5').click();
  await editor.page.locator('.statusbar-item', { hasText: 'Ln 5,' }).waitFor();
  await editor.page.locator('.tab.active', { hasText: 'AGENTS.md' }).waitFor();
});

async function runTests() {
  await editor.command('Test: Run All Tests');
  const run = await editor.webview('.inspector:has-text("5 requests of") >> role=button[name="Send"]');
  await editor.shoot('tests-held');
  await button(run, 'Send').click();
  return run;
}

test('a saved test fails in the Test Explorer until the line is removed', async () => {
  await button(experiment, 'Save as a test').dblclick();
  await editor.page.getByText('Each run reads AGENTS.md afresh.').first().waitFor();
  await editor.shoot('test-saved');
  await button(editor.page, 'Show Tests').click();
  const file = path.join(editor.project, '.context-inspector/tests/must-not-say-yarn.prompt-test.yaml');
  expect(readFileSync(file, 'utf8')).toMatch(/mustNotSay: \(\?i\)yarn[^]*\{\{file:AGENTS\.md\}\}/);
  const row = (state) =>
    editor.page.getByRole('treeitem', { name: new RegExp(`^Must not say “yarn” \\(${state}`) }).first();
  await row('Not yet run').waitFor();

  await runTests();
  await row('Failed').waitFor();
  await editor.shoot('test-failed');
  await editor.page.getByRole('tab', { name: /^Experiment/ }).click();
  await button(experiment, 'Remove the line').dblclick();
  await editor.page.locator('.tab.dirty', { hasText: 'AGENTS.md' }).waitFor();
  await runTests();
  await row('Passed').waitFor();
  await editor.picture('media/tutorial/test.png');
  await editor.command('File: Save All');
  await expect
    .poll(() => readFileSync(path.join(editor.project, 'AGENTS.md'), 'utf8'))
    .toBe(shopFiles['AGENTS.md'].replace(`${yarnRule}\n`, ''));
  expect(readdirSync(path.dirname(file))).toHaveLength(1);
});
