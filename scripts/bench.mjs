/** `npm run bench -- NAME [ARGUMENT...]` bundles test/bench/NAME.ts and runs it. */
import { spawnSync } from 'node:child_process';
import { copyFile } from 'node:fs/promises';
import path from 'node:path';
import { build } from 'esbuild';

const [name, ...args] = process.argv.slice(2);
if (name !== 'accuracy' || !args.length) {
  console.error('Usage: npm run bench -- accuracy FILE');
  process.exit(2);
}
const outfile = path.resolve('.vscode-test/bench.cjs');
await build({
  entryPoints: [`test/bench/${name}.ts`],
  outfile,
  bundle: true,
  platform: 'node',
  mainFields: ['module', 'main'],
});
await copyFile('node_modules/tiktoken/lite/tiktoken_bg.wasm', '.vscode-test/tiktoken_bg.wasm');
process.exitCode =
  spawnSync(process.execPath, [outfile, ...args], { cwd: process.env.INIT_CWD, stdio: 'inherit' }).status ?? 1;
