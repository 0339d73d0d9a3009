/**
 * A log of pi has each round's bill, but not the system prompt or the tools. Those are the same in every round, so the
 * increase from one bill to the next can be predicted from the messages alone.
 */
import { inspect } from '../../src/inspection/inspect';
import { readRequests } from '../../src/sources/files/bodies';

export const isPiLog = (rows) => rows[0]?.type === 'session';

function blockOf(block) {
  if (block.type === 'toolCall') return { type: 'tool_use', id: block.id, name: block.name, input: block.arguments };
  if (block.type === 'thinking') return { type: 'thinking', thinking: block.thinking, signature: 'sealed' };
  if (block.type === 'image') return { type: 'image', source: { media_type: block.mimeType, data: block.data } };
  return block.text.trim() ? { type: 'text', text: block.text } : [];
}

/** As pi sends them: results in a row are one message, and a call that never got a result is left out. */
function messagesOf(logged) {
  const answered = new Set(logged.map(({ toolCallId }) => toolCallId));
  const messages = [];
  for (const [index, { role, content, toolCallId, isError }] of logged.entries()) {
    const blocks = content.filter(({ type, id }) => type !== 'toolCall' || answered.has(id)).flatMap(blockOf);
    if (role === 'toolResult') {
      if (logged[index - 1].role !== 'toolResult') messages.push({ role: 'user', content: [] });
      messages
        .at(-1)
        .content.push({ type: 'tool_result', tool_use_id: toolCallId, content: blocks, is_error: isError });
    } else if (blocks.length) messages.push({ role, content: blocks });
  }
  return messages;
}

/** For each round after the first, the billed increase less the predicted one. */
export async function missesOfIncreases(rows) {
  const logged = rows.filter(({ type }) => type === 'message').map(({ message }) => message);
  const misses = [];
  let before;
  for (const [index, { usage, model }] of logged.entries()) {
    const billed = usage ? usage.input + usage.cacheRead + usage.cacheWrite : 0;
    if (!billed) continue;
    const body = JSON.stringify({ model, max_tokens: 1, messages: messagesOf(logged.slice(0, index)) });
    const { tokens } = await inspect(readRequests(body, { format: 'anthropic-messages' })[0], { reserve: 0 });
    if (before?.model === model) misses.push(billed - before.billed - (tokens - before.tokens));
    before = { model, billed, tokens };
  }
  return misses;
}
