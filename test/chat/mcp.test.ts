import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../scripts/programs.mjs';
import { describeLaunch, readServerConfigs } from '../../src/chat/tools/mcp/config';
import { launchId } from '../../src/chat/tools/mcp/servers';
import { programEnvironment } from '../../src/chat/tools/mcp/program';
import { toolSwitches } from '../../src/request/choices';
import { ownSubject } from '../../src/views/chat/own-subject';
import { inspectorView } from '../../src/views/inspector/inspector-view';
import { cli } from '../support/cli';
import { folderWith, workspaceWith } from '../support/files';
import { referenceServer, referenceServers, viaNode } from '../support/mcp';
import { listening } from '../support/protected-server';
import { chatWith } from '../support/session';

const call = (name, input = {}) => ({ calls: [[name, input]] });
const done = { text: 'Done.' };
const allow = { kind: 'allow', forChat: false };
const awkward = (delay = 0, ...more) => viaNode(path.resolve('test/support/awkward-server.mjs'), delay, ...more);
const toolNames = (body) => JSON.parse(body).tools.map((tool) => tool.function.name);
const toolsOf = async (chat) => (await chat.settled()) && (await inspectorView(ownSubject(chat.session))).view.tools;

function withServers(servers, script, { files, ...more } = {}) {
  return chatWith({
    hold: 'never',
    toolMode: 'act',
    mcpAnswers: {},
    script,
    files: { '.vscode/mcp.json': JSON.stringify({ servers }), ...files },
    ...more,
  });
}

async function allowing(chat, calls) {
  const ended = chat.ask('Go');
  for (let count = 0; count < calls; count++) await chat.asked(allow);
  await ended;
}

test('the reference servers are listed, counted and called, and three kept tools stay exactly those', async () => {
  const script = [call('everything__echo', { message: 'hi' }), call('files__list_allowed_directories'), done];
  const chat = await withServers(referenceServers, script);
  await allowing(chat, 2);
  expect(chat.results()).toEqual(['Echo: hi', expect.stringContaining(path.basename(chat.workspace.root))]);
  const { servers, calls } = await toolsOf(chat);
  expect(servers.map(({ name, status, parts }) => [name, status, parts.length > 10])).toEqual([
    ['everything', 'running', true],
    ['files', 'running', true],
  ]);
  expect([calls['tool/everything__echo'], chat.part('everything__echo', 'tools').tokens > 10]).toEqual([1, true]);
  expect(chat.part('MCP server everything', 'instructions').tokens).toBeGreaterThan(50);

  const kept = ['everything__echo', 'files__list_directory', 'files__read_text_file'];
  await chat.session.choose({ kind: 'switch', target: 'layer:tools', on: false });
  for (const name of kept) await chat.session.choose({ kind: 'switch', target: `tool/${name}`, on: true });
  const fresh = chat.newChat();
  for (const choice of toolSwitches([...chat.session.chat.transcript.choices.values()])) await fresh.choose(choice);
  for (const session of [chat.session, await chat.reopen(), fresh])
    expect(toolNames((await session.next.workspaceChanged()).request.body)).toEqual(kept);
});

test('a server is reached over streamable HTTP', async () => {
  const port = await freePort();
  const server = spawn(process.execPath, [referenceServer('everything'), 'streamableHttp'], {
    env: { PORT: String(port) },
  });
  onTestFinished(() => server.kill());
  await once(server.stderr, 'data');
  await expect
    .poll(() =>
      fetch(`http://127.0.0.1:${port}/`).then(
        () => true,
        () => false,
      ),
    )
    .toBe(true);
  const chat = await withServers({ web: { type: 'http', url: `http://127.0.0.1:${port}/mcp` } }, [
    call('web__echo', { message: 'far' }),
    done,
  ]);
  await allowing(chat, 1);
  expect(chat.results()).toEqual(['Echo: far']);
});

