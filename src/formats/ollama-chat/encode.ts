import type { ModelOptions } from '../../models/options';
import { argumentsOf } from '../content';
import { callNames, encodeTools, joinTexts, type BodyWriter, type Encodable, type Run } from '../encoding';
import { chatMessageRuns, roleOf } from '../openai-shared';

export function encodeOllamaChat(parts: readonly Encodable[], settings: ModelOptions, writer: BodyWriter): object {
  const names = callNames(parts);
  const { reasoningEffort: effort } = settings;
  return {
    model: settings.model,
    tools: encodeTools(parts, writer, (tool) => ({ type: 'function', function: tool })),
    messages: chatMessageRuns(parts).map((run, index) => message(run, `messages[${index}]`, writer, names)),
    think: effort === 'none' ? false : effort,
    // Unlike at `/v1`, a request here can set the window that the model is loaded with.
    options: { num_ctx: settings.window, num_predict: settings.maxOutputTokens, temperature: settings.temperature },
    stream: true,
  };
}

function message(run: Run, path: string, writer: BodyWriter, names: ReadonlyMap<string, string>): object {
  const images: string[] = [];
  const calls: object[] = [];
  const texts: Encodable[] = [];
  const thoughts: Encodable[] = [];
  for (const part of run) {
    const { key, content } = part;
    if (content.kind === 'image') {
      writer.place(key, { path: `${path}.images[${images.length}]` });
      images.push(writer.text([content.base64]));
    } else if (content.kind === 'call') {
      writer.place(key, { path: `${path}.tool_calls[${calls.length}]` });
      calls.push({ function: { name: content.name, arguments: argumentsOf(content) } });
    } else (content.kind === 'reasoning' ? thoughts : texts).push(part);
  }
  const { content: first } = run[0];
  return {
    role: roleOf(run[0]),
    thinking: thoughts.length ? joinTexts(thoughts, `${path}.thinking`, writer) : undefined,
    content: texts.length ? joinTexts(texts, `${path}.content`, writer) : undefined,
    images: images.length ? images : undefined,
    tool_calls: calls.length ? calls : undefined,
    tool_name: first.kind === 'result' ? names.get(first.callId) : undefined,
  };
}
