/** Checks a call against the tools on offer. Each refusal ends with a call that would pass. */
import { Validator } from '@cfworker/json-schema';
import fuzzysort from 'fuzzysort';
import { argumentsOf, type Call } from '../../formats/content';
import { listOf, objectOf } from '../../formats/json';
import { excerpt, type ToolDefinition } from '../../request/part';
import { InputError } from '../../workspace/errors';
import { Refusal, type Input, type Tool } from './tool';

export function checkCall(call: Call, offered: readonly Tool[], all = offered): { tool: Tool; input: Input } {
  const given = argumentsOf(call);
  const tool = offered.find(({ name }) => name === call.name);
  if (!tool) throw withheldTool(call.name, offered, all) ?? unknownTool(call.name, offered, given);
  if (!given) {
    const rule = `the arguments must be one JSON object, but were: ${excerpt(call.arguments, 300)}`;
    throw new Refusal(rule, 'Call it in this form', tool.name, exampleFor(tool));
  }
  // Many models write null for an input that they mean to leave out.
  const withoutNulls = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  if (!problemsWith(given, tool).length) return { tool, input: given };
  const problems = problemsWith(withoutNulls, tool);
  if (!problems.length) return { tool, input: withoutNulls };
  throw new Refusal(
    `the arguments do not fit the schema (${problems
      .join('; ')
      .replaceAll('Instance', 'the value')
      .replace(/\.(?=;|$)/g, '')})`,
    'Call it in this form',
    tool.name,
    exampleFor(tool, withoutNulls),
  );
}

function withheldTool(name: string, offered: readonly Tool[], all: readonly Tool[]): Error | undefined {
  const tool = all.find((each) => each.name === name);
  if (!tool) return undefined;
  const gateway = tool.leftOut ? undefined : offered.find((each) => each.name === tool.lockedBy);
  if (gateway)
    return new Refusal(
      `${name} is locked`,
      'Unlock it, then call it in your next reply',
      gateway.name,
      exampleFor(gateway),
    );
  return new InputError(
    `the user has left ${name} out (${tool.leftOut?.text ?? 'switched off'}). Go on without it, or ask them to switch it on`,
  );
}

function unknownTool(name: string, offered: readonly Tool[], given: Input | undefined): Error {
  const rule = `there is no tool named ${JSON.stringify(excerpt(name, 80))} in this request`;
  const nearest =
    fuzzysort.go(name, offered, { key: 'name' })[0]?.obj ??
    offered.find((tool) => name.includes(tool.name)) ??
    offered[0];
  if (!nearest) return new InputError(`${rule}, which has no tools. Answer without one`);
  const names = offered.map((tool) => tool.name).join(', ');
  return new Refusal(rule, `Use one of ${names}, such as`, nearest.name, exampleFor(nearest, given));
}

/** A schema that the validator cannot follow is left for its tool to enforce. */
function problemsWith(input: Input, { parameters }: ToolDefinition): string[] {
  try {
    const { errors } = new Validator(structuredClone(parameters), '2019-09', false).validate(input);
    const causes = errors.filter(({ keyword }) => !['properties', 'items', '$ref', 'false'].includes(keyword));
    return causes
      .slice(0, 5)
      .map(({ instanceLocation: place, error }) => (place === '#' ? error : `${place.slice(2)}: ${error}`));
  } catch {
    return [];
  }
}

/** The required inputs, with those of the given ones that are short and fit. The others are placeholders. */
export function exampleFor({ parameters }: Pick<ToolDefinition, 'parameters'>, given: Input = {}): Input {
  const required = listOf(parameters.required);
  const entries = Object.entries(objectOf(parameters.properties)).flatMap(([name, json]): [string, unknown][] => {
    const { type, enum: choices } = objectOf(json);
    const value = given[name];
    const fits = listOf(choices).length
      ? listOf(choices).includes(value)
      : typeof value === (type === 'integer' ? 'number' : type);
    if (fits && JSON.stringify(value).length <= 200) return [[name, value]];
    const placeholders: Record<string, unknown> = { integer: 1, number: 1, boolean: true, array: [], object: {} };
    return required.includes(name) ? [[name, listOf(choices)[0] ?? placeholders[String(type)] ?? `<${name}>`]] : [];
  });
  return Object.fromEntries(entries);
}