test.each([
  ['without consent', { mcpAnswers: undefined }, true],
  ['in an untrusted workspace', {}, false],
])('nothing starts %s', async (_, more, trusted) => {
  const chat = await withServers({}, [], more);
  chat.workspace.trusted = trusted;
  chat.workspace.folders[0].path = folderWith({ '.mcp.json': JSON.stringify({ mcpServers: { a: awkward() } }) });
  expect((await toolsOf(chat)).servers).toMatchObject([{ name: 'a', status: 'off' }]);
});

test('consent is to the exact launch, which is shown with its secrets unfilled', async () => {
  const configOf = async (workspace) => (await readServerConfigs(workspace)).configs[0];
  const entry = { command: 'run', args: ['${workspaceFolder}/a b', '${input:key}'], env: { TOKEN: '${env:HOME}' } };
  const workspace = workspaceWith({ '.cursor/mcp.json': `// ours\n${JSON.stringify({ mcpServers: { a: entry } })}` });
  const config = await configOf(workspace);
  expect(describeLaunch(config)).toBe(
    `run ${JSON.stringify(`${workspace.root}/a b`)} \${input:key}\nin ${workspace.root}\nTOKEN=\${env:HOME}`,
  );
  expect(launchId({ ...config, launch: { ...entry, env: { NODE_OPTIONS: 'x' } } })).not.toBe(launchId(config));
});

test('variables, defaults, inputs and an env file are filled in', async () => {
  vi.stubEnv('FOR_A', 'from env');
  onTestFinished(() => vi.unstubAllEnvs());
  const entry = {
    ...awkward(0, '${input:word}'),
    env: { A: '${env:FOR_A}', B: '${UNSET_ONE:-fallback}' },
    envFile: '${workspaceFolder}/.env',
  };
  const chat = await withServers({ a: entry }, [call('a__env'), done], {
    files: { '.env': 'C="from file"\r\n' },
    mcpAnswers: { word: 'typed' },
  });
  await allowing(chat, 1);
  expect(chat.results()).toEqual(['["from env","fallback","from file","typed"]']);
});

const offering = (...tools) => ({ ...awkward(), env: { AWKWARD_TOOLS: JSON.stringify(tools) } });

