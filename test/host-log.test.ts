import { expect, test } from 'vitest';
import { checkHostLogs } from '../scripts/host-log.mjs';
import { folderWith } from './support/files';

const check = (entry) => () =>
  checkHostLogs(
    folderWith({
      'logs/1/exthost1/remoteexthost.log': '2030-01-01 10:00:00.000 [info] Started\n',
      'logs/1/exthost2/remoteexthost.log': `2030-01-01 10:00:01.000 ${entry}\n2030-01-01 10:00:02.000 [info] Ended\n`,
    }),
  );
const ours = '\n\tat wake (/home/extensions/context-inspector.context-inspector-0.1.0/dist/app.js:1:1)';
const theirs = '\n\tat scan (/code/extensions/git/dist/main.js:1:1)';
const nodeWrites = '\n\tat Writable.write (node:internal/streams/writable:1:1)';
const hostWrites = '\n\tat a.write (file:///code/extensionHostProcess.js:1:1)';

test.each([
  `[error] TypeError: no${ours}`,
  `[error] TypeError: no${theirs}${ours}`,
  `[error] Canceled: Canceled${ours}`,
  '[error] Canceled: Canceled\n\tat wake (/checkout/dist/app.js:1:1)',
  '[error] TypeError: Canceled is not a function',
  `[error] Error: write EPIPE${nodeWrites}\n\tat reply (/checkout/dist/app.js:1:1)${hostWrites}`,
  '[error] No view is registered',
  '[error] Activating extension context-inspector.context-inspector failed due to an error:',
  '[error] Unable to refresh tree view contextInspector.capturedChats: chats is not iterable',
])('an error that may be ours fails the editor tests: %j', (entry) => expect(check(entry)).toThrow(entry));

test('an error of another extension or the server does not, but a log that cannot be found does', () => {
  expect(check(`[error] TypeError: no${theirs}`)).not.toThrow();
  expect(check('[error] Error: connect ENOENT /data/code-server-ipc.sock')).not.toThrow();
  expect(check('[error] Error: read ECONNRESET\n    at TCP.onStreamRead (node:internal/a:1:2)')).not.toThrow();
  expect(check(`[error] Error: write ECONNRESET${nodeWrites}${nodeWrites}${hostWrites}`)).not.toThrow();
  expect(check(`[error] Error: write EPIPE${nodeWrites}${hostWrites}`)).not.toThrow();
  expect(check('[error] Unable to refresh tree view contextInspector.capturedChats: Canceled')).not.toThrow();
  expect(check("[error] No tree item with id '1//logs/chat.jsonl#chat' found.")).not.toThrow();
  expect(check('[error] Activating extension vscode.git failed due to an error:')).not.toThrow();
  expect(check('[error] Canceled: Canceled\n\tat a._activateExtension (file:///host.js:1:1)')).not.toThrow();
  expect(() => checkHostLogs(folderWith({ 'logs/other.log': '' }))).toThrow('There is no log');
});
