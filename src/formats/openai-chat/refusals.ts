import { familyOf } from '../../models/billing';
import { isObject, listOf, objectOf } from '../json';
import { goesToOpenAi, openAiRefusals } from '../refusals/openai';
import type { Candidate, Refusal } from '../refusals/refusal';
import { blocksOf, lateResults, noMessages, outOfRange, unknownRoles } from '../refusals/shared';
import { isMistral } from './hosts';

const longestCallId = 40;

export function* chatRefusals(request: Candidate): Generator<Refusal> {
  const { body, reading, url, model } = request;
  if (isMistral(url, model)) yield* mistralRefusals(request);
  if (!goesToOpenAi(request)) return;
  yield* openAiRefusals(request, {
    effort: { path: 'reasoning_effort', value: body.reasoning_effort },
    format: { path: 'response_format', value: body.response_format },
  });
  yield* noMessages('OpenAI', 'messages', reading);
  yield* unknownRoles('OpenAI', reading, ['system', 'developer', 'user', 'assistant', 'tool']);
  yield* lateResults('OpenAI', reading, (_, message, callsMessage) => message === callsMessage);
  yield* refusedMessages(request);
  yield* refusedOptions(request);
}

function* mistralRefusals({ body, reading: { messages } }: Candidate): Generator<Refusal> {
  if ('max_completion_tokens' in body)
    yield { path: 'max_completion_tokens', rule: 'Mistral does not know this field.', fix: 'Use “max_tokens”.' };
  for (const [index, { path, role }] of messages.entries())
    if (role === 'user' && messages[index - 1]?.role === 'tool')
      yield {
        path,
        rule: 'Mistral takes no user message straight after a tool’s result.',
        fix: 'Put a message of the assistant’s between them.',
      };
}

function* refusedMessages({ body, reading, model }: Candidate): Generator<Refusal> {
  for (const [index, message] of listOf(body.messages).map(objectOf).entries()) {
    const { role, content, tool_calls: calls, name } = message;
    const path = `messages[${index}]`;
    if ((role === 'system' || role === 'developer') && /^o1-(mini|preview)/.test(model))
      yield { path, rule: `${model} takes no ${role} message.`, fix: 'Give it the role “user”.' };
    if (Array.isArray(calls) && !calls.length)
      yield { path: `${path}.tool_calls`, rule: 'OpenAI takes no empty list of calls.', fix: 'Leave the field out.' };
    for (const [place, call] of listOf(calls).entries())
      if (isObject(objectOf(objectOf(call).function).arguments))
        yield {
          path: `${path}.tool_calls[${place}]`,
          rule: 'OpenAI takes a call’s arguments only as a string.',
          fix: 'Write the object as JSON text.',
        };
    const mayLackContent =
      role === 'function' || Boolean(calls ?? message.function_call ?? message.audio ?? message.refusal);
    if ((content === null || content === undefined) && !mayLackContent)
      yield {
        path,
        rule: 'OpenAI needs content in a message that makes no call.',
        fix: 'Give it a text, or remove it.',
      };
    if (typeof name === 'string' && /[\s<|\\/>]|^$/.test(name))
      yield {
        path: `${path}.name`,
        rule: 'OpenAI takes no name that is empty or has a space, <, |, \\, / or >.',
        fix: 'Change the name.',
      };
    if (role !== 'user' && listOf(content).some((block) => objectOf(block).type === 'image_url'))
      yield {
        path,
        rule: 'In Chat Completions, OpenAI takes images only from the user.',
        fix: 'Move the image to a user message.',
      };
  }
  for (const block of blocksOf(reading))
    if (
      block.kind === 'call' &&
      block.callId.length > longestCallId &&
      !block.path.endsWith('function_call') &&
      !familyOf(model).reasons
    )
      yield {
        path: block.path,
        rule: `OpenAI takes a call’s id of at most ${longestCallId} characters.`,
        fix: 'Shorten it, in the call and in its result.',
      };
}

function* refusedOptions({ body, reading, model }: Candidate): Generator<Refusal> {
  const has = (field: string) => body[field] !== undefined && body[field] !== null;
  for (const path of ['frequency_penalty', 'presence_penalty']) yield* outOfRange('OpenAI', path, body[path], [-2, 2]);
  for (const path of ['max_tokens', 'max_completion_tokens', 'n'])
    yield* outOfRange('OpenAI', path, body[path], [1, Infinity]);
  if (has('max_tokens') && familyOf(model).reasons)
    yield { path: 'max_tokens', rule: `${model} does not take this field.`, fix: 'Use “max_completion_tokens”.' };
  if (has('web_search_options') && !model.includes('search'))
    yield {
      path: 'web_search_options',
      rule: `${model} cannot search the web.`,
      fix: 'Leave it out, or use a search model.',
    };
  if (has('stream_options') && body.stream !== true)
    yield { path: 'stream_options', rule: 'OpenAI takes this only in a request that streams.', fix: 'Leave it out.' };
  for (const path of ['tool_choice', 'parallel_tool_calls'])
    if (has(path) && !has('tools'))
      yield { path, rule: 'OpenAI takes this only in a request that has tools.', fix: 'Leave it out.' };
  // From GPT-5.6 on, the default is to reason.
  const reasons = has('reasoning_effort') ? body.reasoning_effort !== 'none' : !/^gpt-5\.[45]/.test(model);
  if (reading.tools.length && reasons && /^gpt-(5\.[4-9]|6)/.test(model))
    yield {
      path: 'tools',
      rule: `In Chat Completions, ${model} takes tools only while it does not reason.`,
      fix: 'Use the Responses format, or set the reasoning effort to “none”.',
    };
}
