import type { ModelOptions } from '../../models/options';
import { argumentsOf } from '../content';
import {
  encodeTools,
  isSystem,
  isUsersTurn,
  joinTexts,
  messageRuns,
  shareResult,
  turnsOf,
  type BodyWriter,
  type Encodable,
  type Run,
} from '../encoding';
import type { EditorBody, EditorPart } from './messages';

/** VS Code has no system role, so the system prompt is a first message of the user's. */
export function encodeForEditor(parts: readonly Encodable[], settings: ModelOptions, writer: BodyWriter): EditorBody {
  const system = messageRuns(parts.filter(isSystem), () => true);
  const { temperature, maxOutputTokens } = settings;
  return {
    model: settings.model,
    tools: encodeTools(parts, writer, ({ parameters, ...tool }) => ({ ...tool, inputSchema: parameters })),
    messages: [...system, ...turnsOf(parts)].map((turn, at) => ({
      role: isSystem(turn[0]) || isUsersTurn(turn[0]) ? 'user' : 'assistant',
      content: messageRuns(turn, (a, b) => shareResult(a, b) || isSystem(a)).map((run, index) =>
        part(run, `messages[${at}].content[${index}]`, writer),
      ),
    })),
    modelOptions: { temperature, max_tokens: maxOutputTokens },
  };
}

function part(run: Run, path: string, writer: BodyWriter): EditorPart {
  const { key, content } = run[0];
  writer.place(key, { path });
  switch (content.kind) {
    case 'image':
      return { type: 'data', mimeType: content.mediaType, base64: writer.text([content.base64]) };
    case 'call':
      return { type: 'toolCall', callId: content.callId, name: content.name, input: argumentsOf(content) ?? {} };
    case 'result': {
      const text = joinTexts(run, `${path}.content`, writer);
      return { type: 'toolResult', callId: content.callId, content: [{ type: 'text', text }] };
    }
    default:
      return { type: 'text', text: joinTexts(run, `${path}.text`, writer) };
  }
}
