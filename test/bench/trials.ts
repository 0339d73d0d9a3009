/** The work that speed.ts times. The source is TypeScript's own compiler, from node_modules. */
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { checkCommand } from '../../src/cli/check';
import { promptOf } from '../../src/chat/prepare';
import { Retriever } from '../../src/chat/retrieval/retriever';
import { createSearchService } from '../../src/chat/retrieval/search-service';
import { analyse } from '../../src/inspection/analyse';
import { factsForRules } from '../../src/inspection/findings/body';
import { findInBody, noChecks } from '../../src/inspection/findings/check';
import { inspect } from '../../src/inspection/inspect';
import { measure } from '../../src/inspection/measure';
import { findOrigins } from '../../src/inspection/origins/find-origins';
import { because } from '../../src/request/part';
import { seal } from '../../src/request/seal';
import { recordedReply } from '../../src/request/sending/read-reply';
import { send } from '../../src/request/sending/send';
import { Chat } from '../../src/rounds/chat';
import { labelledChatsIn } from '../../src/sources/files/labelled';
import { loadTokenizer } from '../../src/tokens/vocabularies';
import { harEntry } from '../support/har';
import { documentsOf, longChat, manyFiles, millionTokens, settings, sourceText } from '../support/large';
import { writeFiles } from '../support/write-files';
import { longStream } from './streams';

const window = { reserve: 0 };
const noTools = { tools: [], unusable: [], serverNotes: [] };
const message = (text) => ({ key: 'm', layer: 'message', label: text, author: 'you', content: { kind: 'user', text } });
const requestOf = (parts) => seal(parts, settings, 1);
const inspected = async (request) =>
  analyse({ request, inspection: await inspect(request, window) }, undefined, { checks: noChecks, at: 0 });

