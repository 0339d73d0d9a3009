/** Fails on files that import each other in a circle, even for types alone, and on a folder that has grown too large. */
import { cruise } from 'dependency-cruiser';
import { readdirSync } from 'node:fs';
import path from 'node:path';

const roots = ['src', 'webview'];
const mostFilesInFolder = 16;

const { output } = await cruise(roots, {
  tsPreCompilationDeps: true,
  includeOnly: `^(${roots.join('|')})/`,
  validate: true,
  ruleSet: { forbidden: [{ name: 'no-circle', severity: 'error', from: {}, to: { circular: true } }] },
});
if (typeof output === 'string') throw new Error(output);
const circles = output.summary.violations.map(
  ({ from, cycle = [] }) =>
    `These files import each other in a circle: ${[from, ...cycle.map(({ name }) => name)].join(' → ')}`,
);

const folders = roots
  .flatMap((root) => readdirSync(root, { recursive: true, withFileTypes: true }))
  .filter((entry) => entry.isFile())
  .map(({ parentPath }) => path.normalize(parentPath));
const crowded = [...new Set(folders)]
  .filter((folder) => folders.filter((each) => each === folder).length > mostFilesInFolder)
  .map((folder) => `${folder} has more than ${mostFilesInFolder} files. Give its jobs a folder each.`);

for (const problem of [...circles, ...crowded]) console.error(problem);
process.exitCode = circles.length || crowded.length ? 1 : 0;
