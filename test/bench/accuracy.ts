/**
 * Scores our count and two peers' against real bills. FILE is JSON Lines of `{format, request, inputTokens, countable,
 * recordedOn, source: {repo}, host?, path?}`. Only the request and its address are given to the counters: its format
 * and model are read from those. A FILE may also be a log of pi, whose increases between rounds are scored.
 */
import { readFileSync } from 'node:fs';
import { formatIds } from '../../src/formats/formats';
import { inspect } from '../../src/inspection/inspect';
import { sumOfTokens } from '../../src/inspection/inspection';
import { readBody } from '../../src/request/read';
import { groupBy } from '../../src/shared/lists';
import { readRequests } from '../../src/sources/files/bodies';
import { aiTokenizer, gptTokenizer } from './peers';
import { isPiLog, missesOfIncreases } from './pi-increases';

const percent = (share) => (Number.isNaN(share) ? '–' : `${(100 * share).toFixed(1)}%`);
const shareOf = (rows, test) => rows.filter(test).length / rows.length;
const quantile = (values, at) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * at) - 1] ?? NaN;
const print = (...cells) =>
  console.log(
    cells.map((cell, index) => (index ? String(cell).padStart(index > 1 ? 25 : 5) : cell.padEnd(48))).join(''),
  );

function attempt(peer, model, reading) {
  try {
    return peer(model, reading);
  } catch {
    return undefined;
  }
}

async function score(row) {
  const { format, request: body, inputTokens: billed, countable = true, source, recordedOn, host, path } = row;
  const request = { ...readRequests(JSON.stringify(body))[0], url: host ? `https://${host}${path}` : '' };
  const { tokens, accuracy, range, layers } = await inspect(request, { reserve: 0 });
  const { model, reading } = readBody(request);
  return {
    format,
    billed,
    countable,
    accuracy,
    range,
    model,
    project: source?.repo ?? 'no project named',
    // OpenAI has since changed what it adds to these.
    outdated: format === 'openai-responses' && Boolean(recordedOn) && recordedOn < '2025-04',
    tools: reading.tools.length > 0,
    recognised: request.format === format,
    addsUp: sumOfTokens(layers) === tokens && layers.every((layer) => sumOfTokens(layer.parts) === layer.tokens),
    counts: [tokens, attempt(gptTokenizer, model, reading), attempt(aiTokenizer, model, reading)],
  };
}

function printErrors(name, rows) {
  const cells = [0, 1, 2].map((counter) => {
    const errors = rows.flatMap(({ counts, billed }) =>
      counts[counter] === undefined ? [] : [Math.abs(counts[counter] - billed) / billed],
    );
    return [shareOf(errors, (error) => error === 0), quantile(errors, 0.5), quantile(errors, 0.95)]
      .map((each) => percent(each).padStart(7))
      .join('');
  });
  if (rows.length) print(name, rows.length, ...cells);
}

function printLabels(name, rows) {
  const [exact, estimates] = ['exact', 'estimate'].map((label) => rows.filter(({ accuracy }) => accuracy === label));
  const halfWidths = estimates.map(({ range, counts }) => (range[1] - range[0]) / 2 / counts[0]);
  const held = shareOf(estimates, ({ range, billed }) => range[0] <= billed && billed <= range[1]);
  console.log(
    `${name}: ${percent(exact.length / rows.length)} labelled exact, of which ${percent(shareOf(exact, ({ counts, billed }) => counts[0] === billed))} are; ` +
      `${estimates.length} estimates, ${percent(held)} in range, median range ±${percent(quantile(halfWidths, 0.5))}`,
  );
}

async function printIncreases(file, rows) {
  const misses = await missesOfIncreases(rows);
  const within = (tokens) => percent(shareOf(misses, (miss) => Math.abs(miss) <= tokens));
  console.log(
    `${file}: of ${misses.length} increases between rounds, ${within(0)} are exact, and ${within(2)} within 2 tokens.`,
  );
}

function printCountable(countable) {
  const current = countable.filter(({ outdated }) => !outdated);
  const isClaude = ({ model }) => model.includes('claude');
  const inFormat = (start) => current.filter(({ format }) => format.startsWith(start));
  const makers = [
    ['Claude', current.filter(isClaude)],
    ['OpenAI', inFormat('openai').filter((row) => !isClaude(row))],
    ['Gemini', inFormat('gemini')],
    ['Bedrock, all models', inFormat('bedrock')],
    ['Bedrock, other than Claude', inFormat('bedrock').filter((row) => !isClaude(row))],
  ];
  console.log('\nCountable requests. The rules were fitted to those that docs/counting.md names.');
  console.log('Each cell: share exact, median error, 95th percentile.');
  print('', 'rows', 'Context Inspector', 'gpt-tokenizer', 'ai-tokenizer');
  for (const [maker, own] of makers) printErrors(maker, own);
  printErrors(
    'Outdated, and left out of all else',
    countable.filter(({ outdated }) => outdated),
  );
  console.log();
  for (const format of formatIds)
    for (const tools of [false, true])
      printErrors(
        `${format}${tools ? ', tools' : ''}`,
        current.filter((row) => row.format === format && row.tools === tools),
      );
  console.log();
  for (const [project, own] of groupBy(current, (row) => row.project)) printErrors(project, own);
  console.log();
  for (const [maker, own] of [...makers, ['All', current]]) if (own.length) printLabels(maker, own);
}

async function main() {
  const all = [];
  for (const file of process.argv.slice(2)) {
    const lines = readFileSync(file, 'utf8').split('\n');
    const rows = lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
    if (isPiLog(rows)) await printIncreases(file, rows);
    else for (const row of rows) all.push(await score(row));
  }
  if (!all.length) return;
  const countable = all.filter((row) => row.countable);
  printCountable(countable);
  const rest = all.filter((row) => !row.countable);
  const count = (rows, test) => rows.filter(test).length;
  console.log(
    `\n${all.length} requests read; ${count(all, (row) => row.recognised)} formats recognised; rows add up in ${count(all, (row) => row.addsUp)}.`,
  );
  console.log(
    `Of ${rest.length} with more than text, ${count(rest, (row) => row.accuracy === 'partial')} are labelled partial.`,
  );
  printLabels('Those', rest);
  const failures = [1, 2].map((peer) => count(countable, ({ counts }) => counts[peer] === undefined));
  console.log(
    `Left out of a peer's figures because it failed: gpt-tokenizer ${failures[0]}, ai-tokenizer ${failures[1]}.`,
  );
  process.exitCode = all.every((row) => row.addsUp) ? 0 : 1;
}

void main();
