/** A program on the `openai` SDK, which knows nothing of capture: two rounds, with a tool call. */
import process from 'node:process';
import OpenAI from 'openai';

const description = 'Gives the time of day in a city, when the user asks for it.';
const tools = [{ type: 'function', function: { name: 'clock', description, parameters: { type: 'object' } } }];
const messages = [
  { role: 'system', content: 'You tell the time.' },
  { role: 'user', content: 'Say hello to Ada' },
];
const client = new OpenAI({ apiKey: 'dummy-key-0123456789' });
const ask = () => client.chat.completions.stream({ model: 'gpt-4o', messages, tools }).finalMessage();
const first = await ask();
messages.push(first, { role: 'tool', tool_call_id: first.tool_calls[0].id, content: 'Noon' });
process.stderr.write(`${(await ask()).content}\n`);
