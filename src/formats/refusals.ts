/** What the providers of several formats refuse alike. */
import { isObject, objectOf } from './json';
import type { Message } from './reading';

export function refusedToolName(name: string, longest: number): string | undefined {
  const isValid = /^[\w-]+$/.test(name) && name.length <= longest;
  return isValid ? undefined : `a name must be at most ${longest} letters, digits, _ and -`;
}

/** `assumedType` is what the provider takes a schema for that names no type. */
export function refusedToolSchema(schema: unknown, assumedType?: string): string | undefined {
  const { type = assumedType, anyOf, oneOf, allOf } = objectOf(schema);
  if (!isObject(schema) || type !== 'object') return 'its schema must have the type "object"';
  return (anyOf ?? oneOf ?? allOf) ? 'its schema must not start with anyOf, oneOf or allOf' : undefined;
}

export const hasBlocks = ({ blocks }: Message): boolean => blocks.length > 0;

/** Reasoning is valid only with something after it. */
export const endsOnReasoning = (message: Message | undefined): boolean => message?.blocks.at(-1)?.kind === 'reasoning';
