import { familyOf } from '../../models/billing';
import { listOf, objectOf } from '../json';
import type { ToolEntry } from '../reading';
import { claudeRefusals, refusedClaudeSchema } from '../refusals/claude';
import type { Candidate, Refusal } from '../refusals/refusal';
import { firstProblem, openObject } from '../refusals/schemas';
import {
  missingChosenTool,
  noMessages,
  outOfRange,
  refusedToolName,
  refusedToolSchema,
  unknownImageTypes,
  unknownRoles,
} from '../refusals/shared';

/** Other makers serve their own models in this format, and refuse less. A body for Bedrock or Vertex names no model. */
const goesToClaude = ({ model, body }: Candidate) =>
  model ? familyOf(model).rules.maker === 'anthropic' && !model.includes('/') : 'anthropic_version' in body;

export function refusedMessagesTool(tool: ToolEntry, request: Candidate): string | undefined {
  const { name, schema } = tool;
  const hasSchema = schema !== undefined && schema !== null;
  return (
    refusedToolName(name, 128) ??
    (hasSchema ? refusedToolSchema(schema) : 'it has no input_schema') ??
    (goesToClaude(request) ? refusedClaudeSchema(tool) : undefined)
  );
}

export function* messagesRefusals(request: Candidate): Generator<Refusal> {
  if (!goesToClaude(request)) return;
  const { body, reading } = request;
  yield* noMessages('Anthropic', 'messages', reading);
  yield* unknownRoles('Anthropic', reading, ['system', 'user', 'assistant'], ['user', 'assistant']);
  yield* missingChosenTool('Anthropic', 'tool_choice', reading);
  yield* unknownImageTypes('Anthropic', reading);
  yield* emptyContent(request);
  yield* refusedBlocks(request);
  yield* refusedOptions(request);
  const sampling = { temperature: body.temperature, topP: body.top_p, at: '' };
  yield* claudeRefusals(request, {
    fields: body,
    at: '',
    sampling,
    toolChoicePath: 'tool_choice',
    largestImageMegabytes: 10,
  });
}

function* emptyContent({ reading: { messages } }: Candidate): Generator<Refusal> {
  for (const message of messages) {
    const { path, role, blocks } = message;
    // The last message may be an empty one of the model's, and the system prompt an empty string.
    if (role === 'assistant' && message === messages.at(-1)) continue;
    if (!blocks.length && role !== 'system')
      yield { path, rule: 'Anthropic takes no empty message.', fix: 'Remove it.' };
    const isAllBlank = blocks.every(({ kind, text }) => kind === 'text' && !text.trim());
    for (const block of blocks)
      if (block.kind === 'text' && block.path !== 'system' && (isAllBlank || !block.text))
        yield {
          path: block.path,
          rule: 'Anthropic takes no text that is empty or only white space.',
          fix: 'Remove it.',
          isRemovable: true,
        };
  }
}

function* refusedBlocks({ body }: Candidate): Generator<Refusal> {
  for (const [index, { role, content }] of listOf(body.messages).map(objectOf).entries()) {
    const answered = new Set<unknown>();
    for (const [place, block] of listOf(content).map(objectOf).entries()) {
      const path = `messages[${index}].content[${place}]`;
      const author = block.type === 'tool_result' ? 'user' : block.type === 'tool_use' ? 'assistant' : role;
      if (author !== role)
        yield { path, rule: `Anthropic takes this block only in a message of the ${String(author)}.`, fix: 'Move it.' };
      if (block.type === 'thinking' && !block.signature)
        yield {
          path,
          rule: 'Anthropic takes thinking back only with its signature.',
          fix: 'Send it as it came, or remove it.',
        };
      if (block.type === 'thinking' && block.cache_control)
        yield { path, rule: 'Anthropic takes no cache breakpoint on thinking.', fix: 'Move it to another block.' };
      if (block.type !== 'tool_result') continue;
      if (answered.has(block.tool_use_id))
        yield { path, rule: 'Anthropic takes only one result for each call.', fix: 'Remove this one.' };
      if (block.is_error && block.content === '')
        yield {
          path,
          rule: 'Anthropic takes no empty result that is marked as an error.',
          fix: 'Say what went wrong.',
        };
      answered.add(block.tool_use_id);
    }
  }
}

function* refusedOptions({ body, reading, headers, url }: Candidate): Generator<Refusal> {
  for (const path of ['temperature', 'top_p']) yield* outOfRange('Anthropic', path, body[path], [0, 1]);
  // A body from a file may be one for a count, which has no limit.
  if (/\/\/api\.anthropic\.com\/.*messages($|\?)/.test(url) && body.max_tokens === undefined)
    yield { path: 'max_tokens', rule: 'Anthropic needs an output limit.', fix: 'Add one.' };
  if (headers['anthropic-version'] === '2026-10-21')
    for (const path of ['temperature', 'top_p', 'top_k'])
      if (path in body) yield { path, rule: 'API version 2026-10-21 does not take this field.', fix: 'Leave it out.' };
  const { responseFormat: format } = reading;
  const problem = firstProblem(format?.schema, openObject);
  if (format && problem)
    yield { path: format.path, rule: `Anthropic refuses this format: ${problem}.`, fix: 'Change the schema.' };
}
