/**
 * Scores retrieval beside MiniSearch. Each FILE is JSON with `queries: [{query, files}]`, and the workspace as an npm
 * `package` or a `root` folder. A question is a hit when one of its files is among the first five distinct files.
 */
import MiniSearch from 'minisearch';
import { execSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { textOfRange } from '../../src/chat/retrieval/passages';
import { Retriever } from '../../src/chat/retrieval/retriever';
import { readSaved } from '../../src/chat/retrieval/saved';
import { SearchIndex } from '../../src/chat/retrieval/search-index';
import { createSearchService } from '../../src/chat/retrieval/search-service';
import { slashedRelative } from '../../src/workspace/workspace';
import { miniLm } from '../support/minilm';

const offTopic = [
  'hi',
  'thanks, that works',
  'yes, go ahead',
  'What is the capital of France?',
  'Write a haiku about autumn rain',
  'How long should I boil an egg?',
  'Who won the 1998 World Cup?',
  'Translate "good morning" into Spanish',
  'Recommend a novel for a long flight',
  'Why is the sky blue?',
];

function unpacked(name, scratch) {
  if (!/^[\w@/.-]+$/.test(name)) throw new Error(`${name} is not a package.`);
  const archive = execSync(`npm pack --silent --ignore-scripts ${name}`, { cwd: scratch, encoding: 'utf8' }).trim();
  execSync(`tar xzf ${archive}`, { cwd: scratch });
  return path.join(scratch, 'package');
}

/** The median of five, in milliseconds. */
async function timed(work) {
  const times = [];
  for (let run = 0; run < 5; run++) {
    const start = performance.now();
    await work(run);
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[2];
}

async function shareOf(items, test) {
  let count = 0;
  for (const item of items) count += Number(await test(item));
  return count / items.length;
}

function miniSearchOver(documents, options) {
  const index = new MiniSearch({ fields: ['text'], ...options });
  index.addAll(documents);
  return index;
}

async function measure(file, meaning, scratch) {
  const set = JSON.parse(readFileSync(file, 'utf8'));
  const root = set.root ? path.resolve(path.dirname(file), set.root) : unpacked(set.package, scratch);
  const folders = [{ name: 'root', path: root }];
  const opened = async (run) => {
    const library = new SearchIndex({ folders, directory: path.join(scratch, `index-${run}`) });
    await library.status(Infinity);
    await library.search('warm', 1);
  };
  const [build, reopen] = [await timed(opened), await timed(opened)];
  const passages = [...(await readSaved(path.join(scratch, 'index-0', 'words')))].flatMap(([name, { words }]) => {
    const lines = readFileSync(name, 'utf8').split('\n');
    return (words?.ranges ?? []).map((range) => ({
      file: name,
      path: slashedRelative(root, name),
      text: textOfRange(lines, range),
    }));
  });
  const documents = passages.map((passage, id) => ({ id, ...passage }));
  const peerBuild = await timed(() => miniSearchOver(documents));
  const hits = (search) =>
    shareOf(set.queries, async ({ query, files }) => {
      const first = [...new Set((await search(query)).map(({ file }) => slashedRelative(root, file)))].slice(0, 5);
      return files.some((each) => first.includes(each));
    });
  const peerHits = (index) => hits((query) => index.search(query).map(({ id }) => documents[id]));
  const tokenize = (text) => text.split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u).filter(Boolean);
  const using = {};
  const workspace = { folders, unsavedText: () => undefined };
  const retriever = new Retriever(createSearchService(), {
    workspace: () => workspace,
    meaning: () => using.meaning,
    patience: Infinity,
  });
  const getsPassage = async (query) => (await retriever.search(query, 20)).some(({ fits }) => fits);
  const fitting = async () =>
    `${(
      await shareOf(
        set.queries.map(({ query }) => query),
        getsPassage,
      )
    ).toFixed(
      2,
    )} of the questions and ${(await shareOf(offTopic, getsPassage)).toFixed(2)} of off-topic ones get a passage`;
  const scores = [
    await peerHits(miniSearchOver(documents)),
    await peerHits(miniSearchOver(documents, { fields: ['text', 'path'], tokenize })),
    await hits((query) => retriever.search(query, 1000)),
  ];
  const ratio = (time) => `${time.toFixed(0)} ms (${(time / peerBuild).toFixed(2)})`;
  console.log(`${path.basename(file)}: ${set.queries.length} questions, ${passages.length} passages`);
  console.log(
    `  MiniSearch builds in ${peerBuild.toFixed(0)} ms. Ours reads, builds and saves in ${ratio(build)}, and reopens in ${ratio(reopen)}`,
  );
  console.log(`  By words, ${await fitting()}`);
  if (!meaning) return scores;
  using.meaning = meaning;
  const start = performance.now();
  await retriever.embedFiles(
    meaning,
    await retriever.unembedded(meaning),
    new AbortController().signal,
    () => undefined,
  );
  const seconds = (performance.now() - start) / 1000;
  console.log(
    `  Embedded in ${seconds.toFixed(0)} s, ${(passages.length / seconds).toFixed(1)} passages a second. Fused, ${await fitting()}`,
  );
  return [...scores, await hits((query) => retriever.search(query, 1000))];
}

async function main(args) {
  const meaning = args.includes('--words') ? undefined : await miniLm();
  const rows = [];
  for (const file of args.filter((each) => each !== '--words')) {
    const scratch = mkdtempSync(path.join(tmpdir(), 'retrieval-'));
    rows.push([
      path.basename(file),
      await measure(file, meaning, scratch).finally(() => rmSync(scratch, { recursive: true })),
    ]);
  }
  const means = rows[0][1].map((_, column) => rows.reduce((sum, [, scores]) => sum + scores[column], 0) / rows.length);
  const print = (name, cells) => console.log(name.padEnd(32) + cells.map((cell) => cell.padStart(19)).join(''));
  print(
    '\nHits in the first five files ',
    ['MiniSearch', 'MiniSearch, tuned', 'Words', 'Words and meaning'].slice(0, means.length),
  );
  for (const [name, scores] of [...rows, ['Mean', means]])
    print(
      name,
      scores.map((score) => score.toFixed(3)),
    );
}

void main(process.argv.slice(2));
