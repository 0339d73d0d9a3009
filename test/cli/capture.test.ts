import { once } from 'node:events';
import { createServer } from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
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
