/** Runs every `console` example of the docs in a small shop, and compares what it prints. `npx vitest run manual -u` rewrites them. */
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { variablesForHome } from '../scripts/programs.mjs';
import { wastefulChats } from './support/claude-log';
import { sendingCli } from './support/cli';
import { serverWith } from './support/experiments';
import { folderWith } from './support/files';
import { shopAgentBody, shopFiles, yarnModel } from './support/shop';
import { writeFiles } from './support/write-files';

const examples = /(?<=^```console\n)[^]*?(?=^```$)/gm;
const pages = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)];

async function collector() {
  const server = createServer((request, response) => request.resume().on('end', () => response.end()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Gives a function that runs a line of the docs, with the docs' addresses standing for this test's. */
async function shop() {
  const [root, home] = [folderWith(shopFiles), folderWith()];
  writeFiles(root, { 'request.json': JSON.stringify(shopAgentBody('AGENTS.md')) });
  writeFiles(home, wastefulChats(root));
  const places = [
    ['http://localhost:8080', new URL((await serverWith(yarnModel)).baseUrl).origin],
    ['http://localhost:4318', await collector()],
    ['~/shop', root],
    ['~', home],
  ];
  return async (line) => {
    const words = Array.from(line.matchAll(/(['"])(.*?)\1|\S+/g), ([word, , quoted]) => quoted ?? word);
    expect(words.slice(0, 2)).toEqual(['$', 'context-inspector']);
    const args = words
      .slice(2)
      .map((word) =>
        places.reduce((text, [shown, real]) => (text.startsWith(shown) ? text.replace(shown, real) : text), word),
      );
    const { stdout, stderr } = await sendingCli(root, args, { ...variablesForHome(home), TZ: 'UTC' });
    // How long a reply takes is the one thing that differs from run to run.
    const printed = (stdout + stderr).replace(/ · \d+\.\d s$/gm, ' · 0.1 s');
    return places.reduce((text, [shown, real]) => text.replaceAll(real, shown), printed).replaceAll(path.sep, '/');
  };
}

const pagesWithExamples = pages.filter((page) => readFileSync(page, 'utf8').match(examples));

test.each(pagesWithExamples)('the commands in %s print what it shows', { timeout: 90_000 }, async (page) => {
  const run = await shop();
  const text = readFileSync(page, 'utf8');
  const printed = [];
  for (const [example] of text.matchAll(examples)) {
    let block = '';
    for (const line of example.match(/^\$ .*/gm))
      block += `${line}\n${(await run(line)).replace(/ +$/gm, '').trimEnd()}\n`;
    printed.push(block);
  }
  await expect(text.replace(examples, () => printed.shift())).toMatchFileSnapshot(path.resolve(page));
});

test('every command of the command line has an example', () => {
  const all = pages.map((page) => readFileSync(page, 'utf8')).join('\n');
  const named = (pattern) => new Set(Array.from(all.matchAll(pattern), ([, command]) => command));
  expect(named(/^\$ context-inspector (\w+)/gm)).toEqual(named(/^context-inspector (\w+)/gm));
});
