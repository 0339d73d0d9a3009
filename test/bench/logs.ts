/** `report` beside ccusage, on Claude Code's logs in a folder, and on as many copies of them as make 500 MB. */
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { writeFiles } from '../support/write-files';
import { openProbedEditor } from './probe/open-probed';

const [source, megabytes = 500] = process.argv.slice(2);
const runs = 3;
const cli = path.resolve(__dirname, '../dist/cli.js');
const peerFolder = path.join(homedir(), '.cache', 'context-inspector', 'ccusage');
const peer = path.join(peerFolder, 'node_modules', '.bin', 'ccusage');
if (!existsSync(peer))
  execFileSync('npm', ['install', '--prefix', peerFolder, '--no-audit', '--no-fund', 'ccusage@20.0.24']);

const originals = readdirSync(source, { recursive: true })
  .filter((name) => name.endsWith('.jsonl'))
  .map((name) => [name, readFileSync(path.join(source, name), 'utf8')]);
const bytes = originals.reduce((sum, [, text]) => sum + Buffer.byteLength(text), 0);

/** Each copy has its own ids and its own day. Its results differ from the others', so that no count can be reused. */
function copyOf(text, copy) {
  if (!copy) return text;
  const mark = copy.toString(16).padStart(4, '0');
  return text
    .replace(/\b(msg|req|toolu)_/g, `$1_${mark}`)
    .replace(/\b[\da-f]{4}(?=[\da-f]{4}-[\da-f]{4}-)/g, mark)
    .replace(/"(content|text)":"/g, `$&${mark} `)
    .replace(/(?<="timestamp":")[^"]+/g, (time) => new Date(Date.parse(time) + copy * 86_400_000).toISOString());
}

function homeWith(copies) {
  const home = mkdtempSync(path.join(tmpdir(), 'bench-logs-'));
  for (let copy = 0; copy < copies; copy++)
    writeFiles(
      path.join(home, '.claude', 'projects'),
      Object.fromEntries(originals.map(([name, text]) => [copyOf(`${copy}-${name}`, copy), copyOf(text, copy)])),
    );
  writeFileSync(
    path.join(home, 'peak.cjs'),
    "process.on('exit', () => console.error(`peak ${process.resourceUsage().maxRSS}`));",
  );
  return home;
}

function timed(home, program, ...args) {
  const start = performance.now();
  const { stdout, stderr, status } = spawnSync(program, args, {
    env: { PATH: process.env.PATH, HOME: home },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(stderr);
  return { seconds, json: JSON.parse(stdout), megabytes: Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024 };
}

const ours = (home, ...args) =>
  timed(home, process.execPath, '-r', path.join(home, 'peak.cjs'), cli, 'report', '--all', '--json', ...args);
const theirs = (home) => timed(home, peer, 'claude', 'daily', '--offline', '--json');
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

function compare(title, { totals }, { totals: peers }) {
  const own = [totals.input, totals.cacheRead, totals.cacheWrite, totals.output];
  const other = [peers.inputTokens, peers.cacheReadTokens, peers.cacheCreationTokens, peers.outputTokens];
  const isSame = own.join() === other.join();
  console.log(
    `${title}: ${totals.rounds} rounds; tokens ${own.join(' / ')} ${isSame ? 'equal ccusage’s' : `DIFFER from ccusage’s ${other.join(' / ')}`}; $${totals.cost.toFixed(6)} beside $${peers.totalCost.toFixed(6)}`,
  );
  if (!isSame) process.exitCode = 1;
}

function checkSum({ totals, parts, unexplained }) {
  const sum = parts.reduce((all, { tokens }) => all + tokens, unexplained);
  if (sum !== totals.input + totals.cacheRead + totals.cacheWrite)
    throw new Error('The parts do not add up to the input.');
}

async function reportInEditor(home) {
  // The editor's helpers find their files from the checkout's root.
  process.chdir(path.resolve(__dirname, '..'));
  const editor = await openProbedEditor({
    settings: { 'contextInspector.agentLogs': 'on', 'contextInspector.agentLogFolders': [home] },
  });
  try {
    // The extension's first command loads its code, which is no work of the report's.
    await editor.command('Context Inspector: Open Chat');
    await editor.chat();
    const start = Date.now();
    await editor.command('Context Inspector: Cost Report');
    const report = await editor.webview('.report');
    await report.getByText('The costliest chat is').waitFor({ timeout: 600_000 });
    const seconds = (Date.now() - start) / 1000;
    console.log(
      `In the editor: ${seconds.toFixed(0)} s. Longest stall of the host: ${editor.longestStall(start).toFixed(0)} ms. It grew by ${editor.growthInMegabytes(start).toFixed(0)} MB`,
    );
  } finally {
    await editor.close();
  }
}

async function main() {
  const homes = [homeWith(1), homeWith(Math.ceil((megabytes * 1e6) / bytes))];
  try {
    const [small, large] = homes;
    const { json } = ours(small);
    compare('The logs', json, theirs(small).json);
    checkSum(json);

    const trials = Array.from({ length: runs }, () => {
      rmSync(path.join(large, '.cache'), { recursive: true, force: true });
      return { peer: theirs(large), first: ours(large, '--totals'), second: ours(large, '--totals') };
    });
    compare(`${megabytes} MB`, trials[0].second.json, trials[0].peer.json);
    const seconds = (name) => median(trials.map((trial) => trial[name].seconds));
    console.log(`ccusage: ${seconds('peer').toFixed(2)} s`);
    for (const [name, target] of [
      ['first', 3],
      ['second', 0.5],
    ])
      console.log(
        `A ${name} report --totals: ${seconds(name).toFixed(2)} s, ${(seconds(name) / seconds('peer')).toFixed(2)}× (target ${target}×)`,
      );
    const full = ours(large);
    checkSum(full.json);
    console.log(
      `The full report: ${full.seconds.toFixed(0)} s, ${full.json.parts.length} parts, ${full.megabytes.toFixed(0)} MB at its peak (target 500 MB)`,
    );
    await reportInEditor(large);
  } finally {
    for (const home of homes) rmSync(home, { recursive: true, force: true });
  }
}

void main();
