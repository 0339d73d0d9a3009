/** One tool that the provider does not take fails the whole request. */
import { isObject, objectOf } from '../../../formats/json';
import type { ToolEntry } from '../../../formats/reading';
import { switchOff } from '../fixes';
import type { Body, Found, Rule } from '../rule';
import { nameOf } from '../words';

const mostChatTools = 128;

function problemOf({ name, schema }: ToolEntry, isAnthropic: boolean): string | undefined {
  const longest = isAnthropic ? 128 : 64;
  if (!/^[\w-]+$/.test(name) || name.length > longest)
    return `a name must be at most ${longest} letters, digits, _ and -`;
  if (schema === undefined || schema === null) return isAnthropic ? 'it has no input_schema' : undefined;
  const { type = isAnthropic ? undefined : 'object', anyOf, oneOf, allOf } = objectOf(schema);
  if (!isObject(schema) || type !== 'object') return 'its schema must have the type "object"';
  return (anyOf ?? oneOf ?? allOf) ? 'its schema must not start with anyOf, oneOf or allOf' : undefined;
}

export const invalidTool: Rule<Body> = {
  id: 'invalid-tool',
  severity: 'error',
  find({ pieces, format }) {
    const isAnthropic = format === 'anthropic-messages';
    const tools = pieces.filter(({ item }) => item.kind === 'tool');
    const names = new Set<string>();
    const found = tools.flatMap((part): Found[] => {
      const { item } = part;
      if (item.kind !== 'tool' || item.type === 'hosted') return [];
      const problem =
        isAnthropic && names.has(item.name) ? 'another tool has the same name' : problemOf(item, isAnthropic);
      names.add(item.name);
      return problem
        ? [{ message: `The provider refuses ${nameOf(part)}: ${problem}.`, part, fixes: [switchOff([part])] }]
        : [];
    });
    if (format !== 'openai-chat' || tools.length <= mostChatTools) return found;
    const message = `Chat Completions takes at most ${mostChatTools} tools, and this request has ${tools.length}. Switch some off, or lock them in a group.`;
    return [
      {
        message,
        fixes: [
          { ...switchOff(tools.slice(mostChatTools)), label: `Switch off the last ${tools.length - mostChatTools}` },
        ],
      },
      ...found,
    ];
  },
};
