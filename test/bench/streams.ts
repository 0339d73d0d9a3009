import { awsEvent } from '../support/reply-streams';

const asData = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`);

const eventsOf = {
  'openai-chat': (words) =>
    asData([
      ...words.map((content) => ({ id: 'chatcmpl-1', model: 'gpt-4o', choices: [{ index: 0, delta: { content } }] })),
      { choices: [{ delta: {}, finish_reason: 'stop' }] },
    ]),
  'openai-responses': (words) =>
    asData([
      ...words.map((delta) => ({ type: 'response.output_text.delta', item_id: 'msg_1', output_index: 0, delta })),
      { type: 'response.output_item.done', item: { type: 'message', content: [{ text: words.join('') }] } },
      { type: 'response.completed', response: {} },
    ]),
  'anthropic-messages': (words) =>
    asData([
      { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
      ...words.map((text) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } })),
      { type: 'message_stop' },
    ]),
  gemini: (words) =>
    asData([
      ...words.map((text) => ({ candidates: [{ content: { parts: [{ text }] } }] })),
      { candidates: [{ finishReason: 'STOP' }] },
    ]),
  'bedrock-converse': (words) => [
    ...words.map((text) => awsEvent('contentBlockDelta', { contentBlockIndex: 0, delta: { text } })),
    awsEvent('messageStop', { stopReason: 'end_turn' }),
  ],
  'ollama-chat': (words) =>
    [...words.map((content) => ({ message: { content } })), { done: true }].map(
      (event) => `${JSON.stringify(event)}\n`,
    ),
};

/** The bytes of a whole streamed reply, with an event for each of so many words. */
export const longStream = (format, words) =>
  Buffer.concat(
    eventsOf[format](Array.from({ length: words }, (_, index) => `é${index} `)).map((event) => Buffer.from(event)),
  );
