import { ConverseCommand } from '@aws-sdk/client-bedrock-runtime';
import { describe, expect, onTestFinished, test } from 'vitest';
import { captureWith } from '../support/capture';
import { modelServer } from '../support/model-server';
import { bedrockClient, sdkPrograms } from '../support/sdk-programs';
import { key } from '../support/session';
import { runTwoAndEditOne } from '../support/two-programs';

async function proxied() {
  const server = await modelServer((json) => {
    const [told] = /Sleet|Sunshine|Drizzle/.exec(JSON.stringify(json)) ?? [];
    return told ? { text: `${told} today.` } : { calls: [['weather', { city: 'There' }]] };
  });
  onTestFinished(server.close);
  return { server, ...(await captureWith({ hold: 'every', upstream: new URL(server.baseUrl).origin })) };
}

describe.each([
  ['anthropic', 'claude-opus-5'],
  ['google', 'gemini-2.5-flash'],
  ['bedrock', 'us.anthropic.claude-sonnet-4-5-20250929-v1:0'],
  ['ollama', 'qwen3:4b'],
])('the %s SDK', (name, model) => {
  test('runs two programs at once through the proxy, and one round is held and edited', async () => {
    const { server, address, ...capturing } = await proxied();
    const { answers, edited, other } = await runTwoAndEditOne(capturing, (program) =>
      sdkPrograms[name]({ address, key, model, ...program }),
    );
    expect(answers).toEqual(['Sunshine today.', 'Drizzle today.']);
    expect([...edited.bodies, ...other.bodies].sort()).toEqual(server.received.map(({ body }) => body).sort());
    expect(edited.rounds[1]).toMatchObject({
      request: { model },
      reply: { usage: { input: 100 }, outputs: [{ text: 'Sunshine today.' }] },
    });
    expect(JSON.stringify(edited.rounds)).not.toContain(key);
  });

  test('is told in its own terms when a request is refused', async () => {
    const { server, address, held } = await proxied();
    const failed = sdkPrograms[name]({ address, key, model, question: 'Hi' }).catch(({ message }) => message);
    (await held()).refuse();
    expect([await failed, server.received]).toEqual([expect.stringContaining('You refused this request'), []]);
  });
});

test('a request that is signed for AWS is refused, and pointed to Bedrock’s API keys', async () => {
  const { server, address } = await proxied();
  const client = bedrockClient(address, {
    credentials: { accessKeyId: 'dummy', secretAccessKey: 'dummy' },
    authSchemePreference: ['sigv4'],
  });
  onTestFinished(() => client.destroy());
  await expect(client.send(new ConverseCommand({ modelId: 'm', messages: [] }))).rejects.toThrow(
    /SigV4.*Bedrock API key/,
  );
  expect(server.received).toEqual([]);
});
