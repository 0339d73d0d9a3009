import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { contributes } from '../package.json';
import { bodyRules, figureRules } from '../src/inspection/findings/check';
import { layerIds, layerMeanings, layerTitles } from '../src/shared/layers';
import { configSchema } from '../src/workspace/config';

const read = (file) => readFileSync(file, 'utf8');
const rowsOf = (file) =>
  Array.from(read(file).matchAll(/^\| (.*) \|$/gm), ([, row]) => row.split(' | ').map((cell) => cell.trim()));

test('the reference has exactly the commands, settings and rules that the code has', () => {
  const commands = rowsOf('docs/commands.md').filter(([group]) => /^\[|^A row|^The Chat view/.test(group));
  expect(commands.flatMap(([, names]) => names.split(', ')).sort()).toEqual(
    contributes.commands.map(({ title }) => title).sort(),
  );
  const settings = rowsOf('docs/settings.md').flatMap(([name]) => name.match(/contextInspector[\w.]+/g) ?? []);
  expect(settings.sort()).toEqual(Object.keys(contributes.configuration.properties).sort());
  const rules = rowsOf('docs/findings.md').filter(([, severity]) => /^(error|warning|hint)$/.test(severity));
  expect(rules.map(([id, severity]) => `${id} ${severity}`).sort()).toEqual(
    [...bodyRules, ...figureRules].map(({ id, severity }) => `\`${id}\` ${severity}`).sort(),
  );
  const pages = readdirSync('docs')
    .map((name) => read(`docs/${name}`))
    .join();
  expect(Object.keys(configSchema.shape).filter((key) => key !== '$schema' && !pages.includes(`"${key}"`))).toEqual([]);
});

test('the manual explains each layer in the words of its tooltip', () => {
  const rows = rowsOf('docs/using.md');
  for (const layer of layerIds) expect(rows).toContainEqual([layerTitles[layer], layerMeanings[layer]]);
});

test('the map has exactly the folders of src', () => {
  const mapped = rowsOf('docs/architecture.md').flatMap(([name]) => /^`(\w+(?:\.ts)?)\/?`$/.exec(name)?.[1] ?? []);
  expect(mapped.sort()).toEqual([...readdirSync('src'), 'src'].sort());
});

test('every link leads to a page and a heading, and every picture is there', () => {
  const broken = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)].flatMap((file) =>
    Array.from(read(file).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)).flatMap(([link, page, anchor]) => {
      const target = page ? path.join(path.dirname(file), page) : file;
      const headings = () =>
        Array.from(read(target).matchAll(/^#+ (.*)/gm), ([, title]) =>
          title
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replaceAll(' ', '-'),
        );
      return existsSync(target) && (!anchor || headings().includes(anchor)) ? [] : `${file} ${link}`;
    }),
  );
  expect([
    ...broken,
    ...contributes.walkthroughs[0].steps.map(({ media }) => media.image).filter((image) => !existsSync(image)),
  ]).toEqual([]);
});
