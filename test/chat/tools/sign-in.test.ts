import { writeFileSync } from 'node:fs';
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { authorize } from '../../../src/chat/tools/mcp/oauth/authorize';
import { ownSubject } from '../../../src/views/chat/own-subject';
import { toolNotices } from '../../../src/views/chat/tools-view';
import { inspectorView } from '../../../src/views/inspector/inspector-view';
import { folderWith } from '../../support/files';
import { protectedServer } from '../../support/protected-server';
import { chatWith } from '../../support/session';

const browser = { reach: async (local) => local, open: async (address) => void (await fetch(address)) };
const never = new AbortController().signal;
const config = (entry) => JSON.stringify({ servers: { web: entry } });

async function windowOn(entry, stored = new Map()) {
  const chat = await chatWith({
    hold: 'never',
    toolMode: 'act',
    alwaysAllow: ['mcp:web:echo'],
    mcpAnswers: {},
    secrets: {
      get: async (key) => stored.get(key),
      store: async (key, value) => void stored.set(key, value),
      delete: async (key) => void stored.delete(key),
    },
    files: { '.vscode/mcp.json': config(entry) },
  });
  const { servers } = chat.session.environment;
  async function view() {
    await servers.settled(chat.workspace);
    await chat.settled();
    return (await inspectorView(ownSubject(chat.session))).view;
  }
  await view();
  return {
    chat,
    stored,
    view,
    row: async () => (await view()).tools.servers[0],
    signIn: (through = browser, signal = never) => servers.signIn('web', through, signal),
    signOut: () => servers.signOut('web'),
    async echo(message = 'hi') {
      chat.server.script.push({ calls: [['web__echo', { message }]] }, { text: 'Done.' });
      await chat.ask('Go');
      return chat.results().at(-1);
    },
  };
}

async function signedIn() {
  const remote = await protectedServer();
  const window = await windowOn(remote.entry);
  await window.signIn();
  await window.view();
  return { remote, ...window };
}

test.each(['http', 'sse'])(
  'over %s, a server waits for the user’s sign-in, is refreshed, and is left',
  async (type) => {
    const remote = await protectedServer(type);
    const { chat, row, signIn, signOut, echo, stored } = await windowOn({
      ...remote.entry,
      headers: { 'X-Team': 'ours' },
    });
    expect([await row(), remote.asked]).toMatchObject([{ status: 'needsSignIn', signedIn: false }, []]);
    expect(toolNotices(chat.session.live)[0].message).toContain('it needs you to sign in');

    await signIn();
    expect([await row(), await echo()]).toMatchObject([{ status: 'running', signedIn: true }, 'Echo: hi']);
    for (const message of ['once', 'twice']) {
      remote.accessTokens.clear();
      expect(await echo(message)).toBe(`Echo: ${message}`);
    }
    expect(remote.asked.slice(-3)).toEqual(['authorization_code', 'refresh_token', 'refresh_token']);
    expect(remote.headers.filter((headers) => 'x-team' in headers)).toEqual([]);

    await signOut();
    expect([await row(), stored.size]).toMatchObject([{ status: 'needsSignIn', signedIn: false }, 0]);
  },
);

test('a sign-in serves another window, and no other URL', async () => {
  const { remote, stored, chat, row } = await signedIn();
  expect(await (await windowOn(remote.entry, stored)).echo()).toBe('Echo: hi');
  writeFileSync(chat.workspace.at('.vscode/mcp.json'), config({ ...remote.entry, url: `${remote.entry.url}?other` }));
  expect(await row()).toMatchObject({ status: 'needsSignIn', signedIn: false });
});

test('no token reaches the log, the screen or the model, even when a server quotes it', async () => {
  const { remote, chat, view, echo } = await signedIn();
  const [token] = remote.issued;
  const tool = chat.session.live.toolbox.tools.find(({ name }) => name === 'web__echo');
  expect((await tool.run({ message: token }, { permit: async () => undefined, signal: never })).text).toBe(
    'Echo: [sign-in token]',
  );
  remote.accessTokens.clear();
  remote.isDown = true;
  expect(await echo()).toContain('its sign-in could not be refreshed');
  remote.isDown = false;
  expect(await echo()).toBe('Echo: hi');
  const everything = JSON.stringify([chat.log(), await view(), chat.server.received.map(({ body }) => body)]);
  expect([remote.issued.length, remote.issued.filter((each) => everything.includes(each))]).toEqual([4, []]);
});

