import type { Live } from '../../chat/next-request';
import type { Outlook } from '../../chat/outlook';
import { changesBetween } from '../../inspection/changes';
import { editableText } from '../../request/edit';
import { withNote } from '../../request/part';
import type { Inspected } from '../../rounds/round-inspections';
import { findingRows } from '../finding-rows';
import type { InspectorView, LayerRow, Money, RequestView } from '../screens/inspector';

/** The request that the inspector has on the screen. Texts are read from this, and never from a later one. */
export type Shown = Inspected & Outlook & Partial<Omit<Live, 'request'>>;

/** What an inspector shows: a chat, or a file of requests. */
export interface Subject {
  view(chosen: string | undefined): Promise<{ view: InspectorView; shown?: Shown }>;
  /** Works out some of the sizes that the strip still lacks. False when it has them all. */
  measure(): Promise<boolean>;
}

/** `composerPart` is the message that is being typed, which is edited where it is typed. */
export function requestView(
  shown: Shown,
  money: Money,
  earlier: (Inspected & { name: string }) | undefined,
  composerPart?: string,
): RequestView {
  const { request, inspection, prompt = [], spared, staleness, forecast } = shown;
  const { findings: _findings, dismissed: _dismissed, toolText: _toolText, ...summary } = inspection;
  const changes = earlier ? changesBetween(earlier.inspection, inspection) : [];
  const changeOf = new Map(changes.map((change) => [change.key, change]));
  const stale = new Set(staleness?.parts.map(({ key }) => key));
  const switchable = new Set(prompt.map(({ key }) => key));
  const editable = new Set(prompt.flatMap(({ key, content }) => (editableText(content) === undefined ? [] : [key])));
  // What stands before the conversation is never compacted, and a note is pinned in its file.
  const pinnable = new Set(
    prompt.flatMap(({ key, from, layer, leftOut, compacted }) =>
      from && layer !== 'memory' && (!leftOut || compacted) ? [key] : [],
    ),
  );
  const layers = inspection.layers.map(({ parts, ...layer }): LayerRow => {
    const was = earlier?.inspection.layers.find((each) => each.layer === layer.layer)?.tokens ?? 0;
    return {
      ...layer,
      cached: money.cache?.tokens ? (forecast?.layers[layer.layer] ?? 0) : 0,
      delta: earlier ? layer.tokens - was : 0,
      parts: parts.map(({ text: _text, image, ...part }) => ({
        editable: editable.has(part.key) && !part.leftOut && !part.placeholder && part.key !== composerPart,
        pinnable: pinnable.has(part.key),
        fixed: shown.prompt && !switchable.has(part.key),
        isImage: image !== undefined,
        spared: spared?.get(part.key),
        change: changeOf.get(part.key),
        ...(stale.has(part.key) ? withNote(part, 'stale') : part),
      })),
    };
  });
  const { url, headers, digest, body } = request;
  return {
    ...summary,
    ...money,
    layers,
    findings: findingRows(inspection, shown.prompt !== undefined),
    url,
    headers,
    digest,
    bytes: Buffer.byteLength(body),
    live: shown.prompt !== undefined,
    ownModel: shown.settings && true,
    changes: earlier && { since: earlier.name, parts: changes, settings: changedSettings(earlier, shown) },
  };
}

function changedSettings(before: Inspected, after: Inspected): string[] {
  const settingsOf = ({ request, inspection }: Inspected) => [inspection.model, request.url];
  const was = settingsOf(before);
  return settingsOf(after).flatMap((now, index) => (now === was[index] ? [] : [`${was[index]} → ${now}`]));
}
