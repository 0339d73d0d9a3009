import type { FunctionTool, ResponseInputItem } from 'openai/resources/responses/responses';
import type { Part } from '../../request/part';
import { encodeTools, joinTexts, messageRuns, roleOf, shareResult, userContent, type Places } from '../format';
import type { JsonObject } from '../json';
import type { ModelSettings } from '../model-settings';

export function encodeResponses(parts: readonly Part[], settings: ModelSettings, places: Places): object {
  const runs = messageRuns(
    parts,
    (a, b) => shareResult(a, b) || (roleOf(a) === roleOf(b) && ['system', 'user'].includes(roleOf(a))),
  );
  return {
    model: settings.model,
    // Left out, `strict` is tried, and then every optional input becomes required.
    tools: encodeTools(parts, places, (tool): FunctionTool => ({ type: 'function', ...tool, strict: false })),
    input: runs.map((run, index) => item(run, `input[${index}]`, places)),
    max_output_tokens: settings.maxOutputTokens,
    reasoning: settings.reasoningEffort && { effort: settings.reasoningEffort },
    temperature: settings.temperature,
    // The provider keeps nothing, so each request holds all that the model reads.
    store: false,
    stream: true,
  };
}

const shapes = {
  text: (text: string) => ({ type: 'input_text', text }),
  // What `auto` means differs between models, and with it the bill.
  image: (url: string) => ({ type: 'input_image', image_url: url, detail: 'high' }),
};

function item(run: [Part, ...Part[]], path: string, places: Places): ResponseInputItem | JsonObject | undefined {
  const { key, content } = run[0];
  places.set(key, { path });
  switch (content.kind) {
    case 'system':
    case 'user':
    case 'image':
      return { role: roleOf(run[0]), content: userContent(run, `${path}.content`, places, shapes) };
    case 'text': {
      const text = joinTexts(run, `${path}.content[0].text`, places);
      return {
        type: 'message',
        role: 'assistant',
        content: [{ type: 'output_text', text, annotations: [] }],
        ...content.native,
      };
    }
    case 'call':
      return {
        type: 'function_call',
        call_id: content.callId,
        name: content.name,
        arguments: content.arguments,
        ...content.native,
      };
    case 'result':
      return {
        type: 'function_call_output',
        call_id: content.callId,
        output: joinTexts(run, `${path}.output`, places),
      };
    default:
      return 'native' in content ? content.native : undefined;
  }
}
