/** A role does not tell the layer: agents put instruction files and their own notes inside other texts. */
import type { LayerId } from '../shared/layers';
import { remembered } from '../tokens/remembered';

/** Where a section of a text starts. It lasts until `end`, or without one until the next section. */
export interface Marker {
  readonly within: 'system' | 'user' | 'result';
  /** Its first group, if it has one, is the section's label. */
  readonly start: RegExp;
  readonly end?: string;
  readonly layer: LayerId;
  readonly label?: string;
}

export interface Section {
  readonly range: [number, number];
  /** Absent for the text's own words. */
  readonly layer?: LayerId;
  readonly label?: string;
}

function split(text: string, within: Marker['within'], markers: readonly Marker[]): Section[] {
  const starts = markers
    .filter((marker) => marker.within === within)
    .flatMap((marker) => {
      // A marker that is never closed is only mentioned.
      const lastEnd = marker.end ? text.lastIndexOf(marker.end) : Infinity;
      const matches = lastEnd < 0 ? [] : [...text.matchAll(marker.start)].filter(({ index }) => index < lastEnd);
      return matches.map(({ 1: path, index }) => ({
        ...marker,
        index,
        label: path?.split(/[\\/]/).at(-1) ?? marker.label,
      }));
    })
    .sort((a, b) => a.index - b.index);
  const sections: Section[] = [];
  let at = 0;
  const own = (to: number) => {
    if (!text.slice(at, to).trim() && starts.length) return;
    sections.push({ range: [at, to] });
    at = to;
  };
  starts.forEach(({ index, end, layer, label }, place) => {
    const rest = text.slice(index, starts[place + 1]?.index);
    const closed = end ? rest.indexOf(end) : -1;
    own(index);
    sections.push({ range: [at, index + (closed < 0 ? rest.length : closed + (end?.length ?? 0))], layer, label });
    at = sections.at(-1)?.range[1] ?? at;
  });
  own(text.length);
  return sections;
}

export type Splitter = Record<Marker['within'], (text: string) => readonly Section[]>;

export const splitterFor = (markers: readonly Marker[]): Splitter => ({
  system: remembered((text) => split(text, 'system', markers)),
  user: remembered((text) => split(text, 'user', markers)),
  result: remembered((text) => split(text, 'result', markers)),
});

/** A marker for a section that an XML tag encloses. `name` may hold an attribute. */
export const tagMarker = (within: Marker['within'], name: string, layer: LayerId, label: string): Marker => ({
  within,
  start: new RegExp(`^<${name}>`, 'gm'),
  end: `</${name.replace(/ \w+=.*/, '')}>`,
  layer,
  label,
});
