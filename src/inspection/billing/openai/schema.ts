/** Schemas as OpenAI's models seem to read them: a tool as a TypeScript type, a response format as trimmed JSON. */
import { isObject, listOf, objectOf, textOf, type JsonObject } from '../../../formats/json';
import type { ResponseFormat, ToolEntry } from '../../../formats/reading';
import { withAsciiEscapes } from '../python-json';

export interface Rendered {
  readonly text: string;
  /** How many things in the schema the recordings leave unsettled. */
  readonly unsettled: number;
  readonly cut?: boolean;
}

const constraints = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
  'minItems',
  'maxItems',
  'minLength',
  'maxLength',
  'pattern',
  'format',
];
const plainKeywords = new Set([
  'type',
  'title',
  'description',
  'properties',
  'required',
  'additionalProperties',
  'items',
  'enum',
  'default',
  '$schema',
  '$defs',
]);

/** References can multiply a schema without end. Past these limits the rest reads as `any`, and is not counted. */
const mostGrowth = 20;
const deepest = 64;

export function renderTool({
  name,
  description,
  schema,
}: Pick<ToolEntry, 'name' | 'description' | 'schema'>): Rendered {
  const root = objectOf(schema);
  const open = new Set<string>();
  const sizes = new Map<unknown, number>();
  let unsettled = 0;
  let depth = 0;
  let cut = false;
  let budget = 10_000 + mostGrowth * JSON.stringify(root).length;

  function resolved(json: unknown): JsonObject {
    const steps = textOf(objectOf(json).$ref).split('/').slice(1);
    const target = steps.length ? objectOf(steps.reduce<unknown>((node, key) => objectOf(node)[key], root)) : undefined;
    if (!target) return objectOf(json);
    if (!sizes.has(target)) sizes.set(target, JSON.stringify(target).length);
    cut ||= (budget -= sizes.get(target) ?? 0) < 0;
    return cut ? {} : { ...target, ...objectOf(json) };
  }

  function objectType(node: JsonObject): string {
    const required = new Set(listOf(node.required));
    const members = Object.entries(objectOf(node.properties)).map(([key, json]) => {
      const property = resolved(json);
      const type = typeOf(json, true);
      const limits = constraints.filter((key) => key in property);
      return {
        above:
          comments(property.title, property.description) +
          limits.map((key) => comments(`${key}: ${JSON.stringify(property[key])}`)).join(''),
        text: `${key}${required.has(key) ? '' : '?'}:${type.startsWith('\n') ? '' : ' '}${type}`,
        after: 'default' in property ? ` // default: ${JSON.stringify(property.default)}` : '',
      };
    });
    if (!members.length) return 'object';
    if (members.some(({ above, text, after }) => above || after || text.includes('\n'))) {
      return `{\n${members.map(({ above, text, after }) => `${above}${text},${after}\n`).join('')}}`;
    }
    return `{ ${members.map(({ text }) => text).join(', ')} }`;
  }

  /** `described` is whether the node's title and description already stand above it. */
  function typeOf(json: unknown, described: boolean): string {
    const reference = textOf(objectOf(json).$ref);
    cut ||= depth === deepest;
    if (cut || open.has(reference)) return 'any';
    if (reference) open.add(reference);
    depth++;
    const type = plainType(resolved(json), described);
    depth--;
    open.delete(reference);
    return type;
  }

  function plainType(node: JsonObject, described: boolean): string {
    unsettled += Object.keys(node).filter((key) => !plainKeywords.has(key)).length;
    const choices = listOf(node.anyOf ?? node.oneOf ?? node.allOf);
    if (choices.length) return choices.map((choice) => typeOf(choice, false)).join(' | ');
    const values = 'const' in node ? [node.const] : listOf(node.enum);
    if (values.length) return values.map((value) => JSON.stringify(value)).join(' | ');
    const types = [...new Set([node.type].flat())].slice(0, 7).map((type) => namedType(textOf(type), node, described));
    if (types.length < 2) return types.join('');
    unsettled++;
    // A list of types repeats the description above each one.
    return node.description
      ? `\n${types.map((type) => `${comments(node.description)} | ${type}\n`).join('')}`
      : types.join(' | ');
  }

  function namedType(type: string, node: JsonObject, described: boolean): string {
    if (type === 'array') {
      const item = isObject(node.items) ? typeOf(node.items, false) : 'any';
      if (/^\w+$/.test(item)) return `${item}[]`;
      unsettled++;
      return item.includes('\n') ? `Array<\n${item}\n>` : `Array<${item}>`;
    }
    if (type === 'object' || !type) unsettled++;
    if (type === 'object') return (described ? '' : comments(node.title, node.description)) + objectType(node);
    return type === 'integer' ? 'number' : type || 'any';
  }

  const inputs = Object.keys(objectOf(root.properties)).length
    ? `_: ${comments(root.title, root.description)}${objectType(root)}`
    : '';
  return { text: `${comments(description)}type ${name} = (${inputs}) => any;\n\n`, unsettled, cut };
}

function comments(...texts: unknown[]): string {
  const text = texts
    .map((each) => textOf(each).trim())
    .filter(Boolean)
    .join('\n\n');
  return (
    text &&
    text
      .split('\n')
      .map((line) => `${`// ${line.trim()}`.trim()}\n`)
      .join('')
  );
}

const unbilled = new Set(['required', 'additionalProperties', '$schema', 'default', ...constraints]);

export function renderFormat({ name, description, schema }: ResponseFormat): Rendered {
  let unsettled = description ? 1 : 0;
  const trimmed = (node: unknown, keysAreNames: boolean): unknown => {
    if (Array.isArray(node)) return node.map((each) => trimmed(each, false));
    if (!isObject(node)) return node;
    const entries = Object.entries(node);
    if (!keysAreNames) unsettled += entries.filter(([key]) => key === 'default' || constraints.includes(key)).length;
    const kept = entries.filter(([key]) => keysAreNames || !unbilled.has(key));
    return Object.fromEntries(
      kept.map(([key, value]) => [key, trimmed(value, !keysAreNames && ['properties', '$defs'].includes(key))]),
    );
  };
  const json = withAsciiEscapes(JSON.stringify(trimmed(schema, false)));
  return { text: `# Response Formats\n\n## ${name}\n\n${comments(description)}${json}`, unsettled };
}
