/**
 * A small agent on each maker's own SDK: it asks a question, answers the tool call that comes back, and gives the final
 * text. The same programs run against scripted servers, Ollama and hosted providers.
 */
import Anthropic from '@anthropic-ai/sdk';
import { BedrockRuntimeClient, ConverseStreamCommand } from '@aws-sdk/client-bedrock-runtime';
import { GoogleGenAI } from '@google/genai';
import { Ollama } from 'ollama';

const tool = { name: 'weather', description: 'Gives the weather in a city.' };
const schema = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] };

async function anthropic({ address, key, model, question, result }) {
  const client = new Anthropic({ baseURL: address, apiKey: key, maxRetries: 0, openTelemetry: false });
  const messages = [{ role: 'user', content: question }];
  const ask = () =>
    client.messages
      .stream({ model, max_tokens: 500, messages, tools: [{ ...tool, input_schema: schema }] })
      .finalMessage();
  const { content } = await ask();
  const results = content
    .filter(({ type }) => type === 'tool_use')
    .map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content: result }));
  messages.push({ role: 'assistant', content }, { role: 'user', content: results });
  return (await ask()).content.map(({ text }) => text ?? '').join('');
}

async function google({ address, key, model, question, result }) {
  const client = new GoogleGenAI({ apiKey: key, vertexai: false, httpOptions: { baseUrl: address } });
  const chat = client.chats.create({
    model,
    config: { tools: [{ functionDeclarations: [{ ...tool, parametersJsonSchema: schema }] }] },
  });
  const calls = [];
  for await (const chunk of await chat.sendMessageStream({ message: question }))
    calls.push(...(chunk.functionCalls ?? []));
  const message = calls.map(({ id, name }) => ({
    functionResponse: { id, name, response: { weather: result, sure: true } },
  }));
  let text = '';
  for await (const chunk of await chat.sendMessageStream({ message })) text += chunk.text ?? '';
  return text;
}

export const bedrockClient = (endpoint, auth) =>
  new BedrockRuntimeClient({ endpoint, region: 'us-east-1', maxAttempts: 1, ...auth });

async function bedrock({ address, key, model, question, result }) {
  const client = bedrockClient(address, { token: { token: key }, authSchemePreference: ['httpBearerAuth'] });
  const messages = [{ role: 'user', content: [{ text: question }] }];
  const toolConfig = { tools: [{ toolSpec: { ...tool, inputSchema: { json: schema } } }] };
  async function ask() {
    const reply = { text: '', input: '' };
    const { stream } = await client.send(new ConverseStreamCommand({ modelId: model, messages, toolConfig }));
    for await (const { contentBlockStart, contentBlockDelta } of stream) {
      reply.call ??= contentBlockStart?.start.toolUse;
      reply.text += contentBlockDelta?.delta.text ?? '';
      reply.input += contentBlockDelta?.delta.toolUse?.input ?? '';
    }
    return reply;
  }
  const { call, input } = await ask();
  messages.push(
    { role: 'assistant', content: [{ toolUse: { ...call, input: JSON.parse(input) } }] },
    {
      role: 'user',
      content: [{ toolResult: { toolUseId: call.toolUseId, content: [{ json: { weather: result } }] } }],
    },
  );
  return (await ask().finally(() => client.destroy())).text;
}

async function ollama({ address, model, question, result }) {
  const client = new Ollama({ host: address });
  const messages = [{ role: 'user', content: question }];
  async function ask() {
    const message = { role: 'assistant', content: '', tool_calls: [] };
    const tools = [{ type: 'function', function: { ...tool, parameters: schema } }];
    for await (const chunk of await client.chat({
      model,
      messages,
      tools,
      stream: true,
      options: { temperature: 0, num_predict: 40 },
    })) {
      message.content += chunk.message.content;
      message.tool_calls.push(...(chunk.message.tool_calls ?? []));
    }
    return message;
  }
  messages.push(await ask(), { role: 'tool', tool_name: tool.name, content: result });
  return (await ask()).content;
}

export const sdkPrograms = { anthropic, google, bedrock, ollama };
