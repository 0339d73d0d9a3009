import { afterEach, expect, onTestFinished, test } from 'vitest';
import { pricesOf, sourceOfPrices, useOwnFigures, windowKnownNow, windowOf } from '../../src/models/catalogue';
import { catalogueDate, useCatalogue } from '../../src/models/catalogue-data';
import { modelAt } from '../../src/request/seal';
import { fetchCatalogue } from '../../src/request/sending/fetch-catalogue';
import { figuresToKeep, listModels } from '../../src/request/sending/list-models';
import { jsonServer, newModelCatalogue } from '../support/json-server';

const figuresOf = (model, baseUrl) => [windowOf({ model, baseUrl }).size, pricesOf({ model, baseUrl }, 1)?.input];
const never = new AbortController().signal;
const bedrock = 'https://bedrock-runtime.eu-west-1.amazonaws.com';

async function serving(pages) {
  const server = await jsonServer(pages);
  onTestFinished(server.close);
  return server;
}

afterEach(() => {
  useOwnFigures({});
  useCatalogue();
});

test.each([
  ['claude-opus-5-6', undefined, 1_000_000, 4],
  ['gpt-6.3-astra', undefined, 1_050_000, 8],
  ['eu.anthropic.claude-haiku-4-5-20251001-v1:0', bedrock, 200_000, 1.1],
  ['global.anthropic.claude-haiku-4-5-20251001-v1:0', undefined, 200_000, 1],
  ['arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-haiku-4-5-20251001-v1:0', bedrock, 200_000, 1.1],
  ['claude-sonnet-4-5@20250929', 'https://aiplatform.googleapis.com/v1', 200_000, 3],
  ['anthropic/claude-opus-5.6', 'https://gateway.example/v1', 1_000_000, 4],
  ['azure/gpt-4o', 'https://gateway.example/v1', 128_000, 2.5],
  ['gpt-35-turbo', 'https://mine.openai.azure.com/openai/v1', 16_385, 0.5],
  ['openai/gpt-6.2-sol', 'https://openrouter.ai/api/v1', 1_050_000, 2],
  ['openai/gpt-oss-120b', 'https://gateway.example/v1', undefined, undefined],
  ['claude-opus-5-99', undefined, undefined, undefined],
  ['claude-sonnet-4-5-qwen-distill', undefined, undefined, undefined],
  ['someone/gemini-3-pro-preview-distill', 'http://localhost:11434/v1', undefined, undefined],
  ['meta.llama3-8b-instruct-v1:0', 'http://localhost:11434/v1', undefined, undefined],
])('%s at %s has the window %s and the price %s', (model, baseUrl, ...figures) => {
  expect(figuresOf(model, baseUrl)).toEqual(figures);
});

test('the user’s figures hold for a name wherever it is used, and a model’s own options come first', () => {
  const prices = { input: 7, output: 9 };
  useOwnFigures({ 'Claude-Opus-5.99': { prices }, 'gpt-4o': { prices }, smol: { window: 2048 } });
  for (const model of ['claude-opus-5-99', 'us.anthropic.claude-opus-5-99-20270101-v1:0', 'anthropic/claude-opus-5.99'])
    expect(pricesOf({ model, baseUrl: bedrock }, 1)).toEqual(prices);
  expect(sourceOfPrices({ model: 'claude-opus-5-99' })).toBe('your own prices');
  expect([figuresOf('smol:70b'), figuresOf('gpt-4o:free')]).toEqual(Array(2).fill([undefined, undefined]));
  expect(windowOf({ model: 'smol', fromProvider: { window: 99 } }).size).toBe(2048);
  expect(windowOf({ model: 'smol', window: 512 }).size).toBe(512);
  expect(windowKnownNow({ reserve: 16_000 }, { model: 'smol' })).toEqual({ size: 2048, reserve: 512 });
  expect(windowKnownNow({ size: 99, reserve: 9 }, { model: 'smol' })).toEqual({ size: 99, reserve: 9 });
});

test('a model that was set up lends its figures to another program’s request to the same host', () => {
  const own = { model: 'm', baseUrl: 'https://a.example/v1', format: 'openai-chat', window: 99 };
  const windowAt = (url) =>
    modelAt({ model: 'm', url }, [own, { ...own, baseUrl: 'https://a.example/v2', window: 7 }]).window;
  expect(windowAt('https://a.example/v2/chat/completions')).toBe(7);
  expect(['https://a.example/v1/messages?beta=true', 'https://b.example/v1/chat/completions'].map(windowAt)).toEqual([
    99,
    undefined,
  ]);
});

test('a fetched catalogue adds prices and takes none away, and a bad one changes nothing', async () => {
  const badDate = [
    { ...newModelCatalogue[0], models: [{ id: 'x', match: {}, prices: [{ constraint: { when: 1 }, prices: {} }] }] },
  ];
  const { url, received } = await serving({
    '/good': newModelCatalogue,
    '/page': { hello: 1 },
    '/odd': badDate,
    '/pattern': [{ ...newModelCatalogue[0], api_pattern: '(' }],
  });
  const shipped = catalogueDate();
  for (const path of ['/page', '/odd', '/pattern'])
    await expect(fetchCatalogue(url + path, never)).rejects.toThrow('is not a catalogue that this version can read');
  await expect(fetchCatalogue(`${url}/gone`, never)).rejects.toThrow('it answered with status 404');
  expect([catalogueDate(), figuresOf('claude-opus-5-99'), figuresOf('gpt-4o')]).toEqual([
    shipped,
    [undefined, undefined],
    [128_000, 2.5],
  ]);

  const fetched = await fetchCatalogue(`${url}/good`, never);
  expect([figuresOf('claude-opus-5-99'), figuresOf('claude-opus-5-6'), figuresOf('gpt-4o')]).toEqual([
    [2_000_000, 6],
    [1_000_000, 4],
    [128_000, 2.5],
  ]);
  expect(received.map(({ authorization }) => authorization)).toEqual(Array(5).fill(undefined));
  useCatalogue({ ...fetched, date: '2099-01-01' });
  expect(sourceOfPrices({ model: 'claude-opus-5-99' })).toContain('2099-01-01');
  expect(sourceOfPrices({ model: 'gpt-4o' })).toContain(shipped);
  useCatalogue({ ...fetched, date: '2020-01-01' });
  expect([catalogueDate(), figuresOf('claude-opus-5-99')]).toEqual([shipped, [undefined, undefined]]);
});

test('what a provider’s list says beyond the catalogue is kept with the model', async () => {
  const data = [
    { id: 'a/new', context_length: 9000, pricing: { prompt: '0.0000003', completion: '0.000002' } },
    { id: 'b/routed', pricing: { prompt: '-1', completion: '-1' } },
    { id: 'claude-opus-5-6', max_input_tokens: 1_000_000 },
    { id: 'claude-opus-5-99', max_input_tokens: 2_000_000 },
  ];
  const { url } = await serving({ '/models': { data } });
  const offered = await listModels({ baseUrl: url, format: 'openai-chat' }, undefined);
  expect(offered.map((each) => figuresToKeep(each, url))).toEqual([
    { window: 9000, prices: { input: 0.3, output: 2 } },
    undefined,
    undefined,
    { window: 2_000_000 },
  ]);
});
