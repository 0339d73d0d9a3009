import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Chat } from '../../src/rounds/chat';
import { roundsOf } from '../../src/rounds/transcript';
import { chatBody } from '../support/capture';
import { captureCli, cli } from '../support/cli';
import { folderWith } from '../support/files';
import { modelServer } from '../support/model-server';

test('a command is pointed at the proxy, gets a line for each round, and gives its status', async () => {
  const upstream = await modelServer({ calls: [['clock', {}]] }, { text: 'Noon.' });
  onTestFinished(upstream.close);
  const run = (...command) =>
    captureCli(folderWith(), ['--upstream', upstream.baseUrl, '--', process.execPath, ...command]).ended;
  expect(await run(path.resolve('test/support/sdk-program.mjs'))).toMatchObject({
    status: 0,
    stderr: 'Noon.\n',
    lines: [1, 2].map((round) =>
      expect.stringMatching(`^OpenAI, chat 1, round ${round} · gpt-4o · \\d+ tokens.*billed 100$`),
    ),
  });
  expect((await run('-e', 'process.exit(3)')).status).toBe(3);
});

test('the rounds of several chats follow each other in one file, and what they share is written once', async () => {
  const upstream = await modelServer(() => ({ text: 'Fine.' }));
  onTestFinished(upstream.close);
  const root = folderWith();
  const capture = captureCli(root, ['--upstream', upstream.baseUrl, '--out', 'chat.jsonl']);
  const address = await capture.address();
  const shared = 'A text that every chat begins with.';
  const bodies = [
    chatBody(shared, 'Well?', 'Apples'),
    chatBody(shared, 'Well?', 'Pears'),
    chatBody(shared, 'Well?', 'Apples', 'Fine.', 'More'),
  ].map((body) => JSON.stringify(body));
  for (const body of bodies) await (await fetch(`${address}/chat/completions`, { method: 'POST', body })).text();
  // Windows has no signal that lets a process finish its work.
  if (process.platform === 'win32') await expect.poll(capture.linesSoFar).toHaveLength(4);
  const { lines } = await capture.stop();
  expect(lines.slice(1).map((line) => /chat \d, round \d/.exec(line)[0])).toEqual([
    'chat 1, round 1',
    'chat 2, round 1',
    'chat 1, round 2',
  ]);
  const chat = await Chat.open(path.join(root, 'chat.jsonl'));
  const rounds = roundsOf(chat.transcript);
  expect(rounds.map(({ request }) => chat.requestOf(request).body)).toEqual(bodies);
  expect(rounds.map(({ request }) => JSON.stringify(request.body).includes(shared))).toEqual([true, false, false]);
});

test('the user’s own proxy carries what goes upstream', async () => {
  const own = createServer((request, response) => response.end(request.url)).listen(0, '127.0.0.1');
  await once(own, 'listening');
  onTestFinished(() => own.close().closeAllConnections());
  const capture = captureCli(folderWith(), ['--upstream', 'http://upstream.invalid/v1'], {
    ...process.env,
    http_proxy: `http://127.0.0.1:${own.address().port}`,
    no_proxy: '',
    NO_PROXY: '',
    npm_config_http_proxy: '',
  });
  expect(await (await fetch(`${await capture.address()}/models`)).text()).toBe('http://upstream.invalid/v1/models');
});

test('a program that npm installed as a script is found on the PATH, and gets its arguments as they were typed', async () => {
  const root = folderWith({
    'mes outils/print.cjs': 'console.log(JSON.stringify(process.argv.slice(2)));',
    'mes outils/agent': `#!/bin/sh\nexec "${process.execPath}" "$(dirname "$0")/print.cjs" "$@"\n`,
    'mes outils/agent.cmd': `@"${process.execPath}" "%~dp0print.cjs" %*\r\n`,
  });
  const folder = path.join(root, 'mes outils');
  chmodSync(path.join(folder, 'agent'), 0o755);
  const typed = ['two words', 'url="http://a/b"', 'café'];
  const { lines, status } = await captureCli(root, ['--upstream', 'http://127.0.0.1', '--', 'agent', ...typed], {
    ...process.env,
    PATH: folder + path.delimiter + process.env.PATH,
  }).ended;
  expect({ status, printed: JSON.parse(lines[0]) }).toEqual({ status: 0, printed: typed });
});

const asker = `fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', body: process.argv[1] })
  .then(async ({ body }) => { for await (const _ of body) console.log('Heard'); })`;

test.skipIf(process.platform === 'win32').each([
  ['no command', false, 0],
  ['a command', true, 129],
])('with %s, the round in flight is logged when the terminal closes', async (_, hasCommand, status) => {
  const upstream = createServer((request, response) =>
    request.resume().on('end', () => response.write('data: {"choices":[{"delta":{"content":"Hel"}}]}\n\n')),
  ).listen(0, '127.0.0.1');
  await once(upstream, 'listening');
  onTestFinished(() => upstream.close().closeAllConnections());
  const [root, body] = [folderWith(), JSON.stringify(chatBody('Hi'))];
  const capture = captureCli(root, [
    ...['--upstream', `http://127.0.0.1:${upstream.address().port}`, '--out', 'chat.jsonl'],
    ...(hasCommand ? ['--', process.execPath, '-e', asker, body] : []),
  ]);
  const firstLine = await capture.address();
  if (!hasCommand)
    await (await fetch(`${firstLine}/chat/completions`, { method: 'POST', body })).body.getReader().read();
  capture.closeOutput();
  capture.signal('SIGHUP');
  await sleep(20);
  capture.signal('SIGHUP');
  expect((await capture.ended).status).toBe(status);
  expect((await Chat.open(path.join(root, 'chat.jsonl'))).transcript.allRounds).toMatchObject([
    { reply: { stop: 'stopped', outputs: [{ text: 'Hel' }] } },
  ]);
});

test.each([
  [['--upstream', 'ftp://a'], 'must be a URL'],
  [['--upstream', 'http://127.0.0.1', '--out', 'old.jsonl'], 'exists already'],
  [['--upstream', 'http://127.0.0.1', '--root', 'none'], 'does not exist'],
  [['--upstream', 'http://127.0.0.1', '--', 'no-such-program'], 'no-such-program: it does not exist'],
])('capture %j is refused in one line', (args, cause) => {
  expect(cli(folderWith({ 'old.jsonl': 'x' }), ['capture', ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(`^error: .*${cause}.*\n$`),
  });
});

test.each([
  ['https://api.anthropic.com', ['ANTHROPIC_BASE_URL']],
  ['https://generativelanguage.googleapis.com', ['GOOGLE_GEMINI_BASE_URL']],
  ['https://us-central1-aiplatform.googleapis.com', ['GOOGLE_VERTEX_BASE_URL']],
  ['https://bedrock-runtime.eu-west-1.amazonaws.com', ['AWS_ENDPOINT_URL_BEDROCK_RUNTIME']],
  ['https://gateway.invalid/v1', ['ANTHROPIC_BASE_URL', 'OPENAI_BASE_URL']],
])('for %s the command is given only %s, so no other maker’s key goes there', (upstream, names) => {
  const printEnvironment = [process.execPath, '-p', 'JSON.stringify(process.env)'];
  const { stdout } = cli(folderWith(), ['capture', '--upstream', upstream, '--', ...printEnvironment]);
  const pointed = Object.entries(JSON.parse(stdout)).filter(
    ([name, value]) => value.startsWith('http://127.0.0.1:') && value !== process.env[name],
  );
  expect(pointed.map(([name]) => name).sort()).toEqual(names);
});