test('a program gets our environment, a longer PATH and `~` as VS Code gives them', async () => {
  const home = folderWith({ 'work/keep': '' });
  // Windows lets only an administrator make a link.
  if (process.platform === 'win32') copyFileSync(process.execPath, path.join(home, 'node.exe'));
  else symlinkSync(process.execPath, path.join(home, 'node'));
  const inherited = {
    HOME: home,
    USERPROFILE: home,
    INHERITED: 'yes',
    REPLACED: 'old',
    REMOVED: 'old',
    USER: 'ada',
    PATH: '/usr/bin',
  };
  for (const [name, value] of Object.entries(inherited)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const entry = {
    ...awkward(0, '~/notes', '~', '~other', 'a/~/b'),
    command: '~/node',
    cwd: '~/work',
    envFile: '.env',
    env: { ...offering({ name: 'tell' }).env, PATH: '/opt/tools', REMOVED: null, USER: null, BOTH: 7 },
  };
  const chat = await withServers({ a: entry }, [call('a__tell'), done], {
    files: { '.env': 'REPLACED=new\nBOTH=file' },
  });
  await allowing(chat, 1);
  const { env, args, cwd } = JSON.parse(chat.results()[0]);
  expect([args, cwd]).toEqual([[`${home}/notes`, home, '~other', 'a/~/b'], path.join(home, 'work')]);
  expect(env).toMatchObject({
    INHERITED: 'yes',
    REPLACED: 'new',
    BOTH: '7',
    PATH: `/usr/bin${path.delimiter}/opt/tools`,
  });
  expect([env.REMOVED, env.USER]).toEqual([undefined, undefined]);
  expect(describeLaunch((await readServerConfigs(chat.workspace)).configs[0])).toContain(
    'with /opt/tools added to PATH\nwithout REMOVED',
  );
});

test('on Windows, a variable is the same one in any letter case', () => {
  const inherited = { Path: 'C:\\Windows', Temp: 'C:\\Temp' };
  expect(programEnvironment({}, { PATH: 'D:\\bin', TEMP: null }, inherited, true)).toStrictEqual({
    Path: 'C:\\Windows;D:\\bin',
    Temp: undefined,
  });
});

test('schemas that a provider would refuse are adapted in sight, and the server gets its own names back', async () => {
  const fine = { properties: { q: { type: 'string' } }, additionalProperties: false, type: 'object' };
  const entry = offering(
    { name: 'fine', inputSchema: fine },
    { name: 'odd', inputSchema: { properties: { 'ids[]': { type: 'array' } }, required: ['ids[]'] } },
  );
  const chat = await withServers({ a: entry }, [done]);
  await chat.ask('Start');
  const [first, { properties, required }] = chat.server.received[0].json.tools
    .slice(-2)
    .map((tool) => tool.function.parameters);
  const [name] = required;
  expect([JSON.stringify(first), chat.part('a__fine').notes]).toEqual([JSON.stringify(fine), undefined]);
  expect(properties).toEqual({ [name]: { title: 'ids[]', type: 'array', items: {} } });
  expect(chat.part('a__odd').notes).toEqual([
    `schema adapted for providers: type set to "object", items added to an array, "ids[]" sent as ${name}`,
  ]);
  chat.server.script.push(call('a__odd', { [name]: [1] }), done);
  const ended = chat.ask('Go');
  const { subject } = await chat.asked(allow);
  await ended;
  expect([JSON.parse(subject), JSON.parse(chat.results()[0]).input]).toEqual([{ 'ids[]': [1] }, { 'ids[]': [1] }]);
});

test('the payload is the same bytes whichever server starts first', async () => {
  const bodyWith = async (a, b) => {
    const chat = await withServers({ b: awkward(b), a: awkward(a) }, [done]);
    await chat.ask('Go');
    return chat.server.received[0].body;
  };
  const [one, other] = [await bodyWith(0, 400), await bodyWith(400, 0)];
  expect([one, toolNames(one).length]).toEqual([other, 22]);
});

test('odd names, silence, 20 MB, a growing list and a crash are all survived', async () => {
  const chat = await withServers({ a: awkward() }, [done]);
  await chat.ask('Start');
  const dotted = toolNames(chat.server.received[0].body).find((name) => name.startsWith('a__dotted_name_'));
  chat.server.script.push(...[dotted, 'a__silent', 'a__huge', 'a__grow', 'a__crash'].map((name) => call(name)), done);
  await allowing(chat, 5);
  expect(chat.results()).toEqual([
    'reached',
    'a__silent succeeded. It gave no output, which is normal.',
    expect.stringContaining('19,964,000 characters are cut'),
    'grew',
    expect.stringMatching(/server a ended during the call.*Listening for no reason\nout of cheese/s),
  ]);
  expect(chat.server.received.slice(-3).map(({ body }) => toolNames(body).includes('a__grown'))).toEqual([
    false,
    true,
    false,
  ]);
  expect((await toolsOf(chat)).servers[0].reason).toBe('it ended with exit code 1');
});

test('a server that is missing or hangs is named with its output, and the chat goes on', async () => {
  const chat = await withServers(
    { gone: { command: 'no-such-program-here' }, slow: awkward(60_000), bare: {} },
    [done],
    { startMilliseconds: 1500 },
  );
  await chat.ask('Go');
  expect((await toolsOf(chat)).servers).toMatchObject([
    { name: 'gone', status: 'failed', reason: expect.stringContaining('"no-such-program-here"') },
    { name: 'slow', status: 'failed', reason: 'it did not answer in 1.5 s', output: 'Listening for no reason\n' },
  ]);
  expect([chat.part('MCP server bare').leftOut.text, chat.server.received.length]).toEqual([
    'it has neither a command nor a url',
    1,
  ]);
});

test('a whole server can wait behind a gateway, with its instructions', async () => {
  const files = {
    '.context-inspector/config.json': '{"toolGroups":[{"server":"everything","unlockedBy":"use_everything"}]}',
  };
  const chat = await withServers({ everything: referenceServers.everything }, [call('use_everything'), done], {
    files,
  });
  await chat.ask('Go');
  expect(
    chat.server.received.map(({ body }) => [
      body.includes('"name":"everything__echo"'),
      body.includes('Instructions from the MCP'),
    ]),
  ).toEqual([
    [false, false],
    [true, true],
  ]);
});

test('the command line starts servers only with --mcp', () => {
  const root = folderWith({ '.mcp.json': JSON.stringify({ mcpServers: { files: referenceServers.files } }) });
  expect(cli(root, ['inspect']).stdout).toContain('MCP server files: it starts only with --mcp');
  expect(cli(root, ['inspect', '--mcp']).stdout).toContain('files__read_text_file');
});

test('a server with only the older transport is reached, and one that has gone is named', async () => {
  const port = await freePort();
  const env = { ...process.env, PORT: String(port) };
  const server = spawn(process.execPath, [referenceServer('everything'), 'sse'], { env, stdio: 'ignore' });
  onTestFinished(() => server.kill());
  await expect.poll(() => fetch(`http://127.0.0.1:${port}/`).then(({ status }) => status)).toBe(404);
  const echo = call('web__echo', { message: 'hi' });
  const chat = await withServers({ web: { url: `http://127.0.0.1:${port}/sse` } }, [echo, echo, done]);
  const ended = chat.ask('Go');
  await chat.asked(allow);
  await expect.poll(() => chat.results()).toEqual(['Echo: hi']);
  server.kill();
  await once(server, 'exit');
  await chat.asked(allow);
  await ended;
  expect(chat.results()[1]).toContain('its tools are gone');
});

test('a session that the server has forgotten is begun again', async () => {
  let session = 0;
  const origin = await listening(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (method === 'initialize') session++;
    if (method === 'tools/call' && session === 1) return void response.writeHead(404).end();
    const result = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: 'web', version: '1' } },
      'tools/list': { tools: [{ name: 'ping', inputSchema: { type: 'object' } }] },
      'tools/call': { content: [{ type: 'text', text: `session ${session}` }] },
    }[method];
    if (id === undefined) return void response.writeHead(202).end();
    response.writeHead(200, { 'content-type': 'application/json', 'mcp-session-id': String(session) });
    response.end(
      JSON.stringify({ jsonrpc: '2.0', id, result, error: result ? undefined : { code: -32601, message: 'no' } }),
    );
  });
  const url = `${origin}/mcp`;
  const chat = await withServers({ web: { type: 'http', url } }, [call('web__ping'), done]);
  await allowing(chat, 1);
  expect(chat.results()).toEqual(['session 2']);
});

test('a server that speaks only the stateless protocol is listed and called', async () => {
  const origin = await listening(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const { id, method } = await json(request);
    const result = {
      'server/discover': { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } },
      'tools/list': { tools: [{ name: 'ping', inputSchema: { type: 'object' } }] },
      'tools/call': { content: [{ type: 'text', text: request.headers['mcp-protocol-version'] }] },
    }[method];
    const complete = { resultType: 'complete', ttlMs: 0, cacheScope: 'private' };
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ jsonrpc: '2.0', id, result: { ...complete, ...result } }));
  });
  const url = `${origin}/mcp`;
  const chat = await withServers({ web: { type: 'http', url } }, [call('web__ping'), done]);
  await allowing(chat, 1);
  expect(chat.results()).toEqual(['2026-07-28']);
});
