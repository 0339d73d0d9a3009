const eventsOf = {
  'openai-chat': (words) => [
    ...words.map((content) => ({ id: 'chatcmpl-1', model: 'gpt-4o', choices: [{ index: 0, delta: { content } }] })),
    { choices: [{ delta: {}, finish_reason: 'stop' }] },
  ],
  'openai-responses': (words) => [
    ...words.map((delta) => ({ type: 'response.output_text.delta', item_id: 'msg_1', output_index: 0, delta })),
    { type: 'response.output_item.done', item: { type: 'message', content: [{ text: words.join('') }] } },
    { type: 'response.completed', response: {} },
  ],
  'anthropic-messages': (words) => [
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    ...words.map((text) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } })),
    { type: 'message_stop' },
  ],
};

/** A whole streamed reply, with an event for each of so many words. */
export const longStream = (format, words) =>
  eventsOf[format](Array.from({ length: words }, (_, index) => `é${index} `))
    .map((event) => `data: ${JSON.stringify(event)}\n\n`)
    .join('');
