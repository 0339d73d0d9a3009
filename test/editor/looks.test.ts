/** Each screen in each theme, wide and narrow, under axe. `npm run screenshots` also writes the pictures. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import { button, focusArrived, narrow, openEditor, wide } from '../support/editor';
import { seriousIn } from '../support/looks';
import { modelServer } from '../support/model-server';

let [editor, server, chat, inspector] = [];
const themes = {
  'vscode-light': 'Light Modern',
  'vscode-high-contrast': 'Dark High Contrast',
  'vscode-high-contrast-light': 'Light High Contrast',
  'vscode-dark': 'Dark Modern',
};

const overflows = (frame) =>
  frame.evaluate(() =>
    [...globalThis.document.querySelectorAll('.inspector, .scroller, .composer')].some(
      (each) => each.scrollWidth > each.clientWidth,
    ),
  );

beforeAll(async () => {
  server = await modelServer(
    { text: 'I will find where options are parsed.', calls: [['search_text', { query: 'parseOptions' }]], billed: 0 },
    {
      text: 'That is in lib/command.js:1748. Reading it.',
      calls: [['read_file', { path: 'lib/command.js' }]],
      billed: 0,
    },
  );
  editor = await openEditor({
    files: { 'AGENTS.md': '# Commander\n\nKeep the public API as it is.\nAdd a test for each fix.\n' },
    settings: {
      'contextInspector.models': [{ model: 'gpt-4.1', baseUrl: server.baseUrl }],
      'contextInspector.capture.openaiUrl': server.baseUrl,
      'contextInspector.capture.anthropicUrl': server.baseUrl,
      'contextInspector.capture.hold': 'every',
    },
  });
  await editor.command('Context Inspector: Open Chat');
  chat = await editor.chat();
});
afterAll(async () => {
  server.close();
  await editor.close();
});

test('from Inspect Prompt, a part is switched and edited and the request is sent, with the keyboard alone', async () => {
  const { keyboard } = editor.page;
  const focused = () =>
    inspector.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  const focusIsOn = (text) => expect.poll(focused).toContain(text);
  await focusArrived(chat);
  await keyboard.type('Why is a negative number read as an option?\n');
  await chat.getByText('Round 1 is waiting').waitFor();
  await keyboard.press('F1');
  await editor.page.locator('.quick-input-widget input:focus').waitFor();
  await keyboard.type('Context Inspector: Inspect Prompt');
  await editor.page.locator('.quick-input-widget .monaco-list-row.focused', { hasText: 'Inspect Prompt' }).waitFor();
  await keyboard.press('Enter');
  inspector = await editor.inspector();
  await inspector.locator('.row.selected .name:focus').waitFor();
  await keyboard.press('ArrowDown');
  await keyboard.press('ArrowDown');
  await focusIsOn('AGENTS.md');
  await keyboard.press('Space');
  await inspector.getByText('left out: switched off').first().waitFor();
  await keyboard.press('Space');
  await inspector.getByText('left out: switched off').first().waitFor({ state: 'detached' });

  for (const [typed, key] of [
    ['Forget this. ', 'Escape'],
    ['Be brief. ', 'Control+Enter'],
  ]) {
    await keyboard.press('Enter');
    await focusIsOn('Text of AGENTS.md');
    await keyboard.type(typed);
    await keyboard.press(key);
    await inspector.locator('.row.selected .name:focus', { hasText: 'AGENTS.md' }).waitFor();
  }
  await inspector.locator('.row.selected', { hasText: 'edited' }).waitFor();
  for (let presses = 0; presses < 12 && (await focused()) !== 'Send'; presses++) await keyboard.press('Tab');
  await keyboard.press('Enter');
  await chat.getByText('Round 3 is waiting').waitFor();
  await inspector.getByText('Keep the first').waitFor();
  expect(server.received).toHaveLength(2);
  const sent = JSON.stringify(server.received[0].json);
  expect([sent.includes('Be brief. '), sent.includes('Forget this.')]).toEqual([true, false]);
  await inspector.locator('.row.selected .name:focus', { hasText: 'AGENTS.md' }).waitFor();
  const result = 'read_file “lib/command.js”';
  for (let presses = 0; presses < 30 && !(await focused()).includes(result); presses++)
    await keyboard.press('ArrowDown');
  await inspector.getByRole('heading', { name: result }).waitFor();
  await editor.picture('media/inspector.png');
});

/** How many of these elements can be seen whole, and are covered by nothing. */
const wholeInView = (selector) =>
  inspector.locator(selector).evaluateAll(
    (elements) =>
      elements.filter((element) => {
        const { left, right, top, bottom } = element.getBoundingClientRect();
        const corners = [
          [left + 3, top + 2],
          [right - 3, bottom - 2],
        ];
        return corners.every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
      }).length,
  );

