/** For whoever has keys. Each test makes a few small requests, which the provider bills. */
import { describe, expect, test } from 'vitest';
import { anthropicUrl, assumedModel, bedrockUrl, geminiUrl } from '../../src/formats/presets';
import { roundsOf } from '../../src/rounds/transcript';
import { captureWith } from '../support/capture';
import { sdkPrograms } from '../support/sdk-programs';
import { chatWith } from '../support/session';
import { runTwoAndEditOne } from '../support/two-programs';

const { env } = process;
const bedrock = bedrockUrl(env.AWS_REGION);
const providers = [
  { name: 'OpenAI', variable: 'OPENAI_API_KEY', ...assumedModel },
  {
    name: 'Anthropic',
    variable: 'ANTHROPIC_API_KEY',
    sdk: 'anthropic',
    format: 'anthropic-messages',
    baseUrl: anthropicUrl,
    model: 'claude-haiku-4-5',
  },
  {
    name: 'Gemini',
    variable: 'GEMINI_API_KEY',
    sdk: 'google',
    format: 'gemini',
    baseUrl: `${geminiUrl}/v1beta`,
    model: 'gemini-flash-latest',
  },
  {
    name: 'Bedrock',
    variable: 'AWS_BEARER_TOKEN_BEDROCK',
    sdk: 'bedrock',
    format: 'bedrock-converse',
    baseUrl: bedrock,
    model: 'global.anthropic.claude-haiku-4-5-20251001-v1:0',
  },
];

for (const { name, variable, sdk, format, baseUrl, ...defaults } of providers) {
  const key = env[variable];
  const model = env[`${name.toUpperCase()}_MODEL`] ?? defaults.model;
  if (!key) process.stderr.write(`${name} is skipped, as ${variable} is not set.\n`);

  describe.skipIf(!key)(name, () => {
    test('our chat runs a tool and gets an answer', async () => {
      const chat = await chatWith({ hold: 'never', format, model: { model, baseUrl } });
      chat.session.environment.keyFor = async () => key;
      await chat.ask('Use the calculate tool to work out 1234 * 4321.');
      const { reply } = roundsOf(chat.session.chat.transcript).at(-1);
      expect([reply.error, reply.stop, chat.results()]).toEqual([undefined, 'end', ['5332114']]);
    });

    test.runIf(sdk)(
      'its SDK runs two programs at once through the proxy, and one round is held and edited',
      async () => {
        const capturing = await captureWith({ hold: 'every', upstream: new URL(baseUrl).origin });
        const { answers } = await runTwoAndEditOne(capturing, (program) =>
          sdkPrograms[sdk]({ address: capturing.address, key, model, ...program }),
        );
        expect(answers).toEqual([expect.stringMatching(/sun/i), expect.stringMatching(/drizzl/i)]);
      },
    );
  });
}