export function scratch() {
  const folder = mkdtempSync(path.join(tmpdir(), 'bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  return folder;
}

async function timed(work) {
  globalThis.gc();
  const started = performance.now();
  await work();
  return { value: performance.now() - started };
}

/** The median of fifteen, each with an input of its own. */
async function repeated(prepare, work) {
  const times = [];
  for (let index = 0; index < 15; index++) {
    const input = await prepare(index);
    times.push((await timed(() => work(input))).value);
  }
  return { value: times.sort((a, b) => a - b)[7] };
}

const noise = (length) => createHash('shake256', { outputLength: length }).update('seed').digest();
const drawn = (bytes, alphabet) => Array.from(noise(bytes), (byte) => alphabet[byte % alphabet.length]).join('');
const texts = {
  source: (megabytes) => sourceText().slice(0, megabytes > 1 ? millionTokens : 1e6),
  dashes: () => '-'.repeat(1e6),
  letter: () => 'a'.repeat(1e6),
  spaces: () => ' '.repeat(1e6),
  base64: () => noise(750_000).toString('base64'),
  // Real prose, from the compiler's translated messages.
  cjk: () =>
    ['ja', 'zh-cn', 'zh-tw', 'ko']
      .flatMap((language) =>
        Object.values(
          JSON.parse(readFileSync(`node_modules/typescript/lib/${language}/diagnosticMessages.generated.json`, 'utf8')),
        ),
      )
      .join('')
      .replace(/[\0-\x7f]/g, '')
      .repeat(3)
      .slice(0, 333_333),
  emoji: () =>
    drawn(
      250_000,
      Array.from({ length: 80 }, (_, index) => String.fromCodePoint(0x1f600 + index)),
    ),
};

/** Vocabularies are loaded, on both sides, before the clock starts. */
const warmed = () => inspected(requestOf([message('Warm up')]));

export const trials = {
  async peer() {
    const text = texts.source(4);
    countTokens('Warm up');
    return timed(() => countTokens(text, { disallowedSpecial: new Set() }));
  },
  async count(kind, megabytes, encoding = 'o200k_base') {
    const [text, tokenizer] = [texts[kind](Number(megabytes)), await loadTokenizer(encoding)];
    tokenizer.total('Warm up');
    return timed(() => tokenizer.total(text));
  },
  /** A million characters of a kind, or a part of them. */
  async countForClaude(kind, share) {
    const [whole, tokenizer] = [texts[kind](1), await loadTokenizer('claude_3')];
    const text = whole.slice(0, whole.length * share);
    tokenizer.total('Warm up');
    return timed(() => tokenizer.total(text));
  },
  async inspect(millions, share) {
    const request = requestOf([...documentsOf(millions * millionTokens, share * 2000), message('Why?')]);
    await warmed();
    return timed(() => inspected(request));
  },
  async again(change) {
    const documents = documentsOf(millionTokens, 2000);
    await inspected(requestOf([...documents, message('Why?')]));
    const round = (index) => [
      { ...message(`Because ${index}`), key: `a${index}`, content: { kind: 'text', text: `Because ${index}` } },
      { ...message(`And ${index}?`), key: `q${index}` },
    ];
    const changed = {
      switch: (index) => [
        ...documents.with(index, { ...documents[index], leftOut: because('switched off', 'switchedOff') }),
        message('Why?'),
      ],
      keystroke: (index) => [...documents, message(`Why?${'a'.repeat(index + 1)}`)],
      round: (index) => [
        ...documents,
        message('Why?'),
        ...Array.from({ length: index + 1 }, (_, at) => round(at)).flat(),
      ],
    };
    return repeated((index) => requestOf(changed[change](index)), inspected);
  },
  async serialise() {
    const { body } = requestOf([...documentsOf(millionTokens, 2000), message('Why?')]);
    return repeated(
      () => JSON.parse(body),
      (json) => {
        const text = JSON.stringify(json);
        JSON.parse(text);
        createHash('sha256').update(text).digest();
      },
    );
  },
  async unchecked() {
    const request = requestOf([...documentsOf(millionTokens / 5, 100), message('Why?')]);
    await warmed();
    return timed(() => measure(request));
  },
  async check() {
    const request = requestOf([...documentsOf(millionTokens / 5, 100), message('Why?')]);
    await warmed();
    const { attributed, json, reading, count } = await measure(request);
    return timed(async () =>
      findInBody({
        ...(await factsForRules(attributed, json, ['messages'], noChecks)),
        format: request.format,
        tokens: 200_000,
        reading,
        candidate: { body: json, reading, model: settings.model, url: request.url, headers: request.headers },
        count,
      }),
    );
  },
  async rounds(count) {
    const file = path.join(scratch(), 'chat.jsonl');
    await longChat(file, Number(count));
    await warmed();
    return timed(async () => inspected(requestOf(promptOf((await Chat.open(file)).transcript, noTools, settings))));
  },
  async files(count) {
    const root = scratch();
    writeFiles(root, manyFiles(Number(count)));
    const workspace = { folders: [{ name: 'w', path: root }], unsavedText: () => undefined };
    const retriever = new Retriever(createSearchService(), {
      workspace: () => workspace,
      meaning: () => undefined,
      patience: Infinity,
    });
    return timed(() => retriever.search('parse a type reference', 10));
  },
  origins(count) {
    const root = scratch();
    writeFiles(root, manyFiles(Number(count)));
    const place = { folders: [{ name: 'w', path: root }], trusted: true, unsaved: {} };
    return timed(() => findOrigins(place, [{ text: sourceText().slice(0, 40_000) }]));
  },
  /** Each megabyte is an image, and one entry in ten has a call of a model beside it. */
  har(megabytes, reader) {
    const file = path.join(scratch(), 'network.har');
    const call = harEntry('https://api.openai.com/v1/responses', { model: 'gpt-4o', input: 'Hi' });
    const image = {
      request: { method: 'GET' },
      response: { content: { text: randomBytes(750_000).toString('base64') } },
    };
    writeFileSync(file, '{"log": {"entries": [');
    for (let index = 0; index < Number(megabytes); index++)
      appendFileSync(file, `${index % 10 ? '' : `${JSON.stringify(call)},`}${JSON.stringify(image)},`);
    appendFileSync(file, '{}]}}');
    return timed(() => (reader ? JSON.parse(readFileSync(file, 'utf8')) : labelledChatsIn({ name: file, file }, {})));
  },
  /** Its listener does what the one for `vscode.lm` does: it takes from each report the text that is new. */
  async streamed(format, events) {
    const replies = [longStream(format, 100), longStream(format, Number(events))];
    const server = createServer((_, response) => response.end(replies.shift())).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const baseUrl = `http://127.0.0.1:${server.address().port}`;
    const request = seal([message('Why?')], { model: 'm', baseUrl, format }, 1);
    async function read() {
      let shown = '';
      const onProgress = ({ outputs }) => {
        shown += outputs
          .map(({ text }) => text)
          .join('')
          .slice(shown.length);
      };
      const reply = await send(request, { signal: new AbortController().signal, onProgress });
      if (reply.stop !== 'end' || shown !== reply.outputs[0].text) throw new Error('The reply was not read whole.');
    }
    await read();
    return timed(read);
  },
  async recorded(format, events) {
    const text = longStream(format, Number(events));
    await recordedReply(format, longStream(format, 100));
    return timed(() => recordedReply(format, text));
  },
  /** Every tool has a finding, whose line is looked up. */
  async indented(tools) {
    const root = scratch();
    const toolAt = (_, index) => ({
      type: 'function',
      function: { name: `tool ${index}`, parameters: { type: 'object', properties: { path: { type: 'string' } } } },
    });
    const checked = (length) => {
      const body = {
        model: 'gpt-4o',
        messages: [{ role: 'user', content: 'Hi' }],
        tools: Array.from({ length }, toolAt),
      };
      writeFiles(root, { 'request.json': JSON.stringify(body, null, 2) });
      return () => checkCommand('', { root, request: path.join(root, 'request.json') });
    };
    const { log } = console;
    console.log = () => undefined;
    await checked(10)();
    const result = await timed(checked(Number(tools)));
    console.log = log;
    process.exitCode = 0;
    return result;
  },
  async logSize(side) {
    const file = path.join(scratch(), 'chat.jsonl');
    const { lastBody, replies } = await longChat(file, 400);
    return { value: (side === 'log' ? statSync(file).size : Buffer.byteLength(lastBody + replies)) / 1000, unit: 'kB' };
  },
};