test('a sign-in that has been withdrawn is forgotten, and no new one starts by itself', async () => {
  const { remote, echo, row, stored } = await signedIn();
  remote.accessTokens.clear();
  remote.refreshTokens.clear();
  remote.asked.length = 0;
  expect(await echo()).toContain('until the user signs in');
  expect([(await row()).status, stored.size, remote.asked]).toEqual(['needsSignIn', 0, ['refresh_token']]);
});

test('a call that needs a wider scope gets it with the next sign-in', async () => {
  const { remote, echo, signIn } = await signedIn();
  remote.scopeNeeded = 'write';
  expect(await echo()).toContain('until the user signs in');
  await signIn();
  expect([await echo(), [...remote.accessTokens.values()].at(-1)]).toEqual(['Echo: hi', 'read write']);
});

test('a sign-in that is denied, or cannot be made, says why and keeps nothing', async () => {
  const remote = await protectedServer();
  const { signIn, stored } = await windowOn(remote.entry);
  remote.denies = true;
  await expect(signIn()).rejects.toThrow('its authorization server answered access_denied');
  remote.metadata = { authorization_endpoint: 'ftp://127.0.0.1/authorize' };
  await expect(signIn()).rejects.toThrow('a sign-in needs HTTPS');
  remote.metadata = { registration_endpoint: undefined };
  await expect(signIn()).rejects.toThrow('Give the entry a token in an Authorization header');
  await expect(authorize('ws://127.0.0.1/mcp', {}, browser, never)).rejects.toThrow('a sign-in needs HTTPS');
  expect(stored.size).toBe(0);
});

test('an answer with another state is turned away, and Cancel closes the port', async () => {
  const remote = await protectedServer();
  const { signIn, stored } = await windowOn(remote.entry);
  const cancel = new AbortController();
  let page, status;
  async function open(address) {
    page = new URL('?code=stray&state=stray', address);
    ({ status } = await fetch(page));
    cancel.abort();
  }
  await signIn({ ...browser, open }, cancel.signal);
  expect([status, stored.size, remote.asked.includes('authorization_code')]).toEqual([400, 0, false]);
  await expect(fetch(page)).rejects.toThrow();
});

test('an entry with an Authorization header of its own is not offered a sign-in', async () => {
  const remote = await protectedServer();
  remote.accessTokens.set('mine', 'read');
  const withToken = (token) => windowOn({ ...remote.entry, headers: { authorization: `Bearer ${token}` } });
  expect(await (await withToken('mine')).echo()).toBe('Echo: hi');
  expect(await (await withToken('wrong')).row()).toMatchObject({ status: 'failed' });
});

test('a wrong key in another header is named, unless the server also asks for a sign-in', async () => {
  const remote = await protectedServer();
  const row = async () => (await windowOn({ ...remote.entry, headers: { 'X-API-Key': 'wrong' } })).row();
  expect(await row()).toMatchObject({ status: 'needsSignIn' });
  remote.wantsKey = true;
  expect(await row()).toMatchObject({ status: 'failed', reason: "it refused the key in the entry's X-API-Key header" });
});

test('the command line says that such a server needs a sign-in in the editor', async () => {
  const remote = await protectedServer();
  const cwd = folderWith({ '.vscode/mcp.json': config(remote.entry) });
  const { stderr } = await promisify(execFile)(process.execPath, [path.resolve('dist/cli.js'), 'inspect', '--mcp'], {
    cwd,
  });
  expect([stderr, remote.asked]).toEqual([
    'warning: The MCP server web is left out: it needs a sign-in, which works only in the editor.\n',
    [],
  ]);
});
