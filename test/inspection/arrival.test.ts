import { expect, test } from 'vitest';
import { arrivalsIn } from '../../src/inspection/arrival';
import { instructionsMissing } from '../../src/inspection/findings/rules/instructions-missing';

const rules = Array.from(
  { length: 30 },
  (_, index) => `${index + 3}. Keep "café\\${index + 3}" apart from ${index ** 5}.`,
);
const lines = ['# House rules', '', ...rules];
const text = lines.join('\n');
const fileOf = (path, text, optional = false) => ({ file: path, path, text, firstLine: 1, optional });
const numbered = (prefix, from = 0, to = Infinity) =>
  lines
    .map((line, index) => prefix(index + 1) + line)
    .slice(from, to)
    .join('\n');
const tabbed = (number) => `${String(number).padStart(6)}\t`;
const whole = { state: 'whole' };

test.each([
  ['without its heading', [rules.join('\n')], { state: 'cut', missing: [1, 1], alsoMissing: [] }],
  [
    'without its first 300 characters',
    [text.slice(300)],
    { state: 'cut', missing: [1, text.slice(0, 300).split('\n').length] },
  ],
  ['without its heading and its end', [lines.slice(2, 20).join('\n')], { missing: [1, 1], alsoMissing: [[21, 32]] }],
  ['with a note put into it', [lines.toSpliced(15, 0, '[A note]').join('\n')], whole],
  ['in JSON', [JSON.stringify({ path: 'AGENTS.md', content: text })], whole],
  ['in JSON that escapes accents, among words', [`Output: ${JSON.stringify(text).replaceAll('é', '\\u00e9')}`], whole],
  ['in JSON within JSON', [JSON.stringify({ text: JSON.stringify({ content: text }) })], whole],
  ['as a JSON list of lines', [JSON.stringify({ lines }, null, 2)], whole],
  ['numbered with tabs', [numbered(tabbed)], whole],
  ['numbered with arrows', [numbered((number) => `  ${number}→`)], whole],
  ['numbered with bars', [numbered((number) => `${number} | `)], whole],
  ['numbered with colons, in JSON', [JSON.stringify({ output: numbered((number) => `L${number}: `) })], whole],
  ['in two reads', [numbered(tabbed, 0, 12), numbered(tabbed, 12)], whole],
  ['in a read of its start', [numbered(tabbed, 0, 12)], { state: 'cut', missing: [13, 32] }],
  ['only as a quotation', [`Why this? ${lines.slice(10, 14).join('\n')}`], { state: 'absent' }],
])('a file that arrives %s', (_, sent, arrival) => {
  expect(arrivalsIn(['You help.', ...sent], [fileOf('AGENTS.md', text)])).toMatchObject([arrival]);
});

test('a short file without its heading is cut, and so is one whose lines are all alike', () => {
  const stateOf = (sent, text) => arrivalsIn([sent], [fileOf('AGENTS.md', text)])[0].missing;
  expect(stateOf('Rules: Use tabs, never spaces.', '# Style\nUse tabs, never spaces.')).toEqual([1, 1]);
  expect(stateOf('Be brief.\n'.repeat(50), 'Be brief.\n'.repeat(100))).toEqual([51, 100]);
});

test('a passage that two files share is counted for the one that was meant', () => {
  const other = fileOf('CLAUDE.md', `${lines.slice(0, 20).join('\n')}\nAnd more.`, true);
  for (const sent of [text, text.slice(0, -100), lines.slice(0, 10).join('\n')])
    expect(arrivalsIn([sent], [other, fileOf('AGENTS.md', text)]).map(({ path }) => path)).toEqual(['AGENTS.md']);
});

test('each missing stretch is a finding', () => {
  const arrivals = arrivalsIn([lines.slice(2, 20).join('\n')], [fileOf('AGENTS.md', text)]);
  expect(instructionsMissing.find({ arrivals }).map(({ place }) => [place.line, place.lastLine])).toEqual([
    [1, 1],
    [21, 32],
  ]);
});
