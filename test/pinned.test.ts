/** Two dependencies are used beyond what they document. Their versions are pinned, and an upgrade must pass these tests. */
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { ChildProcess } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { devDependencies } from '../package.json';
import { secretsIn } from '../src/inspection/secrets/scan';
import { token } from './support/findings';

test.each(['@modelcontextprotocol/client', '@secretlint/core', '@secretlint/profiler'])('%s is pinned', (name) => {
  expect(devDependencies[name]).toMatch(/^\d+\.\d+\.\d+$/);
});

test('the MCP client keeps its server’s process in `_process` as soon as it starts', async () => {
  const transport = new StdioClientTransport({ command: process.execPath, args: ['--version'] });
  onTestFinished(() => transport.close());
  const started = transport.start();
  expect(transport._process).toBeInstanceOf(ChildProcess);
  await started;
});

test('secretlint leaves no marks to pile up, with its profiler silenced', async () => {
  expect(await secretsIn([`Use ${token}`], [])).toEqual([token]);
  expect(performance.getEntriesByType('mark').filter(({ name }) => name.includes('::'))).toEqual([]);
});
