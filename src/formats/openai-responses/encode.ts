import type { FunctionTool, ResponseInputItem } from 'openai/resources/responses/responses';
import { familyOf } from '../../models/billing';
import type { ModelOptions } from '../../models/options';
import {
  encodeTools,
  joinTexts,
  messageRuns,
  shareResult,
  userContent,
  type BodyWriter,
  type Encodable,
  type Run,
} from '../encoding';
import type { JsonObject } from '../json';
import { roleOf } from '../openai-shared';

export function encodeResponses(parts: readonly Encodable[], settings: ModelOptions, writer: BodyWriter): object {
  const runs = messageRuns(
    parts,
    (a, b) => shareResult(a, b) || (roleOf(a) === roleOf(b) && ['system', 'user'].includes(roleOf(a))),
  );
  return {
    model: settings.model,
    // Left out, `strict` is tried, and then every optional input becomes required.
    tools: encodeTools(parts, writer, (tool): FunctionTool => ({ type: 'function', ...tool, strict: false })),
    input: runs.map((run, index) => item(run, `input[${index}]`, writer)),
    max_output_tokens: settings.maxOutputTokens,
    reasoning: reasoningFor(settings),
    temperature: settings.temperature,
    // The provider keeps nothing, so each request holds all that the model reads.
    store: false,
    stream: true,
  };
}

/** OpenAI shows nothing of a model's reasoning unless it is asked for a summary. */
function reasoningFor({ model, reasoningEffort: effort }: ModelOptions): object | undefined {
  const wantsSummary = familyOf(model).reasons && effort !== 'none';
  return effort || wantsSummary ? { effort, summary: wantsSummary ? 'auto' : undefined } : undefined;
}

const shapes = {
  text: (text: string) => ({ type: 'input_text', text }),
  // What `auto` means differs between models, and with it the bill.
  image: (url: string) => ({ type: 'input_image', image_url: url, detail: 'high' }),
};

function item(run: Run, path: string, writer: BodyWriter): ResponseInputItem | JsonObject | undefined {
  const { key, content } = run[0];
  writer.place(key, { path });
  switch (content.kind) {
    case 'system':
    case 'user':
    case 'image':
      return { role: roleOf(run[0]), content: userContent(run, `${path}.content`, writer, shapes) };
    case 'text': {
      const text = joinTexts(run, `${path}.content[0].text`, writer);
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
        output: joinTexts(run, `${path}.output`, writer),
      };
    default:
      return 'native' in content ? content.native : undefined;
  }
}
