/** Stalls and response times in real VS Code, with a request of 1,000,000 tokens in 2,000 parts and a 400-round chat. */
import path from 'node:path';
import { longChat, manyFiles, millionTokens, settings, sourceText } from '../support/large';
import { modelServer } from '../support/model-server';
import { openProbedEditor } from './probe/open-probed';

/** In the page: from a click on a switch until the total has changed, and the longest that a timer was kept waiting. */
async function switchTimes(box) {
  const { document, MutationObserver } = globalThis;
  let [last, stall] = [performance.now(), 0];
  const timer = setInterval(
    () => ([stall, last] = [Math.max(stall, performance.now() - last - 5), performance.now()]),
    5,
  );
  const times = [];
  for (let index = 0; index < 9; index++) {
    const started = performance.now();
    box.click();
    await new Promise((resolve) =>
      new MutationObserver(resolve).observe(document.querySelector('h1'), {
        subtree: true,
        characterData: true,
        childList: true,
      }),
    );
    times.push(performance.now() - started);
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
  clearInterval(timer);
  return { median: times.sort((a, b) => a - b)[4], stall };
}

/** From the command until a pasted request shows its layers, and until it shows its origin. */
async function timeFirstView(fileCount) {
  const content = 'You are the support assistant of a bicycle shop.';
  const editor = await openProbedEditor({ files: { ...manyFiles(fileCount), 'prompt.txt': content } });
  try {
    const body = JSON.stringify({ model: 'gpt-4o', messages: [{ role: 'system', content }] });
    await editor.page.evaluate((text) => navigator.clipboard.writeText(text), body);
    await editor.page.waitForTimeout(10_000);
    await editor.command('Context Inspector: Paste a Request');
    const start = Date.now();
    const inspector = await editor.webview('.row.layer');
    const firstView = Date.now() - start;
    await inspector.getByText('prompt.txt:1').first().waitFor();
    console.log(
      `With ${fileCount} more files, layers show in ${firstView} ms, and the origin in ${Date.now() - start} ms`,
    );
  } finally {
    await editor.close();
  }
}

async function timeSwitches(isolatesWebviews) {
  const [source, size] = [sourceText(), millionTokens / 2000];
  const files = Object.fromEntries(
    Array.from({ length: 2000 }, (_, index) => [`big/f${index}.js`, source.slice(index * size, (index + 1) * size)]),
  );
  const server = await modelServer();
  const editor = await openProbedEditor({
    isolatesWebviews,
    files: { ...files, 'AGENTS.md': 'Be brief.' },
    settings: { 'contextInspector.models': [{ ...settings, baseUrl: server.baseUrl, window: 2e6 }] },
  });
  const longest = (since) => editor.longestStall(since).toFixed(0);
  async function report(title, inspector, opened, switches) {
    await editor.page.waitForTimeout(3000);
    console.log(
      `${title}, ${await inspector.locator('h1').textContent()}. Longest stall of the host while opening: ${longest(opened)} ms`,
    );
    for (const name of switches) {
      const since = Date.now();
      const { median, stall } = await inspector.getByRole('checkbox', { name }).first().evaluate(switchTimes);
      console.log(
        `  “${name}” shows in ${median.toFixed(0)} ms. Longest stalls: host ${longest(since)} ms, webview ${stall.toFixed(0)} ms`,
      );
    }
  }
  try {
    console.log(`Activation: ${editor.activation.toFixed(0)} ms`);
    const firstCommand = Date.now();
    await editor.command('Context Inspector: Open Chat');
    const chat = await editor.chat();
    console.log(`Longest stall of the host at the first command: ${longest(firstCommand)} ms`);
    await editor.command('Context Inspector: Inspect Prompt');
    const inspector = await editor.inspector();
    await report('A small prompt', inspector, Date.now(), ['Send the layer Tools']);
    await chat.getByLabel('Message', { exact: true }).pressSequentially('@big/');
    await editor.page.waitForTimeout(5000);
    let opened = Date.now();
    await chat
      .getByRole('option')
      .filter({ has: chat.locator('.codicon-folder') })
      .first()
      .click();
    await inspector.locator('h1', { hasText: /^1,\d{3},\d{3}/ }).waitFor();
    await report('2,000 parts', inspector, opened, ['Send the layer Tools', 'Send big/f1.js']);

    // A draft moves on to the next chat with its attachments, which would count towards that chat's prompt.
    await chat.getByRole('button', { name: /^Remove / }).click();
    await longChat(path.join(editor.project, 'long.jsonl'), 400);
    await editor.command('Context Inspector: Import Chat');
    await editor.row('long.jsonl').waitFor();
    opened = Date.now();
    await editor.row('long.jsonl').click();
    await inspector.getByText('Round 400', { exact: true }).waitFor();
    await report('400 rounds', inspector, opened, ['Send the layer Tools', 'Send read_file “f0.js”']);
  } finally {
    server.close();
    await editor.close();
  }
}

async function main() {
  for (const fileCount of [0, 10_000]) await timeFirstView(fileCount);
  console.log('\nWith webviews apart from the workbench, as in desktop VS Code');
  await timeSwitches(true);
  console.log('\nWith webviews on the workbench’s thread, as in code-server');
  await timeSwitches(false);
}

void main();
