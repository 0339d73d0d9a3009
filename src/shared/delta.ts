/**
 * The difference between two versions of some plain data, so that only what changed need travel to a worker or a
 * webview. Neither version is ever changed, and the patched value shares all that is the same with the old one.
 */

/** A text, a number or a flag stands for itself. A delta that has no field at all makes its value absent. */
export type Delta =
  | string
  | number
  | boolean
  | { readonly value?: unknown; readonly fields?: undefined; readonly items?: undefined }
  | { readonly fields: Readonly<Record<string, Delta>>; readonly items?: undefined }
  | {
      readonly fields?: undefined;
      /** By their old indexes. They are patched before the splice. */
      readonly items: Readonly<Record<number, Delta>>;
      readonly splice?: { readonly start: number; readonly removed: number; readonly added: readonly unknown[] };
    };

type Fields = Readonly<Record<string, unknown>>;

const isList = (value: unknown): value is readonly unknown[] => Array.isArray(value);
const isPlain = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** Gives nothing when the two are equal. A field that is `undefined` counts as absent, and the order of fields is not kept. */
export function deltaBetween(before: unknown, after: unknown): Delta | undefined {
  if (before === after) return undefined;
  if (typeof after === 'string' || typeof after === 'boolean') return after;
  if (typeof after === 'number' && Number.isFinite(after)) return after;
  if (isList(before) && isList(after)) return listDelta(before, after);
  if (isPlain(before) && isPlain(after)) return objectDelta(before, after);
  return { value: after };
}

/** Data from anyone may name a field `constructor` or `__proto__`, which every object seems to have. */
const isInherited = (name: string) => name in Object.prototype;

function objectDelta(before: Fields, after: Fields): Delta | undefined {
  let fields: Record<string, Delta> | undefined;
  let unmatched = Object.keys(before).length;
  for (const name in after) {
    const old = before[name];
    if (old !== undefined || name in before) unmatched--;
    if (old === after[name]) continue;
    if (isInherited(name)) return { value: after };
    const delta = deltaBetween(old, after[name]);
    if (delta === undefined) continue;
    fields ??= {};
    fields[name] = delta;
  }
  for (const name of unmatched ? Object.keys(before) : []) {
    if (isInherited(name)) return { value: after };
    if (before[name] === undefined || name in after) continue;
    fields ??= {};
    fields[name] = {};
  }
  return fields && { fields };
}

/** Items with the same `key` are one item in two versions, so an insertion before them does not misalign them. */
function isSameItem(before: unknown, after: unknown): boolean {
  if (isPlain(before) && isPlain(after) && 'key' in before) return before.key === after.key;
  return deltaBetween(before, after) === undefined;
}

function listDelta(before: readonly unknown[], after: readonly unknown[]): Delta | undefined {
  const shared = Math.min(before.length, after.length);
  const growth = after.length - before.length;
  // The list grows or shrinks in one place, just before the items that both versions end with.
  let tail = 0;
  while (growth !== 0 && tail < shared && isSameItem(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const start = shared - tail;

  let items: Record<number, Delta> | undefined;
  for (let index = 0; index < shared; index++) {
    const oldIndex = index < start ? index : index + before.length - shared;
    const delta = deltaBetween(before[oldIndex], after[index < start ? index : oldIndex + growth]);
    if (delta === undefined) continue;
    items ??= {};
    items[oldIndex] = delta;
  }
  if (growth === 0) return items && { items };
  const added = after.slice(start, after.length - tail);
  return { items: items ?? {}, splice: { start, removed: before.length - tail - start, added } };
}

export function patched(before: unknown, delta: Delta | undefined): unknown {
  if (typeof delta !== 'object') return delta ?? before;
  if (delta.fields) {
    const after = { ...(before as Fields) };
    for (const [name, change] of Object.entries(delta.fields)) {
      after[name] = patched(after[name], change);
      if (after[name] === undefined) delete after[name];
    }
    return after;
  }
  if (!delta.items) return delta.value;
  const after = [...(before as readonly unknown[])];
  for (const [index, change] of Object.entries(delta.items))
    after[Number(index)] = patched(after[Number(index)], change);
  if (!delta.splice) return after;
  const { start, removed, added } = delta.splice;
  return [...after.slice(0, start), ...added, ...after.slice(start + removed)];
}

/** One end of a channel that carries versions of one value. Every delta must reach the other end, in order. */
export class DeltaChannel {
  private sent: unknown;
  private received: unknown;

  pack(value: unknown): Delta | undefined {
    const delta = deltaBetween(this.sent, value);
    this.sent = value;
    return delta;
  }

  unpack(delta: Delta | undefined): unknown {
    this.received = patched(this.received, delta);
    return this.received;
  }
}
