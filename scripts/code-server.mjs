/** VS Code in a browser, for machines that cannot run or download the desktop one. */
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { freePort, obtain, onPath, serve } from './programs.mjs';

/**
 * Serves on loopback only, with all of its state under `home`.
 * @param {{ home: string, vsix?: string, password?: string, port?: number, askForTrust?: boolean, variables?: object }} options
 */
export async function startCodeServer({ home, vsix, password, port, askForTrust, variables }) {
  const launcher = obtain('code-server', 'code-server=4.114.0');
  // conda-forge's launcher splits paths at spaces, so its script is given straight to the Node beside it.
  const script = path.join(launcher, '../../share/code-server/out/node/entry.js');
  const [program, entry] = existsSync(script) ? [path.join(launcher, '../node'), [script]] : [launcher, []];
  // Inside an editor's terminal, it would hand over to that editor.
  const env = { ...process.env, ...variables, PASSWORD: password, VSCODE_IPC_HOOK_CLI: undefined, PORT: undefined };
  // With no gallery it makes no call to one, and cannot replace this build with a published one.
  Object.assign(env, { EXTENSIONS_GALLERY: '{}' });
  const state = [
    ...entry,
    `--config=${home}/config.yaml`,
    `--user-data-dir=${home}/data`,
    `--extensions-dir=${home}/extensions`,
  ];
  if (vsix) execFileSync(program, [...state, '--install-extension', vsix, '--force'], { env });
  const host = `127.0.0.1:${await freePort(port)}`;
  const args = [
    ...state,
    `--bind-addr=${host}`,
    `--auth=${password ? 'password' : 'none'}`,
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-getting-started-override',
    ...(askForTrust ? [] : ['--disable-workspace-trust']),
  ];
  return { host, ...(await serve(program, args, { env, readyUrl: `http://${host}/healthz` })) };
}

/** @param {string[]} moreFlags */
export async function launchBrowser(moreFlags = []) {
  const { chromium } = await import('playwright-core');
  const executablePath = onPath('chromium', 'chromium-browser', 'google-chrome');
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    ...moreFlags,
  ];
  return chromium.launch(executablePath ? { executablePath, args } : { channel: 'chrome', args });
}
