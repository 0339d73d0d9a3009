import { createHash } from 'node:crypto';
import type { ChatCompletionFunctionTool } from 'openai/resources/chat/completions';
import { familyOf } from '../../models/billing';
import type { ModelOptions } from '../../models/options';
import {
  encodeTools,
  joinTexts,
  userContent,
  withReplyAfterResults,
  type BodyWriter,
  type Encodable,
  type Run,
} from '../encoding';
import { chatMessageRuns } from '../openai-shared';
import { isMistral, isOpenRouter } from './hosts';

const breakpoint = { type: 'ephemeral' };

/** How one host wants its messages. */
interface Dialect {
  /** Claude caches nothing unless it is asked to. */
  readonly marksBreakpoints: boolean;
  readonly callId: (id: string) => string;
}

/** Mistral takes only ids of nine letters and digits, as its own are. */
const mistralCallId = (id: string) =>
  /^[a-z\d]{9}$/i.test(id) ? id : createHash('sha256').update(id).digest('hex').slice(0, 9);

export function encodeChat(parts: readonly Encodable[], settings: ModelOptions, writer: BodyWriter): object {
  const { baseUrl, model } = settings;
  const forMistral = isMistral(baseUrl, model);
  const dialect: Dialect = {
    marksBreakpoints: isOpenRouter(baseUrl) && familyOf(model).rules.maker === 'anthropic',
    callId: forMistral ? mistralCallId : (id) => id,
  };
  return {
    model,
    tools: encodeTools(parts, writer, (tool): ChatCompletionFunctionTool => ({ type: 'function', function: tool })),
    messages: chatMessageRuns(forMistral ? withReplyAfterResults(parts) : parts).map((run, index) =>
      message(run, `messages[${index}]`, writer, dialect),
    ),
    cache_control: dialect.marksBreakpoints ? breakpoint : undefined,
    // Mistral refuses fields that it does not know, and reports usage without being asked.
    [settings.outputLimitField ?? (forMistral ? 'max_tokens' : 'max_completion_tokens')]: settings.maxOutputTokens,
    reasoning_effort: settings.reasoningEffort,
    temperature: settings.temperature,
    stream: true,
    stream_options: forMistral ? undefined : { include_usage: true },
  };
}

const shapes = {
  text: (text: string) => ({ type: 'text', text }) as const,
  image: (url: string) => ({ type: 'image_url', image_url: { url } }) as const,
};

function message(run: Run, path: string, writer: BodyWriter, dialect: Dialect): object {
  const { content } = run[0];
  switch (content.kind) {
    case 'system': {
      if (!dialect.marksBreakpoints) return { role: 'system', content: joinTexts(run, `${path}.content`, writer) };
      const block = shapes.text(joinTexts(run, `${path}.content[0].text`, writer));
      return { role: 'system', content: [{ ...block, cache_control: breakpoint }] };
    }
    case 'user':
    case 'image':
      return { role: 'user', content: userContent(run, `${path}.content`, writer, shapes) };
    case 'result':
      return {
        role: 'tool',
        tool_call_id: dialect.callId(content.callId),
        content: joinTexts(run, `${path}.content`, writer),
      };
    default:
      return assistantMessage(run, path, writer, dialect);
  }
}

function assistantMessage(run: readonly Encodable[], path: string, writer: BodyWriter, { callId }: Dialect): object {
  const fields: Record<string, unknown> = {};
  const thinkingBlocks: object[] = [];
  const calls: object[] = [];
  for (const { key, content } of run) {
    if (content.kind === 'reasoning' && content.native?.type === 'thinking') {
      writer.place(key, { path: `${path}.content[${thinkingBlocks.length}]` });
      thinkingBlocks.push(content.native);
    } else if (content.kind === 'reasoning') {
      writer.place(key, { path: `${path}.${Object.keys(content.native ?? {}).join()}` });
      Object.assign(fields, content.native);
    } else if (content.kind === 'call') {
      writer.place(key, { path: `${path}.tool_calls[${calls.length}]` });
      const called = { name: content.name, arguments: content.arguments };
      calls.push({ id: callId(content.callId), type: 'function', function: called, ...content.native });
    } else if (content.kind === 'text') Object.assign(fields, content.native);
  }
  const texts = run.filter(({ content }) => content.kind === 'text');
  const textPath = thinkingBlocks.length ? `${path}.content[${thinkingBlocks.length}].text` : `${path}.content`;
  const text = texts.length ? joinTexts(texts, textPath, writer) : null;
  return {
    role: 'assistant',
    content: thinkingBlocks.length ? [...thinkingBlocks, ...(text === null ? [] : [shapes.text(text)])] : text,
    ...fields,
    tool_calls: calls.length ? calls : undefined,
  };
}
