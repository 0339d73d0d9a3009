import { stat } from 'node:fs/promises';
import path from 'node:path';
import { Readable } from 'node:stream';
import { setFlagsFromString } from 'node:v8';
import { totalsReport, type Query, type TotalsReport } from '../../reports/totals-report';
import { counted } from '../../shared/numbers';
import { InputError } from '../../workspace/errors';
import { thisUser, type Workspace } from '../../workspace/workspace';
import { cacheFolder, naming, workspaceAt } from '../places';
import { jsonForTerminal, printable } from '../terminal';
import { totalsJson } from './totals-json';

interface Options {
  readonly root: string;
  readonly all?: boolean;
  readonly since?: number;
  readonly totals?: boolean;
  readonly json?: boolean;
  readonly patch?: boolean;
}

const rowsShown = 10;

const warn = (message: string) => console.error(printable(`note: ${message}`));

function showProgress(done: number, total: number): void {
  if (process.stderr.isTTY) process.stderr.write(`Reading logs: ${Math.floor((100 * done) / (total || 1))}%\r`);
}

/** What is said beside the report, so that it is not lost when the report goes to a pipe. */
function warnOf({ notes, totals, lookedIn, otherChats }: TotalsReport, { folders, since }: Query): void {
  if (process.stderr.isTTY) process.stderr.write(`${' '.repeat(20)}\r`);
  notes.forEach(warn);
  if (totals.rounds) return;
  if (!otherChats) return warn(`No billed round was found. Looked in: ${lookedIn.join(', ')}`);
  const limits = [folders && ` in ${folders.join(', ')}`, since !== undefined && ' since that day'].filter(Boolean);
  const advice = folders ? ' --all takes those of every workspace.' : '';
  warn(`No billed round was found${limits.join('')}. That leaves out ${counted(otherChats, 'chat')}.${advice}`);
}

const secretsOf = async (workspace: Workspace) => (await import('../../workspace/env-secrets')).envSecrets(workspace);

export async function reportCommand(paths: string[], options: Options): Promise<void> {
  const workspace = await workspaceAt(options.root);
  const root = path.resolve(options.root);
  for (const given of paths) {
    const stats = await naming(given, stat(given));
    if (!stats.isFile() && !stats.isDirectory()) throw new InputError(`${given}: it is neither a file nor a folder`);
  }
  const hasPaths = paths.length > 0;
  const query: Query = {
    places: { user: hasPaths ? undefined : thisUser(), paths: paths.map((each) => path.resolve(each)) },
    folders: hasPaths || options.all ? undefined : [root],
    since: options.since,
    cacheFile: path.join(cacheFolder(), 'bills'),
  };

  if (options.totals) {
    const report = await totalsReport(query, showProgress);
    warnOf(report, query);
    if (options.json) return console.log(jsonForTerminal(totalsJson(report)));
    const { totalsText } = await import('./text');
    if (report.totals.rounds) console.log(await totalsText(report, await secretsOf(workspace), rowsShown));
    return;
  }

  // V8 otherwise lets the heap grow to four times what is in use.
  setFlagsFromString('--heap-growing-percent=30');
  const secrets = await secretsOf(workspace);
  const { fullReport } = await import('../../reports/report');
  const report = await fullReport({ ...query, user: thisUser(), root, secrets }, showProgress);
  warnOf(report, query);
  if (options.patch) {
    const { patch, notes } = (await import('../../reports/patch')).patchOf(report.advice, root);
    notes.forEach(warn);
    if (!patch) warn('The advice has no edit for a file under the root.');
    process.stdout.write(patch);
  } else if (options.json) {
    const { fullJson } = await import('./full-json');
    Readable.from(fullJson(report, secrets)).pipe(process.stdout);
  } else if (report.totals.rounds) console.log(await (await import('./text')).fullText(report, secrets, rowsShown));
}
