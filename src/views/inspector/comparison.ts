import { changesBetween } from '../../inspection/changes';
import { partsOf, type Inspection } from '../../inspection/inspection';
import type { Round } from '../../rounds/transcript';
import { layerTitles } from '../../shared/layers';
import type { Subject } from './request-view';
import { sentRound, type History } from './sent-rounds';

export interface Side {
  readonly history: History;
  readonly round: Round;
}

const sentParts = (inspection: Inspection) =>
  partsOf(inspection)
    .filter(({ leftOut, layer }) => !leftOut && layer !== 'framing')
    .sort((a, b) => (a.position ?? 0) - (b.position ?? 0));

/** Two chats give different ids to the same text, so such parts are matched by their layer and text, and then by label. */
function withIdsOf(first: Inspection, second: Inspection): Inspection {
  const ids = new Set(partsOf(second).map(({ key }) => key));
  const unmatched = new Set(sentParts(first).filter(({ key }) => !ids.has(key)));
  const known = new Set(partsOf(first).map(({ key }) => key));
  const renamed = new Map<string, string>();
  for (const field of ['text', 'label'] as const) {
    const byKey = new Map([...unmatched].map((part) => [part.layer + part[field], part]));
    for (const part of sentParts(second)) {
      const twin = known.has(part.key) || renamed.has(part.key) ? undefined : byKey.get(part.layer + part[field]);
      if (twin && unmatched.delete(twin)) renamed.set(part.key, twin.key);
    }
  }
  const layers = second.layers.map((layer) => ({
    ...layer,
    parts: layer.parts.map((part) => ({ ...part, key: renamed.get(part.key) ?? part.key })),
  }));
  return { ...second, layers };
}

/** `texts` gives both sides of one part, or of the whole prompts, for a diff editor. */
export async function compare(
  a: Side,
  b: Side,
): Promise<{ subject: Subject; titles: string[]; texts: (part?: string) => string[] }> {
  const [first, second] = [
    await sentRound(a.history, a.round, undefined),
    await sentRound(b.history, b.round, undefined),
  ];
  const inspections = [first.shown.inspection, withIdsOf(first.shown.inspection, second.shown.inspection)] as const;
  const titleOf = ({ history, round }: Side) =>
    `Round ${round.round}${a.history.chat.file === b.history.chat.file ? '' : ` of “${history.chat.title}”`}`;
  const sides = [
    { title: titleOf(a), request: first.request },
    { title: titleOf(b), request: second.request },
  ];
  const view = {
    comparison: { sides, changes: changesBetween(...inspections) },
    rounds: [],
    notices: [],
    running: false,
    canUndo: false,
  };
  return {
    subject: { view: () => Promise.resolve({ view }), measure: () => Promise.resolve(false) },
    titles: sides.map(({ title }) => title),
    texts: (id) =>
      inspections.map((inspection) =>
        id === undefined
          ? sentParts(inspection)
              .map(({ layer, label, text }) => `━━ ${layerTitles[layer]}: ${label}\n${text}\n`)
              .join('\n')
          : (partsOf(inspection).find((part) => part.key === id)?.text ?? ''),
      ),
  };
}
