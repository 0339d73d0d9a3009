/** Runs test/editor/in-host.ts inside a real extension host: the desktop one if it can be had, or else code-server's. */
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { downloadAndUnzipVSCode, runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { launchBrowser, startCodeServer } from './code-server.mjs';
import { checkHostLogs } from './host-log.mjs';
import { cacheDirectory, hasDisplay, variablesForHome } from './programs.mjs';

const extensionDevelopmentPath = process.cwd();
const extensionTestsPath = path.resolve('.vscode-test/in-host.js');
const home = await mkdtemp(path.join(tmpdir(), 'in-host-'));
const folder = path.join(home, 'project');
await mkdir(folder);
await build({
  entryPoints: ['test/editor/in-host.ts'],
  outfile: extensionTestsPath,
  bundle: true,
  platform: 'node',
  mainFields: ['module', 'main'],
  external: ['vscode'],
});

/** @returns {Promise<number>} */
async function inCodeServer() {
  const { host, stop } = await startCodeServer({ home, variables: variablesForHome(home) });
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    const payload = Object.entries({ extensionDevelopmentPath, extensionTestsPath }).map(([name, file]) => [
      name,
      `vscode-remote://${host}${file}`,
    ]);
    await page.exposeFunction('codeAutomationLog', (/** @type {string} */ _type, /** @type {unknown[]} */ args) =>
      console.log(...args),
    );
    return await new Promise((resolve, reject) => {
      setTimeout(reject, 180_000, new Error('The in-host suite did not end.')).unref();
      page
        .exposeFunction('codeAutomationExit', resolve)
        .then(() =>
          page.goto(`http://${host}/?${new URLSearchParams({ folder, payload: JSON.stringify(payload) }).toString()}`),
        )
        .catch(reject);
    });
  } finally {
    await browser.close();
    await stop();
  }
}

const cachePath = path.join(cacheDirectory, 'vscode');
const desktop = hasDisplay ? await downloadAndUnzipVSCode({ cachePath }).catch(() => undefined) : undefined;
const launchArgs = [folder, `--user-data-dir=${home}/data`, '--disable-extensions'];
process.exitCode = desktop
  ? await runTests({
      vscodeExecutablePath: desktop,
      extensionDevelopmentPath,
      extensionTestsPath,
      launchArgs,
      extensionTestsEnv: variablesForHome(home),
    })
  : await inCodeServer();
try {
  checkHostLogs(path.join(home, 'data'));
} finally {
  await rm(home, { recursive: true, force: true, maxRetries: 5 });
}
