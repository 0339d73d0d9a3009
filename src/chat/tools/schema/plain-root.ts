/** Providers take only a schema that starts as one object with properties. The tool still enforces what is lost here. */
import { isObject, listOf, objectOf, type JsonObject } from '../../../formats/json';
import { mapSchemas, referenceTo, stepsOf } from './subschemas';

const choiceKeywords = ['anyOf', 'oneOf', 'allOf'];
const mergedKeywords = [...choiceKeywords, '$ref'];
const droppedKeywords = ['enum', 'const', 'not'];

export function withPlainRoot(given: JsonObject, note: (change: string) => void): JsonObject {
  let schema = given;
  const merged = mergedKeywords.filter((keyword) => keyword in schema);
  if (merged.length) {
    note(`top-level ${merged.join(' and ')} merged into one object`);
    const { properties, required } = inputsOf(schema, schema, new Set());
    schema = withBranchesAsDefinitions({ ...schema, properties, ...(required.length > 0 && { required }) });
  }
  const dropped = droppedKeywords.filter((keyword) => keyword in schema);
  if (dropped.length) note(`top-level ${dropped.join(' and ')} removed`);
  schema = Object.fromEntries(Object.entries(schema).filter(([key]) => ![...merged, ...dropped].includes(key)));
  if (schema.type !== 'object') {
    note('type set to "object"');
    schema = { ...schema, type: 'object' };
  }
  if (!isObject(schema.properties)) {
    note('empty properties added');
    schema = { ...schema, properties: {} };
  }
  return schema;
}

interface Inputs {
  readonly properties: JsonObject;
  readonly required: readonly unknown[];
}

/** The inputs of all branches, side by side. One is required only if no choice of branches does without it. */
function inputsOf(schema: JsonObject, root: JsonObject, followed: Set<unknown>): Inputs {
  const target = followed.has(schema.$ref) ? undefined : targetOf(schema.$ref, root);
  followed.add(schema.$ref);
  const inputsOfEach = (branches: readonly unknown[]) =>
    branches.filter(isObject).map((branch) => inputsOf(branch, root, followed));
  const together = inputsOfEach([target, ...listOf(schema.allOf)]);
  const choices = [inputsOfEach(listOf(schema.anyOf)), inputsOfEach(listOf(schema.oneOf))];
  const inEvery = (branches: readonly Inputs[]) =>
    branches[0]?.required.filter((name) => branches.every(({ required }) => required.includes(name))) ?? [];
  const required = [listOf(schema.required), ...together.map((each) => each.required), ...choices.map(inEvery)];
  return {
    properties: { ...sideBySide([...together, ...choices.flat()]), ...objectOf(schema.properties) },
    required: [...new Set(required.flat())],
  };
}

function targetOf(reference: unknown, root: JsonObject): unknown {
  return stepsOf(reference)?.reduce<unknown>(
    (value, step) => (Array.isArray(value) ? listOf(value)[Number(step)] : objectOf(value)[step]),
    root,
  );
}

/** An input that the branches define in different ways, such as the one that tells them apart, takes any of those. */
function sideBySide(branches: readonly Inputs[]): JsonObject {
  const forms = new Map<string, Map<string, unknown>>();
  for (const [name, schema] of branches.flatMap(({ properties }) => Object.entries(properties)))
    forms.set(name, (forms.get(name) ?? new Map<string, unknown>()).set(JSON.stringify(schema), schema));
  return Object.fromEntries(
    Array.from(forms, ([name, byText]) => {
      const anyOf = [...byText.values()];
      return [name, anyOf.length > 1 ? { anyOf } : anyOf[0]];
    }),
  );
}

/** The root's branches are about to go, so one that a `$ref` leads into is kept among the definitions. */
function withBranchesAsDefinitions(root: JsonObject): JsonObject {
  const kept = new Map<string, string>();
  const repointed = mapSchemas(root, (schema) => {
    const [keyword = '', index = '', ...rest] = stepsOf(schema.$ref) ?? [];
    if (!choiceKeywords.includes(keyword)) return schema;
    const name = `${keyword}.${index}`;
    kept.set(name, referenceTo([keyword, index]));
    return { ...schema, $ref: referenceTo(['$defs', name, ...rest]) };
  });
  if (!kept.size) return root;
  const branches = Array.from(kept, ([name, reference]) => [name, targetOf(reference, repointed) ?? {}] as const);
  return { ...repointed, $defs: { ...objectOf(repointed.$defs), ...Object.fromEntries(branches) } };
}
