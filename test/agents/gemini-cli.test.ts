import { expect, onTestFinished, test } from 'vitest';
import { agents, runAgent } from '../support/agents';
import { captureWith } from '../support/capture';
import { folderWith } from '../support/files';
import { modelServer } from '../support/model-server';
import { runTwoAndEditOne } from '../support/two-programs';

test('two Gemini CLIs run at once through the proxy, and one round is held and edited', async () => {
  const agent = agents['Gemini CLI'];
  const server = await modelServer(({ contents }) => {
    const [told] = /Sleet|Sunshine|Drizzle/.exec(JSON.stringify(contents)) ?? [];
    return told ? { text: `${told} today.` } : { reasoning: 'Hm', calls: [agent.call] };
  });
  onTestFinished(server.close);
  const capturing = await captureWith({ hold: 'every', upstream: new URL(server.baseUrl).origin });
  const { answers } = await runTwoAndEditOne(capturing, ({ question, result }) =>
    runAgent(agent, { gemini: capturing.address }, folderWith({ 'a.txt': result }), question),
  );
  expect(answers).toEqual([expect.stringContaining('Sunshine today.'), expect.stringContaining('Drizzle today.')]);
});
