/** `npm start [-- FOLDER]`: opens the best editor that this machine can have, with the extension loaded. */
import { execFileSync, execSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { startCodeServer } from './code-server.mjs';
import { cacheDirectory, hasDisplay, onPath } from './programs.mjs';

const folder = path.resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? '.');
if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
  console.error(`${folder} is not a folder.`);
  process.exit(2);
}
const developmentArgs = ['--new-window', `--extensionDevelopmentPath=${process.cwd()}`, folder];
const nextStep = 'Click the Context Inspector icon in the activity bar.';

async function installedEditor() {
  if (process.platform === 'win32') {
    // `code.cmd` would need a shell, and with it quoting. The program itself is one folder up.
    const launcher = onPath('code.cmd');
    if (launcher) return openDesktop(path.join(launcher, '..', '..', 'Code.exe'), []);
  }
  const inApplications = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';
  const code = onPath('code') ?? [inApplications].find(existsSync);
  if (!code) throw new Error('VS Code is not installed');
  return openDesktop(code, []);
}

async function downloadedEditor() {
  const program = await downloadAndUnzipVSCode({ cachePath: path.join(cacheDirectory, 'vscode') });
  return openDesktop(program, [`--user-data-dir=${path.join(cacheDirectory, 'vscode-data')}`]);
}

/**
 * @param {string} program
 * @param {string[]} args
 */
async function openDesktop(program, args) {
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const child = spawn(program, [...args, ...developmentArgs], { env, detached: true, stdio: 'ignore' });
  await new Promise((resolve, reject) => child.on('spawn', resolve).on('error', reject));
  child.unref();
  console.log(`VS Code is opening ${folder}. ${nextStep}`);
}

async function browserEditor() {
  execSync('npm run --silent package', { stdio: ['ignore', 'ignore', 'inherit'] });
  const password = randomBytes(12).toString('hex');
  const home = path.join(cacheDirectory, 'code-server-data');
  const settings = path.join(home, 'data', 'User', 'settings.json');
  if (!existsSync(settings)) {
    mkdirSync(path.dirname(settings), { recursive: true });
    // The editor's own chat would open first, and be taken for ours.
    writeFileSync(
      settings,
      JSON.stringify({ 'workbench.startupEditor': 'none', 'workbench.secondarySideBar.defaultVisibility': 'hidden' }),
    );
  }
  // Chats and keys are stored by address, so the port must be the same each time.
  const { host } = await startCodeServer({
    home,
    port: 8471,
    vsix: path.resolve('context-inspector.vsix'),
    password,
    askForTrust: true,
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit());
  console.log(
    `Open http://${host}/?folder=${encodeURIComponent(folder)}\nPassword: ${password}\n${nextStep} Ctrl+C ends the server.`,
  );
}

async function terminalOnly() {
  execFileSync(process.execPath, ['dist/cli.js', 'inspect', '--root', folder], { stdio: 'inherit' });
  console.log(
    '\nNo editor could be had. Install VS Code 1.106 or later, or code-server or micromamba, then run this again.',
  );
}

await import('./build.mjs');
for (const open of [...(hasDisplay ? [installedEditor, downloadedEditor] : []), browserEditor, terminalOnly]) {
  try {
    await open();
    break;
  } catch (error) {
    console.error(`${error instanceof Error ? error.message : String(error)}.`);
    if (open === terminalOnly) process.exitCode = 1;
  }
}
