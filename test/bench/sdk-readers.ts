/** What each maker's own SDK reads from a recorded stream, in the terms that the traffic benchmark compares. */
import Anthropic from '@anthropic-ai/sdk';
import { ConverseStreamCommand } from '@aws-sdk/client-bedrock-runtime';
import { GoogleGenAI } from '@google/genai';
import OpenAI from 'openai';
import { bedrockClient } from '../support/sdk-programs';

const options = (baseURL) => ({ baseURL, apiKey: 'dummy', maxRetries: 0, logLevel: 'off' });
const messages = [{ role: 'user', content: 'Hi' }];
const total = (list, figure) => list.reduce((sum, each) => sum + (figure(each) ?? 0), 0);
const stopOf = (isLength, calls) => (isLength ? 'length' : calls.length ? 'toolCalls' : 'end');

async function chat(url) {
  const stream = new OpenAI(options(url)).chat.completions.stream({ model: 'm', messages });
  // The SDK's whole completion loses the usage if a further chunk follows it.
  let usage;
  const { choices } = await stream.on('chunk', (chunk) => (usage = chunk.usage ?? usage)).finalChatCompletion();
  const { message, finish_reason: reason } = choices[0];
  // OpenAI's SDK adds Mistral's lists of blocks to a string.
  if (message.content?.includes('[object Object]')) throw new Error('content is a list');
  const calls = (message.tool_calls ?? []).map((call) => [call.function.name, call.function.arguments]);
  const text = (message.content ?? '') + (message.refusal ?? '');
  return {
    text,
    calls,
    stop: stopOf(reason === 'length', calls),
    input: usage?.prompt_tokens,
    output: usage?.completion_tokens,
  };
}

async function responses(url) {
  const { output, usage, status } = await new OpenAI(options(url)).responses
    .stream({ model: 'm', input: 'Hi' })
    .finalResponse();
  const calls = output.filter(({ type }) => type === 'function_call').map((call) => [call.name, call.arguments]);
  const text = output
    .flatMap((item) => (item.type === 'message' ? item.content : []))
    .map((part) => part.text ?? part.refusal)
    .join('');
  return {
    text,
    calls,
    stop: stopOf(status === 'incomplete', calls),
    input: usage?.input_tokens,
    output: usage?.output_tokens,
  };
}

async function anthropic(url) {
  const client = new Anthropic({ ...options(url), openTelemetry: false });
  const {
    content,
    usage,
    stop_reason: reason,
  } = await client.beta.messages.stream({ model: 'm', max_tokens: 9, messages }).finalMessage();
  const calls = content
    .filter(({ type }) => type === 'tool_use')
    .map(({ name, input }) => [name, JSON.stringify(input)]);
  const runs = usage.iterations?.length ? usage.iterations : [usage];
  return {
    text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
    calls,
    stop: reason === 'refusal' ? 'filtered' : stopOf(reason === 'max_tokens', calls),
    input: total(
      runs,
      (run) => run.input_tokens + (run.cache_read_input_tokens ?? 0) + (run.cache_creation_input_tokens ?? 0),
    ),
    output: total(runs, (run) => run.output_tokens),
  };
}

async function gemini(baseUrl) {
  const client = new GoogleGenAI({ apiKey: 'dummy', vertexai: false, httpOptions: { baseUrl } });
  const chunks = [];
  for await (const chunk of await client.models.generateContentStream({ model: 'm', contents: 'Hi' }))
    chunks.push(chunk);
  const parts = chunks.flatMap(({ candidates }) => candidates?.[0].content?.parts ?? []);
  const calls = parts.flatMap(({ functionCall: call }) => (call ? [[call.name, JSON.stringify(call.args)]] : []));
  const usage = chunks.findLast(({ usageMetadata }) => usageMetadata?.promptTokenCount)?.usageMetadata;
  const input = usage && usage.promptTokenCount + (usage.toolUsePromptTokenCount ?? 0);
  const isLength = chunks.some(({ candidates }) => candidates?.[0].finishReason === 'MAX_TOKENS');
  const text = parts.map(({ text, thought }) => (thought ? '' : (text ?? ''))).join('');
  return { text, calls, stop: stopOf(isLength, calls), input, output: usage && usage.totalTokenCount - input };
}

async function bedrock(url) {
  // The server speaks HTTP/1.1, and options for a handler would give the default one, which does not.
  const { NodeHttpHandler } = await import('@smithy/node-http-handler');
  const client = bedrockClient(url, {
    token: { token: 'dummy' },
    authSchemePreference: ['httpBearerAuth'],
    requestHandler: new NodeHttpHandler(),
  });
  const events = [];
  for await (const event of (await client.send(new ConverseStreamCommand({ modelId: 'm', messages: [] }))).stream)
    events.push(event);
  client.destroy();
  const deltas = events.flatMap(({ contentBlockDelta }) => contentBlockDelta ?? []);
  const calls = events.flatMap(({ contentBlockStart: { start, contentBlockIndex: index } = {} }) => {
    const input = deltas
      .filter(({ contentBlockIndex }) => contentBlockIndex === index)
      .map(({ delta }) => delta.toolUse?.input);
    return start?.toolUse && start.toolUse.type !== 'server_tool_use' ? [[start.toolUse.name, input.join('')]] : [];
  });
  const usage = events.find(({ metadata }) => metadata)?.metadata.usage;
  return {
    text: deltas.map(({ delta }) => delta.text ?? '').join(''),
    calls,
    stop: stopOf(
      events.some(({ messageStop }) => messageStop?.stopReason === 'max_tokens'),
      calls,
    ),
    input: usage && usage.totalTokens - usage.outputTokens,
    output: usage?.outputTokens,
  };
}

export const sdkReaders = {
  'openai-chat': chat,
  'openai-responses': responses,
  'anthropic-messages': anthropic,
  gemini,
  'bedrock-converse': bedrock,
};
