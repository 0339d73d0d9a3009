import { CallPairing } from '../call-ids';
import { countOf, isObject, listOf, objectOf, textOf, type JsonObject } from '../json';
import { opaqueBlock, shownJson, type Block, type Message, type Reading, type ToolEntry } from '../reading';
import { fieldOf, membersOf, requestIn, type Field } from './fields';

export function readGemini(body: JsonObject): Reading {
  const request = requestIn(body);
  const config = fieldOf(request, 'generationConfig');
  const system = fieldOf(request, 'systemInstruction');
  const contents = fieldOf(request, 'contents');
  const cached = fieldOf(request, 'cachedContent');
  const calls = new CallPairing();
  const turns = typeof contents.value === 'string' ? [contents] : membersOf(contents);
  return {
    model: textOf(fieldOf(request, 'model').value).replace(/^.*models\//, ''),
    tools: membersOf(fieldOf(request, 'tools')).flatMap(toolsIn),
    messages: [
      ...(system.value ? [{ ...readContent(system, calls), role: 'system' }] : []),
      ...turns.map((content) => readContent(content, calls)),
    ],
    unseen: cached.value ? [opaqueBlock(cached.path, cached.value, 'cachedContent')] : [],
    toolChoice: toolChoiceIn(fieldOf(request, 'toolConfig', 'functionCallingConfig')),
    responseFormat: responseFormatIn(config),
    outputLimit: countOf(fieldOf(config, 'maxOutputTokens').value),
  };
}

function readContent(content: Field, calls: CallPairing): Message {
  const { path, value } = content;
  if (typeof value === 'string') return { path, role: 'user', blocks: [{ kind: 'text', path, text: value }] };
  const role = textOf(objectOf(value).role) || 'user';
  const parts = fieldOf(content, 'parts');
  const blocks = membersOf(parts).flatMap((part) => {
    const signature = textOf(fieldOf(part, 'thoughtSignature').value) || undefined;
    return readPart(part, calls).map((block) => ({ ...block, signature }));
  });
  return {
    path,
    role: role === 'model' ? 'assistant' : role === 'function' ? 'tool' : role,
    blocks: blocks.length || Array.isArray(parts.value) ? blocks : [opaqueBlock(path, value)],
  };
}

function readPart(part: Field, calls: CallPairing): Block[] {
  const { path } = part;
  const { text, thought } = objectOf(part.value);
  if (typeof text === 'string')
    return [thought ? { kind: 'reasoning', path, text, sealed: false } : { kind: 'text', path: `${path}.text`, text }];
  const call = fieldOf(part, 'functionCall').value;
  if (isObject(call)) {
    const name = textOf(call.name);
    return [
      { kind: 'call', path, callId: calls.call(name, textOf(call.id)), name, text: JSON.stringify(call.args ?? {}) },
    ];
  }
  const result = fieldOf(part, 'functionResponse');
  if (!isObject(result.value)) return [mediaBlock(part)];
  const callId = calls.result(textOf(result.value.name), textOf(result.value.id));
  return [
    { kind: 'result', callId, ...resultText(fieldOf(result, 'response')) },
    ...membersOf(fieldOf(result, 'parts')).map(mediaBlock),
  ];
}

/** A result is an object. Where it only wraps one text, as in `{"output": "…"}`, that text is what is shown and edited. */
function resultText({ path, value }: Field): { path: string; text: string } {
  const [[name, text] = [], ...others] = Object.entries(objectOf(value));
  const wrapsText = typeof text === 'string' && !others.length && /^\w+$/.test(name ?? '');
  return wrapsText ? { path: `${path}.${name}`, text } : { path, text: JSON.stringify(value ?? {}) };
}

function mediaBlock(part: Field): Block {
  const { path, value } = part;
  const inline = fieldOf(part, 'inlineData');
  const mediaType = textOf(fieldOf(inline.value ? inline : fieldOf(part, 'fileData'), 'mimeType').value);
  if (!mediaType.startsWith('image/')) {
    const field = Object.keys(objectOf(value)).find((name) => !name.startsWith('thought'));
    return opaqueBlock(path, value, mediaType || field);
  }
  const base64 = textOf(fieldOf(inline, 'data').value) || undefined;
  return { kind: 'image', path, mediaType, base64, text: shownJson(value) };
}

/** An entry of `tools` holds a list of functions, or names tools of Google's own. */
function toolsIn(entry: Field): ToolEntry[] {
  const declarations = fieldOf(entry, 'functionDeclarations');
  const fields = Object.keys(objectOf(entry.value));
  const hosted = fields
    .filter((name) => fieldOf(entry, name).path !== declarations.path && fieldOf(entry, name).value)
    .map((name): ToolEntry => {
      const { path, value } = fields.length > 1 ? fieldOf(entry, name) : entry;
      const text = JSON.stringify(value);
      return {
        kind: 'tool',
        type: 'hosted',
        path,
        definitionPath: path,
        text,
        name,
        description: '',
        schema: undefined,
      };
    });
  const functions = membersOf(declarations).map((tool): ToolEntry => ({
    kind: 'tool',
    type: 'function',
    path: tool.path,
    definitionPath: tool.path,
    text: JSON.stringify(tool.value),
    name: textOf(fieldOf(tool, 'name').value) || 'unknown',
    description: textOf(fieldOf(tool, 'description').value),
    schema: fieldOf(tool, 'parametersJsonSchema').value ?? fieldOf(tool, 'parameters').value,
  }));
  return [...functions, ...hosted];
}

function toolChoiceIn(config: Field): Reading['toolChoice'] {
  if (!config.value) return undefined;
  const mode = textOf(fieldOf(config, 'mode').value).toUpperCase();
  const allowed = listOf(fieldOf(config, 'allowedFunctionNames').value).map(textOf);
  return {
    mode: mode === 'ANY' ? 'required' : mode === 'NONE' ? 'none' : 'auto',
    allowed: allowed.length ? allowed : undefined,
  };
}

function responseFormatIn(config: Field): Reading['responseFormat'] {
  const field = [fieldOf(config, 'responseJsonSchema'), fieldOf(config, 'responseSchema')].find(({ value }) => value);
  return (
    field && {
      kind: 'format',
      path: field.path,
      text: shownJson(field.value),
      name: '',
      description: '',
      schema: field.value,
    }
  );
}
