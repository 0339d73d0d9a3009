import { listOf, objectOf } from '../json';
import type { Candidate, Refusal } from '../refusals/refusal';

/** Ollama refuses little but a field of the wrong type. These two are what a body for Chat Completions would have. */
export function* ollamaRefusals({ body }: Candidate): Generator<Refusal> {
  for (const [index, { content, tool_calls: calls }] of listOf(body.messages).map(objectOf).entries()) {
    if (Array.isArray(content))
      yield {
        path: `messages[${index}].content`,
        rule: 'Ollama takes a message’s content only as a string.',
        fix: 'Join the texts, and put images in “images”.',
      };
    for (const [place, call] of listOf(calls).entries())
      if (typeof objectOf(objectOf(call).function).arguments === 'string')
        yield {
          path: `messages[${index}].tool_calls[${place}]`,
          rule: 'Ollama takes a call’s arguments only as an object.',
          fix: 'Parse the string.',
        };
  }
}
