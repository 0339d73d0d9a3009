import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { agents, runAgent } from '../support/agents';
import { button, openEditor } from '../support/editor';
import { modelServer } from '../support/model-server';

let [editor, upstream, addresses, inspector] = [];

beforeAll(async () => {
  upstream = await modelServer();
  editor = await openEditor({
    files: { 'a.txt': 'Alpha', 'AGENTS.md': 'Never use semicolons.' },
    settings: {
      'contextInspector.capture.anthropicUrl': upstream.baseUrl,
      'contextInspector.capture.openaiUrl': upstream.baseUrl,
      'contextInspector.capture.hold': 'every',
    },
  });
  await editor.command('Context Inspector: Capture an Agent');
  await editor.row('Copy an Anthropic base URL').click();
  inspector = await editor.webview('text=Its requests will appear here');
  addresses = { anthropic: await editor.clipboard() };
});
afterAll(async () => {
  upstream.close();
  await editor.close();
});

const heldRound = (round) =>
  inspector.locator('.round', { hasText: new RegExp(`Round ${round}.*held, not sent`) }).waitFor();

test('a real agent’s request is held, and a tool that is switched off stays off', async () => {
  upstream.script.push({ calls: [agents.pi.call] }, { text: 'Hello, Ada.' });
  const output = runAgent(agents.pi, addresses, editor.project);
  await heldRound(1);
  await inspector.getByText('AGENTS.md arrived whole').waitFor();
  await inspector.getByRole('tab', { name: 'Tools 5' }).click();
  await inspector.getByRole('checkbox', { name: 'Send bash' }).click();
  await inspector.getByRole('tab', { name: 'Tools 4' }).waitFor();
  expect(upstream.received).toEqual([]);
  await button(inspector, 'Send').click();
  await heldRound(2);
  await button(inspector, 'Send').click();
  expect(await output).toContain('Hello, Ada.');
  expect(
    upstream.received.map(({ json }) =>
      json.tools
        .filter((tool) => !tool.defer_loading)
        .map(({ name }) => name)
        .sort(),
    ),
  ).toEqual(Array(2).fill(['edit', 'read', 'write']));
});

test.each(['pi', 'Claude Code'].filter((name) => agents[name]))(
  'a refused request of %s and its retries never reach upstream',
  async (name) => {
    const before = upstream.received.length;
    const output = runAgent(agents[name], addresses, editor.project);
    await heldRound(1);
    await button(inspector, 'Refuse').click();
    expect([await output, upstream.received.length]).toEqual([
      expect.stringContaining('You refused this request'),
      before,
    ]);
  },
);

test('a program in the capture terminal needs no set-up, and a retry after a refusal is refused unasked', async () => {
  const before = upstream.received.length;
  await editor.command('Context Inspector: Capture an Agent');
  await editor.row('Any program').click();
  await editor.page.locator('.terminal-wrapper.active .xterm').click();
  const program = `"${process.execPath}" "${path.resolve('test/support/sdk-program.mjs')}"`;
  await editor.page.keyboard.type(`${program} || ${program}\n`);
  await inspector.getByText('OpenAI: Say hello to Ada').waitFor();
  await button(inspector, 'Refuse').click();
  await inspector.getByText('A retry of OpenAI was refused').waitFor();
  expect(upstream.received).toHaveLength(before);
});
