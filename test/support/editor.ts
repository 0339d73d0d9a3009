import { cpSync, mkdtempSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { launchBrowser, startCodeServer } from '../../scripts/code-server.mjs';
import { checkHostLogs } from '../../scripts/host-log.mjs';
import { variablesForHome } from '../../scripts/programs.mjs';
import { formats } from '../../src/formats/formats';
import { isolatedWebviews } from './isolated-webviews';
import { writeFiles } from './write-files';

const quiet = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'security.workspace.trust.startupPrompt': 'never',
  'files.autoSave': 'off',
  'git.enabled': false,
  'telemetry.telemetryLevel': 'off',
  'workbench.colorTheme': process.env.THEME ?? 'Dark Modern',
};

export const wide = { width: 1440, height: 900 };
export const narrow = { width: 900, height: 700 };
const writesPictures = process.env.npm_lifecycle_event === 'screenshots';

/** The packaged VSIX in code-server, on a copy of a real npm package, driven through a browser. */
export async function openEditor({
  settings = {},
  files = {},
  homeFiles = () => ({}),
  askForTrust = false,
  noFolder = false,
  extension,
  isolatesWebviews = false,
} = {}) {
  const home = mkdtempSync(path.join(tmpdir(), 'éditeur de test-'));
  const project = path.join(home, 'commander');
  cpSync('node_modules/commander', project, { recursive: true });
  writeFiles(project, files);
  writeFiles(home, { ...homeFiles(project), 'data/User/settings.json': JSON.stringify({ ...quiet, ...settings }) });
  const server = await startCodeServer({
    home,
    vsix: path.resolve('context-inspector.vsix'),
    askForTrust,
    variables: variablesForHome(home),
  });
  const isolation = isolatesWebviews ? isolatedWebviews : undefined;
  const host = isolation?.hostFor(server.host) ?? server.host;
  const browser = await launchBrowser(isolation?.browserFlags);
  const context = await browser.newContext({
    ...isolation?.contextOptions,
    viewport: wide,
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  const page = await context.newPage();
  page.setDefaultTimeout(30_000);
  await isolation?.prepare(page);
  const workbench = () => page.locator('.statusbar-item').first().waitFor({ timeout: 90_000 });
  await page.goto(
    `http://${host}/?${noFolder ? 'ew=true' : `folder=${project}`}${extension ? `&payload=${JSON.stringify([['extensionDevelopmentPath', `vscode-remote://${host}${extension}`]])}` : ''}`,
  );
  await workbench();

  const quickInput = page.locator('.quick-input-widget');
  const row = (text) => quickInput.locator('.monaco-list-row', { hasText: text }).first();

  /** Waits for the step that shows `prompt`, types into it and accepts. */
  async function answer(prompt, text) {
    await quickInput.getByText(prompt).first().waitFor();
    await quickInput.locator('input[type=text], input[type=password]').first().fill(text);
    await page.keyboard.press('Enter');
  }

  /** Commands appear in the palette only once the extensions have been scanned, so it is opened until one does. */
  async function command(title) {
    for (let attempt = 0; ; attempt++) {
      await page.locator('.part.statusbar').click({ position: { x: 600, y: 10 } });
      await page.keyboard.press('F1');
      try {
        // A view that takes the focus just then closes the palette.
        await quickInput.locator('input[type=text]').first().fill(`>${title}`, { timeout: 5000 });
        return await row(title).click({ timeout: 2000 });
      } catch (error) {
        if (attempt === 15) throw error;
        await page.keyboard.press('Escape');
      }
    }
  }

  async function webview(selector) {
    for (const deadline = Date.now() + 60_000; Date.now() < deadline; await page.waitForTimeout(100)) {
      for (const frame of page.frames())
        if (
          await frame
            .locator(selector)
            .count()
            .catch(() => 0)
        )
          return frame;
    }
    throw new Error(`No webview shows ${selector}.`);
  }

  /** Keeps new webviews from loading, as a slow connection would, until the function that it returns is called. */
  async function holdBackWebviews() {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const isWebviewPage = (url) => url.pathname.endsWith('/webview/browser/pre/index.html');
    await context.route(isWebviewPage, (route) => released.then(() => route.continue()));
    const requested = context.waitForEvent('request', (request) => isWebviewPage(new URL(request.url())));
    return async () => {
      await requested;
      release();
      await context.unrouteAll({ behavior: 'wait' });
    };
  }

  /** Under `npm run screenshots`, writes a picture of the window as it is. */
  async function picture(file) {
    if (!writesPictures) return;
    await page.mouse.move(200, 17);
    await page.waitForTimeout(400);
    await page.screenshot({ path: file });
  }

  /** Under `npm run screenshots`, writes a wide and a narrow picture of a screen, for a person to look over. */
  async function shoot(name) {
    if (!writesPictures) return;
    await picture(`.vscode-test/${name}.png`);
    await page.setViewportSize(narrow);
    await picture(`.vscode-test/${name}-narrow.png`);
    await page.setViewportSize(wide);
    await page.waitForTimeout(400);
  }

  return {
    page,
    picture,
    shoot,
    home,
    project,
    serverPid: server.pid,
    command,
    answer,
    row,
    webview,
    holdBackWebviews,
    /** A context menu ignores a click that comes too soon after it has opened. */
    menu: (name) => page.getByRole('menuitem', { name }).click({ delay: 300 }),
    chat: () => webview('.chat .composer'),
    inspector: () => webview('.inspector .summary'),
    clipboard: () => page.evaluate(() => navigator.clipboard.readText()),
    reload: () => page.reload().then(workbench),
    logs: () =>
      readdirSync(path.join(home, 'data/User'), { recursive: true })
        .filter((name) => /chats\/\w+\.jsonl$/.test(name))
        .map((name) => path.join(home, 'data/User', name)),
    /** Fails the test if the extension has caused an error in the extension host. */
    async close() {
      await browser.close();
      await server.stop();
      try {
        checkHostLogs(path.join(home, 'data'));
      } finally {
        // A terminal's shell may still write its history. Unlike rm lists a folder again when it retries.
        await rm(home, { recursive: true, force: true, maxRetries: 5 });
      }
    },
  };
}

/** VS Code moves the focus into a view in two steps, and keys that are pressed between them reach nothing. */
export const focusArrived = (chat) =>
  chat.waitForFunction(() => document.hasFocus() && document.activeElement.ariaLabel === 'Message');

export async function newChat(editor) {
  await editor.command('Context Inspector: New Chat');
  const chat = await editor.chat();
  await chat.getByText('See the prompt before it is sent').waitFor();
  await focusArrived(chat);
  return chat;
}

export async function ask(chat, text) {
  await chat.getByLabel('Message', { exact: true }).fill(text);
  await chat.getByLabel('Message', { exact: true }).press('Enter');
}

export const button = (frame, name) => frame.getByRole('button', { name, exact: true });
/** Chooses from the More menu of a hold or a round. */
export async function fromMenu(frame, name) {
  await button(frame, 'More').click();
  await frame.getByRole('menuitem', { name, exact: true }).click();
}
export const totalOf = async (inspector) => Number((await inspector.locator('h1').textContent()).replace(/\D/g, ''));

export async function setUpModel(editor, { baseUrl, format, model, key }) {
  await editor.command('Context Inspector: Set Up Model');
  await editor.row('any compatible URL').click();
  await editor.answer('The base URL', baseUrl);
  await editor.row(format).click();
  await editor.answer('The API key', key);
  if (formats[format].modelList) await editor.row(model).click();
  else await editor.answer('The model’s name', model);
  await editor.page.locator('.statusbar-item', { hasText: 'tokens' }).waitFor();
}

export async function pasteImage(chat, image) {
  await chat.getByLabel('Message', { exact: true }).evaluate(
    (element, bytes) => {
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([new Uint8Array(bytes)], 'image.png', { type: 'image/png' }));
      element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    },
    [...image],
  );
}
