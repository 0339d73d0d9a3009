/**
 * Compares our count of a one-message request with ctok's, on seeded texts. PYTHON is a Python of 3.12 or later that has
 * ctok 1.3.0. The real texts come from node_modules.
 */
import fc from 'fast-check';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { inspect } from '../../src/inspection/inspect';
import { readRequests } from '../../src/sources/files/bodies';

const textsOfEachKind = 2000;
const models = { '3.0': 'claude-sonnet-4-5', '4.7': 'claude-opus-4-7', '4.8': 'claude-opus-4-8' };

const read = (file) => readFileSync(`node_modules/${file}`, 'utf8');
const translations = (...languages) =>
  languages
    .flatMap((each) => Object.values(JSON.parse(read(`typescript/lib/${each}/diagnosticMessages.generated.json`))))
    .join('\n');
const slicesOf = (text) =>
  fc
    .tuple(fc.nat(text.length - 1), fc.integer({ min: 1, max: 1500 }))
    .map(([at, length]) => text.slice(at, at + length));
const characters = (min, max) => fc.integer({ min, max }).map((code) => String.fromCodePoint(code));
const madeOf = (...units) => fc.string({ unit: fc.oneof(...units), minLength: 1, maxLength: 60, size: 'max' });
const glue = fc.constantFrom(' ', ' ', '  ', '\n', "'", 's', 'll', 'The', 'NASA', 'word', '.', '1');

const kinds = {
  source: slicesOf(read('typescript/lib/typescript.js')),
  prose: slicesOf(read('openai/README.md') + translations('de', 'fr', 'es', 'ru', 'tr', 'pl', 'cs')),
  JSON: slicesOf(read('../package-lock.json') + JSON.stringify(JSON.parse(read('../package.json')))),
  CJK: slicesOf(translations('ja', 'zh-cn', 'zh-tw', 'ko')),
  emoji: madeOf(characters(0x1f300, 0x1faff), characters(0x2600, 0x27bf), fc.constantFrom('\u200d', '\ufe0f'), glue),
  'random ASCII': madeOf(characters(0, 0x7f), glue),
  'random alphabets': madeOf(characters(0x80, 0x33ff), glue),
  'random Unicode': madeOf(characters(0, 0xffff), characters(0, 0x10ffff), glue),
};

const countAll = `
import ctok, json, sys
texts = json.load(sys.stdin)
print(json.dumps({version: [ctok.token_count(text, version) for text in texts] for version in sys.argv[1:]}))
`;

async function ourCount(model, content) {
  const body = JSON.stringify({ model, max_tokens: 1, messages: [{ role: 'user', content }] });
  return (await inspect(readRequests(body, { format: 'anthropic-messages' })[0], { reserve: 0 })).tokens;
}

async function main() {
  const [python, seed = '1'] = process.argv.slice(2);
  for (const [kind, arbitrary] of Object.entries(kinds)) {
    const texts = fc.sample(fc.noBias(arbitrary), { seed: Number(seed), numRuns: textsOfEachKind });
    const input = JSON.stringify(texts);
    const theirs = JSON.parse(execFileSync(python, ['-X', 'utf8', '-c', countAll, ...Object.keys(models)], { input }));
    const misses = [];
    for (const [version, model] of Object.entries(models))
      for (const [index, text] of texts.entries()) {
        const difference = (await ourCount(model, text)) - theirs[version][index];
        if (difference) misses.push(`  ${difference} in ${version}: ${JSON.stringify(text)}`);
      }
    const all = texts.length * Object.keys(models).length;
    console.log(`${kind}: ${all - misses.length} of ${all} counts are equal`);
    for (const miss of misses.sort((one, other) => one.length - other.length).slice(0, 5)) console.log(miss);
  }
}

void main();
