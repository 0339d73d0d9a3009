/** Bundles everything into dist/. The bundles need no node_modules at run time. */
import { copyFile, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { build } from 'esbuild';
import { copyWebAssembly, forNode } from './bundling.mjs';

/** @type {Set<string>} */
const dataFiles = new Set();

/** @satisfies {import('esbuild').BuildOptions} */
const shared = {
  bundle: true,
  minify: true,
  metafile: true,
  outdir: 'dist',
  logLevel: 'warning',
  legalComments: 'none',
};

/**
 * The vocabularies and the catalogue would be half of a bundle, and slow its start. So they lie beside the bundles.
 * @type {import('esbuild').Plugin}
 */
const dataApart = {
  name: 'data-apart',
  setup(bundler) {
    // Node cannot `import()` JSON as the source does, so a module that requires the file stands in for it.
    bundler.onLoad({ filter: /[\\/](encoders|data)[\\/][^\\/]*\.json$/ }, ({ path: file }) => {
      dataFiles.add(file);
      return { contents: `module.exports = require('./${path.basename(file)}');` };
    });
    bundler.onResolve({ filter: /\.json$/ }, ({ importer }) => (dataFiles.has(importer) ? { external: true } : null));
  },
};
const node = { ...shared, ...forNode, plugins: [dataApart] };
/** @satisfies {import('esbuild').BuildOptions} */
const asModule = { format: 'esm', outExtension: { '.js': '.mjs' }, define: {}, inject: [] };
/** An ES module lacks `require` and `__dirname`, by which the bundled code finds Node's modules and its own files. */
const commonJsNames = `const require = process.getBuiltinModule('module').createRequire(import.meta.url);
const __dirname = import.meta.dirname;`;

await rm('dist', { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...node,
    entryPoints: { extension: 'src/vscode/extension.ts', app: 'src/vscode/app.ts', worker: 'src/reports/worker.ts' },
    // app.js is loaded on first use, so that activation costs next to nothing.
    external: ['vscode', './app.js'],
    supported: { 'dynamic-import': false },
    sourcemap: true,
  }),
  build({ ...shared, ...forNode, entryPoints: { retrieval: 'src/chat/retrieval/worker.ts' }, sourcemap: true }),
  build({
    ...node,
    ...asModule,
    entryPoints: { 'pi-extension': 'src/sources/agents/pi/extension.ts' },
  }),
  // Parsing the whole command line would take longer than a short command runs, so it is split where it calls `import()`.
  build({
    ...node,
    ...asModule,
    entryPoints: { 'cli-main': 'src/cli/main.ts' },
    splitting: true,
    chunkNames: 'cli-[name]-[hash]',
    banner: { js: commonJsNames },
  }),
  build({
    ...shared,
    entryPoints: {
      chat: 'webview/chat/main.tsx',
      inspector: 'webview/inspector/main.tsx',
      report: 'webview/report/main.tsx',
      'page-host': 'src/views/export/page-host.ts',
      'page-theme': 'webview/inspector/page-theme.css',
    },
    outdir: 'dist/webview',
    target: 'chrome130',
    loader: { '.ttf': 'file' },
  }),
]);
// The released name of the command line ends in `.js`, which Node takes for CommonJS in this package.
await writeFile('dist/cli.js', "#!/usr/bin/env node\nimport('./cli-main.mjs');\n", { mode: 0o755 });
await copyWebAssembly('dist');
for (const file of dataFiles) await copyFile(file, path.join('dist', path.basename(file)));

const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
const notices = [
  ...(await Promise.all([...packages].sort().map(notice))),
  '==== Claude’s vocabularies, as Sander Land reconstructed them for ctok 1.3.0 (MIT)',
  await readFile('src/tokens/claude/data/LICENSE', 'utf8'),
  '==== The catalogue of prices is from genai-prices, above. A few windows are from Mario Zechner’s pi-ai (MIT).',
];
await writeFile('dist/third-party-notices.txt', notices.join('\n\n'));

/** @param {string} directory */
async function notice(directory) {
  const manifest = /** @type {Record<string, string>} */ (
    JSON.parse(await readFile(`${directory}/package.json`, 'utf8'))
  );
  const files = (await readdir(directory)).filter((name) => /^licen[cs]e/i.test(name));
  const texts = await Promise.all(files.map((name) => readFile(`${directory}/${name}`, 'utf8')));
  return [`==== ${manifest.name} ${manifest.version} (${manifest.license})`, ...texts].join('\n\n');
}
