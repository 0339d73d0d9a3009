/** released.json lists what users have been offered. Add to it with each release, and never take anything out. */
import { expect, test } from 'vitest';
import { contributes } from '../package.json';
import { configSchema } from '../src/workspace/config';
import released from './released.json';
import { cli } from './support/cli';
import { folderWith } from './support/files';

test('every released command, setting and configuration key is still offered, with its default and its values', () => {
  expect(contributes.commands.map(({ command }) => command)).toEqual(expect.arrayContaining(released.commands));
  expect(Object.keys(configSchema.shape)).toEqual(expect.arrayContaining(released.configuration));
  for (const [name, { default: fallback, enum: values = [] }] of Object.entries(released.settings)) {
    const setting = contributes.configuration.properties[name];
    expect([name, setting.default, setting.enum ?? []]).toEqual([name, fallback, expect.arrayContaining(values)]);
  }
});

test.each(Object.entries(released.flags))('%s takes every released flag', (command, flags) => {
  expect(cli('.', [command, '--help']).stdout.match(/(?<=^ {2})--[\w-]+/gm)).toEqual(expect.arrayContaining(flags));
});

test('a report has every released field', () => {
  const report = JSON.parse(cli(folderWith(), ['inspect', 'Hi', '--json']).stdout);
  expect(Object.keys(report)).toEqual(expect.arrayContaining(released.reportFields));
});
