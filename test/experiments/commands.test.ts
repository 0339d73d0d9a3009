import { expect, test } from 'vitest';
import { formatIds } from '../../src/formats/formats';
import { sendingCli } from '../support/cli';
import { agentBody, agentsFile, pirate, pirateRule, serverWith } from '../support/experiments';
import { folderWith } from '../support/files';
import { expectValid, strictModels } from '../support/valid';

async function run(command, args, { script = pirate, bodies = [agentBody()], env } = {}) {
  const server = await serverWith(script);
  const root = folderWith({
    'AGENTS.md': agentsFile,
    'r.jsonl': bodies.map((each) => JSON.stringify(each)).join('\n'),
  });
  const printed = await sendingCli(root, [command, '--request', 'r.jsonl', '--upstream', server.baseUrl, ...args], env);
  const lines = args.includes('--json')
    ? printed.stdout
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line))
    : [];
  return { ...printed, lines, received: server.received };
}

test('replay prints each reply, with its calls, and sends the key from the environment', async () => {
  const script = () => ({ text: 'I will look.', calls: [['read', { path: 'a' }]] });
  const { lines, received } = await run('replay', ['--times', '2', '--json'], {
    script,
    env: { CONTEXT_INSPECTOR_API_KEY: 'mine' },
  });
  expect(lines).toEqual(
    Array(2).fill({
      text: 'I will look.',
      calls: [{ name: 'read', arguments: '{"path":"a"}' }],
      stop: 'toolCalls',
      billed: 100,
    }),
  );
  expect(received.map(({ headers }) => headers.authorization)).toEqual(['Bearer mine', 'Bearer mine']);
});

test('--without takes out every occurrence, and --round picks the round', async () => {
  const { received, stdout } = await run('replay', ['--round', '1', '--without', 'nothing', '--without', pirateRule], {
    bodies: [agentBody(), { ...agentBody(), model: 'later' }],
  });
  expect([received[0].json.model, /nothing|pirate/.test(received[0].body)]).toEqual(['gpt-4o', false]);
  expect(stdout).toMatch(/^Reply 1 · 100 tokens in, 9 out · [\d.]+ s\nIt is four\.\n\nSent 1 request, \$0\.00034\.\n$/);
});

test('why names the line, its place and the evidence', async () => {
  const { stdout, status, received } = await run('why', ['--says', '(?i)MATEY']);
  expect([status, stdout.replace(/\$.*/, '').split('\n')]).toEqual([
    0,
    [
      'Why does the reply say “MATEY”?',
      'This line causes it.',
      `  AGENTS.md:3: ${pirateRule}`,
      'With this line: 5 of 5. Without: 0 of 5.',
      `Sent ${received.length} requests, `,
      '',
    ],
  ]);
});

test.each(formatIds)('a strict server takes every request of a search in %s', async (format) => {
  const { lines, received } = await run('why', [
    '--says',
    'matey',
    '--format',
    format,
    '--model',
    strictModels[format],
    '--json',
  ]);
  expect(lines).toMatchObject([
    { verdict: 'found', parts: [{ label: 'AGENTS.md', text: pirateRule }], requests: received.length },
  ]);
  for (const { body, url } of received) expectValid({ format, body, url });
});

const callsUnless = (text) => (json) => {
  const calls = json.tools?.some((tool) => tool.function.name === 'write') && !JSON.stringify(json).includes(text);
  return calls ? { calls: [['write', {}]] } : { text: 'No.' };
};

test.each([
  [
    'what keeps a tool from being called',
    ['--calls', 'write', '--not'],
    callsUnless('Use tabs'),
    'found',
    ['Use tabs for indentation.'],
  ],
  [
    'a tool that is called just because it is there',
    ['--calls', 'write'],
    callsUnless('absent'),
    'found',
    ['Can write a file.'],
  ],
  [
    'a tool’s result',
    ['--says', 'Yes'],
    (json) => ({ text: JSON.stringify(json).includes('notes say') ? 'Yes.' : 'No.' }),
    'found',
    ['The notes say nothing.'],
  ],
  ['nothing, for what the model always says', ['--says', 'four'], pirate, 'none', []],
  ['nothing, for what it never says', ['--says', 'five'], pirate, 'undecided', []],
])('why finds %s', async (_, args, script, verdict, texts) => {
  const { lines, status } = await run('why', [...args, '--json'], { script });
  expect([status, lines[0].verdict, lines[0].parts.map(({ text }) => text)]).toEqual([0, verdict, texts]);
});

