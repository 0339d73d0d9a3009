import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionFunctionTool,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import type { Part } from '../../request/part';
import { encodeTools, joinTexts, messageRuns, roleOf, shareResult, userContent, type Places } from '../format';
import type { ModelSettings } from '../model-settings';

export function encodeChat(parts: readonly Part[], settings: ModelSettings, places: Places): object {
  const runs = messageRuns(
    parts,
    (a, b) => shareResult(a, b) || (roleOf(a) === roleOf(b) && roleOf(a) !== 'tool' && a.turn === b.turn),
  );
  return {
    model: settings.model,
    tools: encodeTools(parts, places, (tool): ChatCompletionFunctionTool => ({ type: 'function', function: tool })),
    messages: runs.map((run, index) => message(run, `messages[${index}]`, places)),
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

function message(run: [Part, ...Part[]], path: string, places: Places): ChatCompletionMessageParam {
  const { content } = run[0];
  switch (content.kind) {
    case 'system':
      return { role: 'system', content: joinTexts(run, `${path}.content`, places) };
    case 'user':
    case 'image':
      return { role: 'user', content: userContent(run, `${path}.content`, places, shapes) };
    case 'result':
      return { role: 'tool', tool_call_id: content.callId, content: joinTexts(run, `${path}.content`, places) };
    default:
      return assistantMessage(run, path, places);
  }
}

function assistantMessage(run: readonly Part[], path: string, places: Places): ChatCompletionAssistantMessageParam {
  const texts = run.filter(({ content }) => content.kind === 'text');
  const result: ChatCompletionAssistantMessageParam = {
    role: 'assistant',
    content: texts.length ? joinTexts(texts, `${path}.content`, places) : null,
  };
  for (const { key, content } of run) {
    if (content.kind === 'reasoning') {
      Object.assign(result, content.native);
      places.set(key, { path: `${path}.${Object.keys(content.native ?? {}).join()}` });
    } else if (content.kind === 'call') {
      const calls = (result.tool_calls ??= []);
      places.set(key, { path: `${path}.tool_calls[${calls.length}]` });
      const called = { name: content.name, arguments: content.arguments };
      calls.push({ id: content.callId, type: 'function', function: called, ...content.native });
    }
  }
  return result;
}
