/**
 * The difference between two versions of some plain data, so that only what changed need travel to a worker or a
 * webview. Neither version is ever changed, and the patched value shares all that is the same with the old one.
 */

export type Delta =
  | { readonly kind: 'replace'; readonly value?: unknown }
  | { readonly kind: 'object'; readonly fields: readonly (readonly [name: string, delta: Delta])[] }
  | {
      readonly kind: 'list';
      /** By their old indexes. They are patched before the splice. */
      readonly items: readonly (readonly [index: number, delta: Delta])[];
      readonly splice?: { readonly start: number; readonly removed: number; readonly added: readonly unknown[] };
    };

type Fields = Readonly<Record<string, unknown>>;

const isList = (value: unknown): value is readonly unknown[] => Array.isArray(value);
const isPlain = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** Gives nothing when the two are equal. A field that is `undefined` counts as absent. */
export function deltaBetween(before: unknown, after: unknown): Delta | undefined {
  if (before === after) return undefined;
  if (isList(before) && isList(after)) return listDelta(before, after);
  if (isPlain(before) && isPlain(after)) return objectDelta(before, after);
  return { kind: 'replace', value: after };
}

function objectDelta(before: Fields, after: Fields): Delta | undefined {
  const fields: [string, Delta][] = [];
  for (const name in after) {
    // A schema from anyone may name a field `constructor` or `__proto__`, which every object seems to have.
    if (name in Object.prototype) return { kind: 'replace', value: after };
    const delta = deltaBetween(before[name], after[name]);
    if (delta) fields.push([name, delta]);
  }
  for (const name in before) {
    if (name in Object.prototype) return { kind: 'replace', value: after };
    if (before[name] !== undefined && !(name in after)) fields.push([name, { kind: 'replace' }]);
  }
  return fields.length ? { kind: 'object', fields } : undefined;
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

  const items: [number, Delta][] = [];
  const compare = (oldIndex: number, newIndex: number) => {
    const delta = deltaBetween(before[oldIndex], after[newIndex]);
    if (delta) items.push([oldIndex, delta]);
  };
  for (let index = 0; index < start; index++) compare(index, index);
  for (let index = before.length - tail; index < before.length; index++) compare(index, index + growth);
  if (growth === 0) return items.length ? { kind: 'list', items } : undefined;
  const added = after.slice(start, after.length - tail);
  return { kind: 'list', items, splice: { start, removed: before.length - tail - start, added } };
}

export function patched(before: unknown, delta: Delta | undefined): unknown {
  switch (delta?.kind) {
    case undefined:
      return before;
    case 'replace':
      return delta.value;
    case 'object': {
      const after = { ...(before as Fields) };
      for (const [name, change] of delta.fields) {
        const value = patched(after[name], change);
        if (value === undefined) delete after[name];
        else after[name] = value;
      }
      return after;
    }
    case 'list': {
      const after = [...(before as readonly unknown[])];
      for (const [index, change] of delta.items) after[index] = patched(after[index], change);
      if (!delta.splice) return after;
      const { start, removed, added } = delta.splice;
      return [...after.slice(0, start), ...added, ...after.slice(start + removed)];
    }
  }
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