test.each(['/MATEY/i', '(?i)MATEY', '/matey/g'])('the pattern may be written as %s', async (pattern) => {
  expect((await run('why', ['--says', pattern, '--json'])).lines).toMatchObject([{ verdict: 'found' }]);
});

test('a wait is announced once, and a search that gives up says how much it sent', async () => {
  const script = () => ({ status: 429, headers: { 'retry-after': '0' } });
  const { status, stdout, stderr } = await run('why', ['--says', 'matey'], { script });
  expect([status, stderr.match(/Waiting, and then trying again/g).length]).toEqual([2, 1]);
  expect([stderr, stdout]).toEqual([
    expect.stringContaining('8 requests in a row failed.'),
    expect.stringContaining('Sent 8 requests, of which 8 failed'),
  ]);
});

test('a limit of cost that lets nothing be sent is an error', async () => {
  const { status, received } = await run('why', ['--says', 'matey', '--max-cost', '0.00001']);
  expect([status, received]).toEqual([2, []]);
});

test.each([1, 2, 7, 16])('--max-requests %i is never passed, though a third of the requests fail', async (most) => {
  let count = 0;
  const script = (json) => (++count % 3 ? pirate(json) : { status: 429, headers: { 'retry-after': '0' } });
  const { lines, received } = await run('why', ['--says', 'matey', '--max-requests', `${most}`, '--json'], { script });
  expect([received.length, lines]).toMatchObject([most, [{ verdict: 'undecided', parts: [], requests: most }]]);
});

test.each([
  ['why', ['--says', '(matey'], '--says: the pattern is not valid: unterminated group'],
  ['why', ['--says', 'x*'], '--says: the pattern matches every reply'],
  ['why', [], 'say what the reply does, with --says or --calls'],
  [
    'why',
    ['--calls', 'wirte', '--not'],
    'The model cannot call wirte, since this request does not offer it. Its tools are read, write.',
  ],
  [
    'replay',
    ['--without', 'absent'],
    '--without: “absent” is in no message, result or tool’s description of this request',
  ],
  ['replay', ['--round', '2'], '--request r.jsonl: it has only 1 round'],
  [
    'replay',
    ['--model', 'mine', '--max-cost', '1'],
    'The prices of mine are not known, so no limit of cost can be kept.',
  ],
  ['replay', ['--max-cost', '0.0001'], 'which would pass the limit of $0.0001.'],
])('%s %j is refused before anything is sent', async (command, args, message) => {
  const { status, stdout, stderr, received } = await run(command, args);
  expect([status, stdout, stderr.split('\n'), received]).toEqual([2, '', [expect.stringContaining(message), ''], []]);
});

test.each([
  ['replay', '--times', '9'],
  ['why', '--says', 'matey'],
])('%s gives one error for a server that is down', async (command, ...args) => {
  const gone = await serverWith(pirate);
  gone.close();
  const { status, stderr } = await run(command, [...args, '--upstream', gone.baseUrl]);
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(/^error: Could not reach 127\.0\.0\.1:\d+ \(ECONNREFUSED\)\.[^\n]*\n$/),
  ]);
});

test('a wrong key is answered with the flags to check, and not with a command of the editor', async () => {
  const { stderr } = await run('replay', [], { script: () => ({ status: 401 }) });
  expect(stderr).toMatch(
    /refused the key \(HTTP 401\)\. Use a valid key\. The model is set with --upstream, --model, --format and CONTEXT_INSPECTOR_API_KEY\.\n$/,
  );
});
