/** JSON as the providers' servers write it into a prompt, which is how Python's `json.dumps` does. */
import { isObject } from '../../formats/json';

/** With a space after each comma and colon. */
export function spacedJson(value: unknown, { sortKeys = false } = {}): string {
  const write = (each: unknown) => spacedJson(each, { sortKeys });
  if (Array.isArray(value)) return `[${value.map(write).join(', ')}]`;
  if (!isObject(value)) return JSON.stringify(value ?? null);
  const keys = sortKeys ? Object.keys(value).sort() : Object.keys(value);
  return `{${keys.map((key) => `${JSON.stringify(key)}: ${write(value[key])}`).join(', ')}}`;
}

export const withAsciiEscapes = (json: string): string =>
  json.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/**
 * The same for a text that is JSON already. It is not parsed and written again, as JavaScript would then reorder keys
 * that are numbers, and write 2.0 as 2.
 */
export const respacedJson = (json: string): string =>
  json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[,:]|\s+/g, (piece) => {
    if (piece.startsWith('"')) return JSON.stringify(JSON.parse(piece));
    return piece.trim() && `${piece} `;
  });
