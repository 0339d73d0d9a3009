/** `npm run bench -- traffic DIR` replays recorded traffic. docs/providers.md gives the method and the figures. */
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { formats } from '../../src/formats/formats';
import { parsedOrNothing } from '../../src/formats/json';
import { inspect } from '../../src/inspection/inspect';
import { withBody } from '../../src/request/request';
import { send } from '../../src/request/sending/send';
import { replyIn } from '../../src/sources/capture/decode';
import { startProxy } from '../../src/sources/proxy/proxy';
import { sdkReaders } from './sdk-readers';

const [directory, ...moreBilled] = process.argv.slice(2);
const rowsIn = (file) =>
  existsSync(file)
    ? readFileSync(file, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
    : [];
const requestOf = ({ format, request = {} }, url) =>
  withBody({ format, url, headers: { 'content-type': 'application/json' }, labels: [] }, JSON.stringify(request));

function report(title, rows, misses) {
  console.log(`${title}: ${rows.length - misses.length} of ${rows.length}`);
  for (const miss of misses) console.log(`  ${miss}`);
}

/** An upstream that gives whatever is playing, behind the real proxy. */
async function startReplay() {
  let playing;
  let onRecorded;
  const server = createServer(async (request, response) => {
    await once(request.resume(), 'end');
    response.writeHead(playing.status, { 'content-type': playing.type, 'retry-after': '0' });
    for (const piece of playing.pieces) {
      await new Promise((written) => response.write(piece, written));
      await setImmediate();
    }
    response.end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const onCall = async (call) => onRecorded(await replyIn(call.format, await call.forward()));
  const proxy = await startProxy({ onlyWatches: () => true, onEvent: () => undefined, onCall });
  return {
    url,
    /** Gives the reply as the sender read it, and as capture did. */
    async play(row, pieces) {
      playing = { status: row.status ?? 200, type: row.contentType || formats[row.format].framing.mediaType, pieces };
      const recorded = new Promise((resolve) => (onRecorded = resolve));
      const sending = { signal: new AbortController().signal, onProgress: () => undefined };
      return [await send(requestOf(row, proxy.addressOf(url) + row.path), sending), await recorded];
    },
    async close() {
      await proxy.close();
      server.closeAllConnections();
      server.close();
    },
  };
}

const normalised = ({ text, calls, ...rest }) => ({
  ...rest,
  text: text.replace(/\s+/g, ''),
  calls: calls.map(([name, input]) => [name, parsedOrNothing(input || '{}') ?? input]),
});
const summaryOf = ({ outputs, stop, usage }) =>
  normalised({
    text: outputs.map((output) => (output.kind === 'text' ? output.text : '')).join(''),
    calls: outputs.flatMap((output) => (output.kind === 'call' ? [[output.name, output.arguments]] : [])),
    stop,
    input: usage?.input,
    output: usage?.output,
  });

/** The start of the longest text in an error's body, found with no knowledge of its shape. */
function reasonStart(body) {
  const texts = Array.from(body.matchAll(/"(?:message|raw|detail|error)": ?("(?:[^"\\]|\\.)*")/g), ([, text]) =>
    JSON.parse(text),
  );
  return (texts.sort((a, b) => b.length - a.length)[0] ?? body).replace(/\s+/g, ' ').slice(0, 60);
}

async function replayStreams(replay) {
  const rows = rowsIn(path.join(directory, 'streams.jsonl'));
  const misses = { whole: [], pieces: [], cut: [], sdk: [] };
  const unreadBySdk = [];
  for (const [seed, row] of rows.entries()) {
    const name = `${row.id} ${row.host}`;
    const bytes = row.bodyBase64 ? Buffer.from(row.bodyBase64, 'base64') : Buffer.from(row.body);
    const replies = await replay.play(row, [bytes]);
    const ours = summaryOf(replies[0]);
    const reported = row.tags?.includes('error') && reasonStart(row.body.slice(row.body.lastIndexOf('"error"')));
    const isRead = (reply) => (reported ? reply.error?.includes(reported) : reply.stop !== 'failed');
    const agrees = (reply) => isRead(reply) && isDeepStrictEqual(summaryOf(reply), ours);
    if (!replies.every(agrees)) misses.whole.push(`${name}: ${replies[0].error}`);

    const theirs = await sdkReaders[row.format](replay.url).then(normalised, (error) => error);
    if (theirs instanceof Error) {
      if (!reported) unreadBySdk.push(`${name}: ${theirs.message.slice(0, 80)}`);
      else if (!theirs.message.includes(reported)) misses.sdk.push(`${name}: ${theirs.message}`);
    } else if (!isDeepStrictEqual(theirs, ours))
      misses.sdk.push(`${name}: ${JSON.stringify([ours, theirs]).slice(0, 600)}`);

    const places = fc.sample(fc.noBias(fc.nat(bytes.length - 1)), { seed, numRuns: 30 });
    const edges = [0, ...places.toSorted((a, b) => a - b)];
    const pieces = edges.map((edge, index) => bytes.subarray(edge, edges[index + 1]));
    if (!(await replay.play(row, pieces)).every(agrees)) misses.pieces.push(name);

    // A reply that ends early keeps the start of its text, and is not called whole unless it has all of that and its calls.
    const isHonest = ({ text, calls, stop }) =>
      stop === 'failed' ? ours.text.startsWith(text) : isDeepStrictEqual([text, calls], [ours.text, ours.calls]);
    if (!(await replay.play(row, [bytes.subarray(0, places[0])])).map(summaryOf).every(isHonest)) misses.cut.push(name);
  }
  report('Streams that the sender and the proxy read whole', rows, misses.whole);
  report('The same, arriving in 31 random pieces', rows, misses.pieces);
  report('Ended at a random byte, and kept as far as they came', rows, misses.cut);
  report('Streams that the format’s own SDK can read', rows, unreadBySdk);
  report('Of those, read as that SDK reads them', rows.slice(unreadBySdk.length), misses.sdk);
  return Object.values(misses).flat().length;
}

async function refusalsOf(row) {
  const request = requestOf(row, row.host ? `https://${row.host}${row.path}` : '');
  const { findings } = await inspect(request, { reserve: 0 });
  return findings.filter(({ rule }) => ['refused', 'invalid-tool', 'unpaired-call'].includes(rule));
}

async function replayRefusals(replay) {
  const rows = rowsIn(path.join(directory, 'refused.jsonl'));
  const [unshown, unforeseen] = [[], []];
  for (const row of rows) {
    const replies = await replay.play(row, [Buffer.from(row.error)]);
    if (!replies.every(({ error }) => error.includes(reasonStart(row.error))))
      unshown.push(`${row.id}: ${replies[0].error}`);
    if (row.cause === 'shape' && !(await refusalsOf(row)).length)
      unforeseen.push(`${row.id}: ${reasonStart(row.error)}`);
  }
  report('Errors that show their reason', rows, unshown);
  report(
    'Refusals that can be seen offline, and are foreseen',
    rows.filter(({ cause }) => cause === 'shape'),
    unforeseen,
  );
  return unshown.length;
}

async function checkBilled() {
  const files = readdirSync(directory)
    .filter((name) => name.startsWith('billed'))
    .map((name) => path.join(directory, name));
  const rows = [...files, ...moreBilled].flatMap(rowsIn);
  const alarms = [];
  for (const row of rows) {
    const [first] = await refusalsOf(row);
    if (first) alarms.push(`${row.id} ${row.model}: ${first.message}`);
  }
  report('Billed requests with no refusal finding', rows, alarms);
}

async function main() {
  const replay = await startReplay();
  const faults = (await replayStreams(replay)) + (await replayRefusals(replay));
  await replay.close();
  await checkBilled();
  process.exitCode = faults ? 1 : 0;
}
void main();
