import { tmpdir } from 'node:os';
import path from 'node:path';
import { defineConfig } from 'vitest/config';
import { variablesForHome } from './scripts/programs.mjs';

const slow = {
  testTimeout: 180_000,
  hookTimeout: 600_000,
  fileParallelism: false,
  expect: { poll: { timeout: 20_000 } },
};

const longFaults = ['test/faults/kill.test.ts', 'test/faults/sequences-*.test.ts'];

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          env: variablesForHome(path.join(tmpdir(), 'context-inspector-has-no-home')),
          include: ['test/**/*.test.ts'],
          exclude: ['test/editor', 'test/model', 'test/agents', 'test/hosted', ...longFaults],
          testTimeout: 30_000,
          expect: { poll: { timeout: 10_000, interval: 10 } },
        },
      },
      { test: { name: 'editor', include: ['test/editor/*.test.ts'], ...slow } },
      { test: { name: 'agents', include: ['test/agents/*.test.ts'], ...slow } },
      {
        test: {
          name: 'faults',
          include: longFaults,
          ...slow,
          testTimeout: 600_000,
          fileParallelism: true,
          maxWorkers: 4,
        },
      },
      { test: { name: 'hosted', include: ['test/hosted/*.test.ts'], ...slow } },
      { test: { name: 'model', include: ['test/model/*.test.ts'], ...slow } },
    ],
  },
});
