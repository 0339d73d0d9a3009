/** VS Code catches what an extension throws and only writes it to a log, so a test would never see it. */
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const ownId = 'context-inspector.context-inspector';
/** The editor's own parts of the host log these, with no stack to show whose they are. */
const editorsOwn = [
  /code-server-ipc\.sock/,
  /vscode\.lock/,
  /ENOTFOUND [\w.]+\.microsoft\.com/,
  // A window that closes or reloads cancels every call of the editor's that is under way, such as a list's refresh.
  /^\[error\] .*: Canceled\s*$/,
  /ProxyResolver#resolveProxy .*Canceled/,
  // It also cancels the start of a built-in extension, which is logged as two entries. The first would name ours.
  /^\[error\] Activating extension vscode\.[\w-]+ failed due to an error:\s*$/,
  /^\[error\] Canceled: Canceled\s[^]*\._activateExtension /,
  // A list that is refreshed forgets its rows while the window may be asking for one's children. It then asks again.
  /^\[error\] No tree item with id '.*' found\.\s*$/,
  // A window that closes or reloads can cut its connection while the host reads from it or writes to it.
  /^\[error\] Error: read ECONNRESET\s+at TCP\.onStreamRead \S+\s*$/,
  /^\[error\] Error: write (ECONNRESET|EPIPE)(\s+at .*\(node:.*)+\s+at .*extensionHostProcess\.js/,
];

/**
 * An error that the editor raises for a wrong use of its API has no frame of ours. So every error counts, unless its
 * stack leads into another extension and not into this one.
 * @param {string} entry
 */
const mayBeOurs = (entry) =>
  entry.includes(ownId) ||
  !(editorsOwn.some((pattern) => pattern.test(entry)) || /^\s+at .*[\\/]extensions[\\/]/m.test(entry));

/**
 * Throws if this extension caused an error in any extension host that ran on this user data directory.
 * @param {string} userData
 */
export function checkHostLogs(userData) {
  const directory = path.join(userData, 'logs');
  const logs = readdirSync(directory, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('exthost.log'),
  );
  if (!logs.length) throw new Error(`There is no log of an extension host in ${directory}.`);
  const errors = logs
    .flatMap((name) => readFileSync(path.join(directory, name), 'utf8').split(/^[\d-]{10} [\d:.]{12} /m))
    .filter((entry) => entry.startsWith('[error]') && mayBeOurs(entry));
  if (errors.length) throw new Error(`The extension host logged errors:\n${[...new Set(errors)].join('')}`);
}
