import { layerTitles, type LayerId } from '../shared/layers';
import { partsOf, type InspectedPart, type Inspection } from './inspection';

export interface Change {
  readonly key: string;
  readonly layer: LayerId;
  readonly layerTitle: string;
  readonly label: string;
  /** `moved` is a part that changed layer only, as a message does when the next one is asked. */
  readonly kind: 'added' | 'removed' | 'changed' | 'moved';
  /** The changes' deltas add up to the difference between the totals. */
  readonly delta: number;
}

export function changesBetween(before: Inspection, after: Inspection): Change[] {
  const sentIn = (inspection: Inspection) => partsOf(inspection).filter((part) => !part.leftOut);
  const earlier = new Map(sentIn(before).map((part) => [part.key, part]));
  const changes: Change[] = [];
  const note = ({ key, layer, label }: InspectedPart, kind: Change['kind'], delta: number) =>
    changes.push({ key, layer, layerTitle: layerTitles[layer], label, kind, delta });
  for (const part of sentIn(after)) {
    const old = earlier.get(part.key);
    earlier.delete(part.key);
    if (!old) note(part, 'added', part.tokens);
    else if (old.text !== part.text || old.tokens !== part.tokens) note(part, 'changed', part.tokens - old.tokens);
    else if (old.layer !== part.layer) note(part, 'moved', 0);
  }
  for (const part of earlier.values()) note(part, 'removed', -part.tokens);
  return changes;
}
