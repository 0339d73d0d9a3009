import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionFunctionTool,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import type { ModelOptions } from '../../models/options';
import {
  encodeTools,
  joinTexts,
  messageRuns,
  shareResult,
  userContent,
  type BodyWriter,
  type Encodable,
} from '../encoding';
import { roleOf } from '../openai-shared';

export function encodeChat(parts: readonly Encodable[], settings: ModelOptions, writer: BodyWriter): object {
  const runs = messageRuns(
    parts,
    (a, b) => shareResult(a, b) || (roleOf(a) === roleOf(b) && roleOf(a) !== 'tool' && a.turn === b.turn),
  );
  return {
    model: settings.model,
    tools: encodeTools(parts, writer, (tool): ChatCompletionFunctionTool => ({ type: 'function', function: tool })),
    messages: runs.map((run, index) => message(run, `messages[${index}]`, writer)),
    [settings.outputLimitField ?? 'max_completion_tokens']: settings.maxOutputTokens,
    reasoning_effort: settings.reasoningEffort,
    temperature: settings.temperature,
    stream: true,
    stream_options: { include_usage: true },
  };
}

const shapes = {
  text: (text: string) => ({ type: 'text', text }) as const,
  image: (url: string) => ({ type: 'image_url', image_url: { url } }) as const,
};

function message(run: [Encodable, ...Encodable[]], path: string, writer: BodyWriter): ChatCompletionMessageParam {
  const { content } = run[0];
  switch (content.kind) {
    case 'system':
      return { role: 'system', content: joinTexts(run, `${path}.content`, writer) };
    case 'user':
    case 'image':
      return { role: 'user', content: userContent(run, `${path}.content`, writer, shapes) };
    case 'result':
      return { role: 'tool', tool_call_id: content.callId, content: joinTexts(run, `${path}.content`, writer) };
    default:
      return assistantMessage(run, path, writer);
  }
}

function assistantMessage(
  run: readonly Encodable[],
  path: string,
  writer: BodyWriter,
): ChatCompletionAssistantMessageParam {
  const texts = run.filter(({ content }) => content.kind === 'text');
  const result: ChatCompletionAssistantMessageParam = {
    role: 'assistant',
    content: texts.length ? joinTexts(texts, `${path}.content`, writer) : null,
  };
  for (const { key, content } of run) {
    if (content.kind === 'reasoning') {
      Object.assign(result, content.native);
      writer.place(key, { path: `${path}.${Object.keys(content.native ?? {}).join()}` });
    } else if (content.kind === 'call') {
      const calls = (result.tool_calls ??= []);
      writer.place(key, { path: `${path}.tool_calls[${calls.length}]` });
      const called = { name: content.name, arguments: content.arguments };
      calls.push({ id: content.callId, type: 'function', function: called, ...content.native });
    }
  }
  return result;
}
