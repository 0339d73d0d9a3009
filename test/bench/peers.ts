/** The same requests in each peer's own terms, so that it is scored at its best. */
import Tokenizer, { models } from 'ai-tokenizer';
import * as claude from 'ai-tokenizer/encoding/claude';
import * as o200k from 'ai-tokenizer/encoding/o200k_base';
import { count } from 'ai-tokenizer/sdk';
import * as gpt4 from 'gpt-tokenizer/model/gpt-4';
import * as gpt4o from 'gpt-tokenizer/model/gpt-4o';
import * as z from 'zod';
import { familyOf } from '../../src/models/billing';

const functionsOf = ({ tools }) => tools.filter(({ type }) => type === 'function');

export function gptTokenizer(model, reading) {
  const messages = reading.messages.flatMap(({ role, name, blocks }) => {
    const content = blocks.flatMap(({ kind, text }) => (kind === 'text' || kind === 'result' ? [text] : [])).join('');
    const calls = blocks.filter(({ kind }) => kind === 'call');
    return [
      ...(content || !calls.length
        ? [{ role: role === 'tool' ? 'function' : role, name: name || undefined, content }]
        : []),
      ...calls.map((call) => ({ role, content: '', function_call: { name: call.name, arguments: call.text } })),
    ];
  });
  const functions = functionsOf(reading).map(({ name, description, schema }) => ({
    name,
    description,
    parameters: schema ?? {},
  }));
  const { countChatCompletionTokens } = familyOf(model).encoding === 'cl100k_base' ? gpt4 : gpt4o;
  const forced = reading.toolChoice?.name;
  return countChatCompletionTokens({
    messages,
    ...(functions.length && { functions }),
    ...(forced && { function_call: { name: forced } }),
  });
}

const tokenizers = { claude: new Tokenizer(claude), o200k: new Tokenizer(o200k) };

export function aiTokenizer(model, reading) {
  const isClaude = model.startsWith('claude');
  const name = model.replace(/-\d{4}-?\d\d-?\d\d$/, '').replace(/(\d)-(\d)/, '$1.$2');
  const nearest = isClaude ? 'anthropic/claude-sonnet-4.5' : /^gpt-[34]/.test(model) ? 'openai/gpt-4o' : 'openai/gpt-5';
  const part = ({ kind, name, text }) => {
    if (kind === 'call') return { type: 'tool-call', toolName: name, input: JSON.parse(text || '{}') };
    return kind === 'result' ? { type: 'tool-result', output: text } : { type: 'text', text };
  };
  const tools = functionsOf(reading).map(({ name, description, schema }) => [
    name,
    { description, inputSchema: z.fromJSONSchema(schema ?? {}) },
  ]);
  return count({
    tokenizer: isClaude ? tokenizers.claude : tokenizers.o200k,
    model: models[`${isClaude ? 'anthropic' : 'openai'}/${name}`] ?? models[nearest],
    messages: reading.messages.map(({ role, blocks }) => ({ role, content: blocks.map(part) })),
    tools: Object.fromEntries(tools),
  }).total;
}