test.each([
  ['at 900 by 700', narrow, false],
  ['beside a terminal', wide, true],
  ['at 900 by 700 beside a terminal', narrow, true],
])('%s, the held round and eight rows or the whole editor are in view', async (name, size, hasTerminal) => {
  await editor.page.setViewportSize(size);
  if (hasTerminal) {
    await editor.command('Terminal: Create New Terminal');
    await editor.page.locator('.terminal-wrapper.active').waitFor();
  }
  await expect.poll(() => wholeInView('.layers .row')).toBeGreaterThanOrEqual(8);
  expect([await wholeInView('.round[aria-current=true]'), await wholeInView('footer vscode-button')]).toEqual([1, 2]);
  await editor.picture(`.vscode-test/${name}.png`);
  await button(inspector, 'Edit').click();
  await expect.poll(() => wholeInView('.editor textarea, .editor vscode-button')).toBe(3);
  expect((await inspector.locator('.editor textarea').boundingBox()).height).toBeGreaterThan(80);
  await editor.picture(`.vscode-test/${name}, editing.png`);
  await button(inspector, 'Cancel').click();
  if (hasTerminal) await editor.command('View: Toggle Panel Visibility');
  await editor.page.setViewportSize(wide);
});

test.each(Object.entries(themes))('%s has no serious fault for axe, wide or narrow', async (name, theme) => {
  await editor.command('Preferences: Color Theme');
  await editor.row('Browse Additional').or(editor.row('Modern')).first().waitFor();
  await editor.page.keyboard.type(theme);
  await editor.page.waitForTimeout(500);
  await editor.row(theme).click();
  await inspector.locator(`body.${name}`).waitFor();
  const faults = await seriousIn(chat);
  for (const tab of (await inspector.getByRole('tab').all()).reverse()) {
    await tab.click();
    faults.push(...(await seriousIn(inspector)));
    await editor.picture(`.vscode-test/${name}-${await tab.getAttribute('id')}.png`);
  }
  await editor.page.setViewportSize(narrow);
  await expect.poll(() => Promise.all([overflows(chat), overflows(inspector)])).toEqual([false, false]);
  for (const tab of (await inspector.getByRole('tab').all()).reverse()) {
    await tab.click();
    expect(await overflows(inspector)).toBe(false);
    await editor.picture(`.vscode-test/${name}-narrow-${await tab.getAttribute('id')}.png`);
  }
  await button(inspector, 'More').click();
  faults.push(...(await seriousIn(inspector)));
  await editor.picture(`.vscode-test/${name}-narrow-menu.png`);
  await editor.page.keyboard.press('Escape');
  await editor.page.setViewportSize(wide);
  expect([...new Set(faults)]).toEqual([]);
});

test('after Send in the chat, the keyboard is back in the message box', async () => {
  server.script.push({ calls: [['read_file', { path: 'lib/help.js' }]], billed: 0 });
  await button(chat, 'More').click();
  await chat.getByRole('menuitem', { name: 'Send, and hold the next round' }).press('Enter');
  await chat.getByText('Round 4 is waiting').waitFor();
  await focusArrived(chat);
});

test('axe finds no serious fault in the review of a compaction, or a captured request', async () => {
  await editor.command('Context Inspector: Compact Chat');
  await inspector.getByText('What goes').waitFor();
  expect(await seriousIn(inspector)).toEqual([]);
  await button(inspector, 'Stop').click();
  await editor.command('Context Inspector: Capture an Agent');
  await editor.row('Copy an OpenAI base URL').click();
  const captured = await editor.webview('text=Its requests will appear here');
  await editor.command('Notifications: Clear All Notifications');
  const { tools, messages } = server.received[1].json;
  const rules =
    '<project_instructions path="AGENTS.md">\n# Commander\n\nKeep the public API as it is.\nAdd a test for each fix.\n</project_instructions>';
  const body = JSON.stringify({
    model: 'gpt-4.1',
    stream: true,
    tools,
    messages: [
      { role: 'system', content: `You review code.\n\n${rules}` },
      { role: 'user', content: 'Review the option parser' },
      ...messages.slice(-2),
    ],
  });
  const answer = fetch(`${await editor.clipboard()}/chat/completions`, {
    method: 'POST',
    headers: { 'user-agent': 'review-bot' },
    body,
  });
  await captured.getByText('held, not sent').waitFor();
  await editor.page.getByRole('treeitem', { name: /review-bot/ }).waitFor();
  await editor.picture('media/captured.png');
  expect(await seriousIn(captured)).toEqual([]);
  await button(captured, 'Refuse').click();
  expect((await answer).status).toBe(400);
});
