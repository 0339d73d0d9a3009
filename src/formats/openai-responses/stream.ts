import type { Output } from '../content';
import { listOf, objectOf, textOf, type JsonObject } from '../json';
import { openAiUsage } from '../openai-shared';
import type { Streamed, StreamReader } from '../reply';
import { reasoningText } from './read';

/** Items are taken whole when they are done. The deltas serve only to show the item in progress. */
export function responsesStreamReader(): StreamReader {
  const items: JsonObject[] = [];
  const unfinished = { reasoning: '', text: '' };
  let ending: Omit<Streamed, 'outputs'> = {};
  let id: string | undefined;
  function takeItem(item: JsonObject): void {
    items.push(item);
    if (item.type === 'message') unfinished.text = '';
    if (item.type === 'reasoning') unfinished.reasoning = '';
  }
  return {
    take(json) {
      const event = objectOf(json);
      switch (event.type) {
        case 'response.output_text.delta':
        case 'response.refusal.delta':
          unfinished.text += textOf(event.delta);
          break;
        case 'response.reasoning_text.delta':
        case 'response.reasoning_summary_text.delta':
          unfinished.reasoning += textOf(event.delta);
          break;
        case 'response.output_item.done':
          takeItem(objectOf(event.item));
          break;
        case 'response.completed':
        case 'response.incomplete':
        case 'response.failed':
          ending = endingOf(event.type, objectOf(event.response));
          // Some hosts give the items only here.
          if (!items.length) for (const item of listOf(objectOf(event.response).output)) takeItem(objectOf(item));
          id = textOf(objectOf(event.response).id) || undefined;
          break;
        case 'error':
          ending = { error: event.error ?? event };
      }
    },
    read() {
      const inProgress = (['reasoning', 'text'] as const).map((kind) => ({ kind, text: unfinished[kind] }));
      return { outputs: [...outputsOf(items), ...inProgress.filter(({ text }) => text)], ...ending, id };
    },
  };
}

function endingOf(type: string, response: JsonObject): Omit<Streamed, 'outputs'> {
  const usage = openAiUsage(response.usage, 'input', 'output');
  if (type === 'response.failed') return { usage, error: response.error ?? 'The response failed.' };
  if (type === 'response.completed') return { usage, stop: 'end' };
  return { usage, stop: objectOf(response.incomplete_details).reason === 'content_filter' ? 'filtered' : 'length' };
}

/**
 * Item ids are not sent back with messages and calls. An id ties its item to the reasoning before it, and the
 * request would be refused once that reasoning was switched off.
 */
function outputsOf(items: readonly JsonObject[]): Output[] {
  return items.flatMap((item): Output[] => {
    switch (item.type) {
      case 'message': {
        const text = listOf(item.content)
          .map(objectOf)
          .map((piece) => textOf(piece.text ?? piece.refusal))
          .join('');
        return [{ kind: 'text', text, native: item.phase ? { phase: item.phase } : undefined }];
      }
      case 'function_call':
        return [
          { kind: 'call', callId: textOf(item.call_id), name: textOf(item.name), arguments: textOf(item.arguments) },
        ];
      case 'reasoning': {
        // An item that holds only its id is refused when the provider has stored nothing.
        const whole = Boolean(item.encrypted_content) || listOf(item.content).length > 0;
        return [{ kind: 'reasoning', text: reasoningText(item), native: whole ? item : undefined }];
      }
      default:
        return [{ kind: 'other', type: textOf(item.type), native: item }];
    }
  });
}
