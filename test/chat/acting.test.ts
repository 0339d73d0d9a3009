import { once } from 'node:events';
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { undoWrite } from '../../src/chat/calls/undo-write';
import { chatView } from '../../src/views/chat/chat-view';
import { ownSubject } from '../../src/views/chat/own-subject';
import { inspectorView } from '../../src/views/inspector/inspector-view';
import { folderWith } from '../support/files';
import { chatWith } from '../support/session';

const call = (name, input = {}) => ({ calls: [[name, input]] });
const done = { text: 'Done.' };
const allow = { kind: 'allow', forChat: false };
const acting = (script, more) => chatWith({ hold: 'never', toolMode: 'act', script: [...script, done], ...more });
const read = call('read_file', { path: 'a.txt' });
const edit = (old_text, new_text, path = 'a.txt') => call('edit_file', { path, old_text, new_text });
const node = (code) => `"${process.execPath}" -e "${code}"`;

describe('writing', () => {
  const files = { 'a.txt': 'one teh\ntwo\ntwo\n' };

  test('fixing a typo: a blind edit is sent to read, then the diff is approved, written, and can be undone', async () => {
    const chat = await acting([edit('teh', 'the'), read, edit('teh', 'the')], { files });
    const onDisk = () => readFileSync(chat.workspace.at('a.txt'), 'utf8');
    const ended = chat.ask('Fix it');
    expect((await chat.asked()).change).toMatchObject({ before: files['a.txt'], after: 'one the\ntwo\ntwo\n' });
    expect(onDisk()).toBe(files['a.txt']);
    await chat.asked(allow);
    await ended;
    expect(chat.results()[0]).toMatch(/must be read before it is edited.*read_file\({"path":"a.txt"}\)$/);
    expect(onDisk()).toBe('one the\ntwo\ntwo\n');
    const reopened = await chat.reopen();
    const { round, call: index } = chatView(reopened).turns[3].outputs[0].undo;
    await undoWrite(reopened, round, index);
    expect([onDisk(), chatView(reopened).turns[3].outputs[0].marks]).toEqual([files['a.txt'], ['undone']]);
    expect(reopened.live.request.body).toContain('has since undone this change');
  });

  test.each([
    [edit('three', '3'), /must match the file exactly.*read_file\(/],
    [edit('two', '2'), /on lines 2 and 3.*read_file\({"path":"a.txt","start_line":1,"end_line":6}\)/],
    [call('create_file', { path: 'a.txt', text: '' }), /never overwrites.*read_file\(/],
    [call('create_file', { path: '../out.txt', text: '' }), /outside the workspace.*list_files\({}\)/],
    [call('create_file', { path: '.git/hooks/pre-commit', text: '' }), /git’s own data/],
    [call('edit', { path: 'a.txt' }), /no tool named "edit".*edit_file\({"path":"a.txt","old_text":"<old_text>"/],
    [
      call('edit_file', { path: 'a.txt', old_text: 1 }),
      /do not fit the schema.*"new_text".*edit_file\({"path":"a.txt"/,
    ],
  ])('%j is stopped with the rule and the call to make, and the user is not asked', async (step, message) => {
    const chat = await acting([read, step], { files });
    await chat.ask('Go');
    expect(chat.results()[1]).toMatch(message);
  });

  test.skipIf(process.platform === 'win32')('no file is created through a link that leads outside', async () => {
    const outside = folderWith();
    const chat = await acting(
      ['out/new.txt', 'broken'].map((path) => call('create_file', { path, text: 'x' })),
      { alwaysAllow: ['write'] },
    );
    symlinkSync(outside, chat.workspace.at('out'));
    symlinkSync(`${outside}/new.txt`, chat.workspace.at('broken'));
    await chat.ask('Go');
    expect([existsSync(`${outside}/new.txt`), chat.results().map((text) => text.startsWith('Error'))]).toEqual([
      false,
      [true, true],
    ]);
  });

  test('a file that changes while the user decides is not written', async () => {
    const chat = await acting([read, edit('teh', 'the')], { files });
    const ended = chat.ask('Go');
    await chat.asked();
    writeFileSync(chat.workspace.at('a.txt'), 'mine teh');
    await chat.asked(allow);
    await ended;
    expect([chat.results()[1], readFileSync(chat.workspace.at('a.txt'), 'utf8')]).toEqual([
      expect.stringContaining('changed since you read it'),
      'mine teh',
    ]);
  });

  test('leave for the chat covers later writes, but no settings file and no other chat', async () => {
    const create = (path) => call('create_file', { path, text: '{}' });
    const chat = await acting([create('b/new.txt'), edit('{}', '[]', 'b/new.txt'), create('.vscode/tasks.json')]);
    const ended = chat.ask('Go');
    await chat.asked({ kind: 'allow', forChat: true });
    expect(await chat.asked({ kind: 'deny', reason: 'Not my settings.' })).toMatchObject({
      subject: '.vscode/tasks.json',
      scope: undefined,
    });
    await ended;
    expect(readFileSync(chat.workspace.at('b/new.txt'), 'utf8')).toBe('[]');
    expect(chat.server.received[3].body).toContain('Their reason: Not my settings.');
    expect([(await chat.reopen()).chat.transcript.allowed.size, chat.newChat().chat.transcript.allowed.size]).toEqual([
      1, 0,
    ]);
  });
});

test('read-only mode leaves acting tools out of the payload, and they do not run', async () => {
  const chat = await acting([call('run_command', { command: 'echo hi' })], { toolMode: 'readOnly' });
  await chat.ask('Go');
  expect(chat.server.received[0].json.tools.map((tool) => tool.function.name)).toEqual([
    'read_file',
    'list_files',
    'search_text',
    'search_workspace',
    'calculate',
  ]);
  expect(chat.results()[0]).toContain('read-only mode');
});

describe('commands', () => {
  const run = async (command, more) => {
    const chat = await acting([call('run_command', { command, ...more })], { alwaysAllow: [`command:${command}`] });
    await chat.ask('Go');
    return { ...chat, result: chat.results()[0] };
  };

  test('silence is called a success, and a failure has its code and output', async () => {
    expect((await run(node(''))).result).toBe('The command succeeded. It printed nothing, which is normal.');
    expect((await run(node("console.error('broke');process.exit(3)"))).result).toBe(
      'The command failed with exit code 3.\n\nbroke\n',
    );
  });

  test('the time limit ends it, and says how to get more', async () => {
    expect((await run(node('setInterval(()=>0,99)'), { timeout_seconds: 1 })).result).toMatch(
      /time limit of 1 s.*"timeout_seconds":4/,
    );
  });

  test('20 MB on one line is cut with a marker, and the log stays small', async () => {
    const { result, log, reopen, results } = await run(node("process.stdout.write('x'.repeat(2e7)+'END')"));
    expect(result).toMatch(/x\n\[19,964,003 characters are cut here.*\]\nx+END$/);
    expect([log().length < 200_000, results(await reopen())]).toEqual([true, [result]]);
  });

  test('output shows as it comes; Stop ends the whole tree, and every call gets a result', async () => {
    const command = node(
      "require('child_process').spawn(process.execPath,['-e','console.log(process.pid);setInterval(()=>0,99)'],{stdio:'inherit'})",
    );
    const chat = await acting([
      {
        calls: [
          ['run_command', { command }],
          ['calculate', { expression: '1' }],
        ],
      },
    ]);
    void chat.ask('Go');
    expect((await chat.asked(allow)).subject).toBe(command);
    const live = () => chatView(chat.session).turns[1].outputs[0].preview;
    await expect.poll(live).toMatch(/\d+/);
    const grandchild = Number(live());
    await chat.session.runner.stop();
    // Where nothing reaps an orphan, it stays as a zombie.
    const isAlive = () => {
      try {
        return (
          process.kill(grandchild, 0) &&
          (process.platform !== 'linux' || !/\) Z/.test(readFileSync(`/proc/${grandchild}/stat`, 'utf8')))
        );
      } catch {
        return false;
      }
    };
    await expect.poll(isAlive).toBe(false);
    expect(chat.results()).toEqual([
      expect.stringContaining('stopped by the user'),
      expect.stringContaining('user stopped the chat'),
    ]);
  });

  test('characters that would hide part of a command are spelt out, and an interrupted one is asked about again', async () => {
    const { file, log, reopen } = await run('echo a\u202eb');
    writeFileSync(file, log().replace(/\{"type":"result".*/s, ''));
    const session = await reopen();
    void session.runner.resume();
    await expect
      .poll(() => chatView(session).question)
      .toMatchObject({ title: expect.stringContaining('may have run'), subject: 'echo a\\u{202e}b' });
    await session.runner.stop();
  });
});

test('a page comes as text, and each host on the way is approved before it is called', async () => {
  const visits = [];
  const serve = async (respond) => {
    const server = createServer((request, response) => visits.push(request.url) && respond(response)).listen(
      0,
      '127.0.0.1',
    );
    await once(server, 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return `127.0.0.1:${server.address().port}`;
  };
  const html = Buffer.from('<script>hidden()</script><h1>Café &amp; tea</h1><table><tr><td>1<td>2</table>', 'latin1');
  const second = await serve((response) =>
    response.writeHead(200, { 'content-type': 'text/html; charset=iso-8859-1' }).end(html),
  );
  const first = await serve((response) => response.writeHead(302, { location: `http://${second}/there` }).end());
  const chat = await acting([call('fetch_page', { url: `http://${first}/here` })]);
  const ended = chat.ask('Go');
  for (const [index, host] of [first, second].entries()) {
    expect([(await chat.asked()).scope, visits.length]).toEqual([`fetch:${host}`, index]);
    await chat.asked(allow);
  }
  await ended;
  expect(chat.results()).toEqual(['Café & tea\n\n1   2']);
});

test('a three-round chat is played by hand, on both sides, with no model set up', async () => {
  const chat = await chatWith({ toolMode: 'act' });
  chat.preferences.model = undefined;
  const reply = async (round, handReply) => {
    await expect
      .poll(() => chatView(chat.session).decision)
      .toMatchObject({ round, held: true, canSend: false, canAnswerByHand: true });
    await chat.session.runner.send(chat.approval(), { handReply: { text: '', calls: [], ...handReply } });
  };
  const ended = chat.ask('Is it green?');
  await reply(1, { calls: [{ name: 'read_file', arguments: '{"path":"made-up.txt"}' }] });
  await chat.asked({ kind: 'result', text: 'Run the tests.' });
  await reply(2, { text: 'Testing.', calls: [{ name: 'run_command', arguments: '{"command":"exit 1"}' }] });
  await chat.asked({ kind: 'result', text: '' });
  await reply(3, { text: 'Yes.' });
  await ended;
  expect(chat.results(await chat.reopen())).toEqual([
    'Run the tests.',
    'run_command succeeded. It gave no output, which is normal.',
  ]);
  await chat.settled();
  expect(chat.part('read_file', 'toolResults')).toMatchObject({
    author: 'you, as the tool',
    notes: ['round 1', 'typed by you'],
  });
  const { view } = await inspectorView(ownSubject(chat.session));
  expect([view.rounds[2].detail, view.spent]).toEqual(['by hand · answered', undefined]);
});

test('an edit that was written before its read came back is blind', async () => {
  const chat = await acting([{ calls: [...read.calls, ...edit('a', 'b').calls] }], { files: { 'a.txt': 'a' } });
  await chat.ask('Go');
  expect(chat.results()[1]).toContain('must be read before');
});

test('an edit can be undone although the editor reformatted the file on saving', async () => {
  const chat = await acting([read, edit('teh', 'the')], { files: { 'a.txt': 'x\nteh\ny' }, alwaysAllow: ['write'] });
  const { editor } = chat.session.environment;
  const formatting = (file, text, ...rest) => editor.replace(file, `${text}\n`, ...rest);
  Object.assign(chat.session.environment, { editor: { ...editor, replace: formatting } });
  await chat.ask('Go');
  expect(readFileSync(chat.workspace.at('a.txt'), 'utf8')).toBe('x\nthe\ny\n');
  Object.assign(chat.session.environment, { editor });
  await undoWrite(chat.session, chat.session.chat.transcript.allRounds[1].id, 0);
  expect(readFileSync(chat.workspace.at('a.txt'), 'utf8')).toBe('x\nteh\ny');
});

test('Stop ends a descendant that has made a process group of its own', async () => {
  const files = {
    'child.js': `require('net').createServer().listen(0, '127.0.0.1', function () { require('fs').writeFileSync('port', String(this.address().port)); });`,
    'parent.js': `require('child_process').spawn(process.execPath, ['child.js'], { detached: true });`,
  };
  const chat = await acting([call('run_command', { command: `"${process.execPath}" parent.js` })], { files });
  void chat.ask('Go');
  await chat.asked(allow);
  await expect.poll(() => readFileSync(chat.workspace.at('port'), 'utf8')).toMatch(/\d/);
  await chat.session.runner.stop();
  const port = Number(readFileSync(chat.workspace.at('port'), 'utf8'));
  const knock = () => {
    const socket = connect(port, '127.0.0.1');
    return once(socket, 'connect').then(
      () => socket.destroy() && 'open',
      ({ code }) => code,
    );
  };
  await expect.poll(knock).toBe('ECONNREFUSED');
});
