import fc from 'fast-check';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Chat } from '../../src/rounds/chat';
import { ask, button, openEditor } from '../support/editor';
import { modelServer } from '../support/model-server';

let [editor, server, chat] = [];
const command = 'node slow.js';

async function openChat() {
  await editor.command('Context Inspector: Open Chat');
  chat = await editor.chat();
}

beforeAll(async () => {
  server = await modelServer();
  editor = await openEditor({
    files: { 'slow.js': "require('fs').appendFileSync('ran.txt', 'x'); setTimeout(() => {}, 300);", 'ran.txt': '' },
    settings: {
      'contextInspector.models': [{ model: 'gpt-4o', baseUrl: server.baseUrl }],
      'contextInspector.hold': 'never',
      'contextInspector.alwaysAllow': [`command:${command}`],
    },
  });
  await openChat();
});
afterAll(async () => {
  server.close();
  await editor.close();
});

test('a reply goes on streaming through a hidden and a reloaded webview', async () => {
  server.script.push({ text: 'A reply that never ends', hang: true });
  await ask(chat, 'Hello');
  await chat.getByText('never ends').waitFor();
  await editor.command('View: Show Explorer');
  await editor.command('Developer: Reload Webviews');
  await openChat();
  await chat.getByText('Replying…').waitFor();
  await button(chat, 'Stop').click();
  await chat.getByText('You stopped this reply').waitFor();
  expect([server.received.length, await chat.getByText('never ends').count()]).toEqual([1, 1]);
});

test.each(fc.sample(fc.noBias(fc.nat(900)), { seed: 5, numRuns: 5 }))(
  'the host is killed %i ms into a run, and the chat is back with nothing repeated',
  async (delay) => {
    const host = Number(
      execFileSync('pgrep', ['-n', '-g', String(editor.serverPid), '-f', 'type=extensionHost'], { encoding: 'utf8' }),
    );
    const call = { calls: [['run_command', { command }]] };
    server.script.splice(0, Infinity, call, call, { text: 'Streaming', hang: true });
    const before = server.received.length;
    await ask(chat, `Run ${delay}`);
    await expect.poll(() => server.received.length, { interval: 5 }).toBeGreaterThan(before);
    await editor.page.waitForTimeout(delay);
    process.kill(host, 'SIGKILL');
    await editor.reload();
    const effects = () => [server.received.length, readFileSync(path.join(editor.project, 'ran.txt'), 'utf8').length];
    const [sent, ran] = effects();
    await openChat();
    await chat.locator('.question-text', { hasText: `Run ${delay}` }).waitFor();
    await chat.locator('.meter').waitFor();
    const { damagedLines, transcript } = await Chat.open(editor.logs()[0]);
    expect([damagedLines, effects()]).toEqual([[], [sent, ran]]);
    expect([
      transcript.allRounds.length >= sent,
      transcript.allRounds.filter((round) => round.ran.size).length >= ran,
    ]).toEqual([true, true]);
  },
);
