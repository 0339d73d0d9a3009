import { carriedKeys, type Keyed } from '../request/keys';
import type { LayerId } from '../shared/layers';
import { groupBy, longestRising } from '../shared/lists';
import { partsInOrder, type InspectedPart, type Inspection } from './inspection';

export interface Change {
  readonly key: string;
  readonly layer: LayerId;
  readonly label: string;
  /** A part is `recounted` when only its tokens differ, as with framing, or with a text beside one that changed. */
  readonly kind: 'added' | 'removed' | 'edited' | 'moved' | 'recounted';
  /** For a part that was added or moved, its place in the order in which the provider reads. An edited part may move too. */
  readonly to?: number;
  /** The changes' deltas add up to the difference between the totals. */
  readonly delta: number;
}

/** The fewest changes that make one request of the other: first what was removed, then the rest in the new order. */
export function changesBetween(before: Inspection, after: Inspection): Change[] {
  const earlier = new Map(partsInOrder(before).map((part) => [part.key, part]));
  const parts = partsInOrder(after);
  const oldIndexes = new Map(before.order.map((key, index) => [key, index]));
  const kept = parts.filter(({ key }) => earlier.has(key));
  const inPlace = new Set(longestRising(kept, ({ key }) => oldIndexes.get(key) ?? 0));
  const keys = new Set(kept.map(({ key }) => key));
  const removed = [...earlier.values()].filter(({ key }) => !keys.has(key));

  const others = parts.flatMap((part, index): Change[] => {
    const old = earlier.get(part.key);
    if (!old) return [{ ...changeOf(part, 'added', part.tokens), to: index }];
    const to = inPlace.has(part) ? undefined : index;
    const delta = part.tokens - old.tokens;
    if (old.text !== part.text || old.image !== part.image) return [{ ...changeOf(part, 'edited', delta), to }];
    if (to !== undefined) return [{ ...changeOf(part, 'moved', delta), to }];
    return delta ? [changeOf(part, 'recounted', delta)] : [];
  });
  return [
    ...removed.map((part) => changeOf(part, 'removed', -part.tokens)),
    ...others,
    ...framingChanges(before, after),
  ];
}

const changeOf = ({ key, layer, label }: InspectedPart, kind: Change['kind'], delta: number): Change => ({
  key,
  layer,
  label,
  kind,
  delta,
});

function framingChanges(before: Inspection, after: Inspection): Change[] {
  const rowsOf = ({ layers }: Inspection) => layers.find(({ layer }) => layer === 'framing')?.parts ?? [];
  const signed = [
    ...rowsOf(after).map((part) => changeOf(part, 'recounted', part.tokens)),
    ...rowsOf(before).map((part) => changeOf(part, 'recounted', -part.tokens)),
  ];
  return Array.from(groupBy(signed, ({ key }) => key).values(), ([first, second]) => ({
    ...first,
    delta: first.delta + (second?.delta ?? 0),
  })).filter(({ delta }) => delta !== 0);
}

/** Two chats may give different keys to the same text. This gives `second` the keys that its parts have in `first`. */
export function withKeysOf(first: Inspection, second: Inspection): Inspection {
  const before = partsInOrder(first);
  const after = partsInOrder(second);
  const earlierKeys = new Set(before.map(({ key }) => key));
  const sharedKeys = new Set(after.map(({ key }) => key).filter((key) => earlierKeys.has(key)));
  const keyed = ({ key, role = '', text, tool }: InspectedPart): Keyed => ({
    key,
    text,
    kind: role,
    name: tool || sharedKeys.has(key) ? key : undefined,
  });
  const keys = carriedKeys(before.map(keyed), after.map(keyed));
  const newKeys = new Map(after.map((part, index) => [part, keys[index]]));
  const layers = second.layers.map((layer) => ({
    ...layer,
    parts: layer.parts.map((part) => ({ ...part, key: newKeys.get(part) ?? part.key })),
  }));
  return { ...second, layers, order: keys };
}
