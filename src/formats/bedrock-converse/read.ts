import { countOf, isObject, listOf, objectOf, parsedOrNothing, textOf, type JsonObject } from '../json';
import {
  cacheMinutesOf,
  opaqueBlock,
  shownJson,
  unseenFields,
  type Block,
  type Item,
  type Reading,
  type ToolEntry,
} from '../reading';

/** A request for a count holds the whole request in a field. `at` starts every path in it. */
export function requestIn(body: JsonObject): { request: JsonObject; at: string } {
  const { converse } = objectOf(body.input);
  return isObject(converse) ? { request: converse, at: 'input.converse.' } : { request: body, at: '' };
}

export function readConverse(body: JsonObject): Reading {
  const { request, at } = requestIn(body);
  const { tools, toolChoice } = objectOf(request.toolConfig);
  const system = readList(`${at}system`, request.system, readBlock);
  const messages = listOf(request.messages).map((json, index) => {
    const path = `${at}messages[${index}]`;
    const { role, content } = objectOf(json);
    const blocks = Array.isArray(content) ? readList(`${path}.content`, content, readBlock) : [opaqueBlock(path, json)];
    return { path, role: textOf(role), blocks };
  });
  return {
    model: textOf(body.modelId),
    tools: readList(`${at}toolConfig.tools`, tools, readTool),
    messages: [...(system.length ? [{ path: `${at}system`, role: 'system', blocks: system }] : []), ...messages],
    unseen: unseenFields(body, ['promptVariables']),
    toolChoice: toolChoiceOf(objectOf(toolChoice)),
    responseFormat: responseFormatOf(`${at}outputConfig.textFormat`, objectOf(request.outputConfig).textFormat),
    thinking: textOf(objectOf(objectOf(request.additionalModelRequestFields).thinking).type),
    outputLimit: countOf(objectOf(request.inferenceConfig).maxTokens),
  };
}

/** A cache point is a member of a list, and marks the one before it. */
function readList<T extends Item>(path: string, list: unknown, read: (path: string, json: unknown) => T[]): T[] {
  const items: T[] = [];
  listOf(list).forEach((json, index) => {
    const cacheMinutes = cacheMinutesOf(objectOf(json).cachePoint);
    const marked = cacheMinutes && items.pop();
    if (marked) items.push({ ...marked, cacheMinutes });
    else if (!cacheMinutes) items.push(...read(`${path}[${index}]`, json));
  });
  return items;
}

/** A block is an object with one field, whose name is its type. */
function readBlock(path: string, json: unknown): Block[] {
  const { text, toolUse, toolResult, reasoningContent, image } = objectOf(json);
  if (typeof text === 'string') return [{ kind: 'text', path: `${path}.text`, text }];
  if (isObject(toolUse)) {
    const { toolUseId, name, input } = toolUse;
    return [{ kind: 'call', path, callId: textOf(toolUseId), name: textOf(name), text: JSON.stringify(input ?? {}) }];
  }
  if (isObject(toolResult)) return resultBlocks(`${path}.toolResult.content`, toolResult);
  if (isObject(reasoningContent)) {
    const { text: thought, signature } = objectOf(reasoningContent.reasoningText);
    return [
      {
        kind: 'reasoning',
        path,
        text: textOf(thought),
        sealed: Boolean(signature ?? reasoningContent.redactedContent),
      },
    ];
  }
  if (!isObject(image)) return [opaqueBlock(path, json, Object.keys(objectOf(json))[0])];
  const base64 = textOf(objectOf(image.source).bytes) || undefined;
  return [{ kind: 'image', path, base64, mediaType: `image/${textOf(image.format)}`, text: shownJson(json) }];
}

/** Each text and each JSON value of a result can be edited by itself, and so is a result of its own. */
function resultBlocks(path: string, { toolUseId, content, status }: JsonObject): Block[] {
  const result = { kind: 'result', callId: textOf(toolUseId), isError: status === 'error' } as const;
  const blocks = readList(path, content, (at, json): Block[] => {
    const piece = objectOf(json);
    if (typeof piece.text === 'string') return [{ ...result, path: `${at}.text`, text: piece.text }];
    return 'json' in piece ? [{ ...result, path: at, text: JSON.stringify(piece.json) }] : readBlock(at, json);
  });
  return blocks.some(({ kind }) => kind === 'result') ? blocks : [{ ...result, path, text: '' }, ...blocks];
}

function readTool(path: string, json: unknown): ToolEntry[] {
  const { toolSpec, systemTool } = objectOf(json);
  const { name, description, inputSchema, strict } = objectOf(toolSpec ?? systemTool);
  return [
    {
      kind: 'tool',
      type: toolSpec ? 'function' : 'hosted',
      path,
      definitionPath: `${path}.toolSpec`,
      text: JSON.stringify(json),
      name: textOf(name) || 'unknown',
      description: textOf(description),
      schema: objectOf(inputSchema).json,
      strict: strict === true,
    },
  ];
}

function toolChoiceOf({ auto, any, tool }: JsonObject): Reading['toolChoice'] {
  if (tool) return { mode: 'named', name: textOf(objectOf(tool).name) };
  if (any) return { mode: 'required' };
  return auto ? { mode: 'auto' } : undefined;
}

function responseFormatOf(path: string, json: unknown): Reading['responseFormat'] {
  const { name, description, schema } = objectOf(objectOf(objectOf(json).structure).jsonSchema);
  if (!schema) return undefined;
  return {
    kind: 'format',
    path,
    text: shownJson(json),
    name: textOf(name),
    description: textOf(description),
    // It is given as JSON text.
    schema: parsedOrNothing(textOf(schema)) ?? schema,
  };
}
