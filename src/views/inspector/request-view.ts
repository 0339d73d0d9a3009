import { changesBetween, type Change } from '../../inspection/changes';
import type { Inspected, InspectedPart, Inspection } from '../../inspection/inspection';
import { editableText } from '../../request/edit';
import { infoOf, withNote, type Prompt } from '../../request/part';
import { bodyBytes } from '../../request/segments';
import { findingRows, type Reach } from '../finding-rows';
import type { LayerRow, PartRow, RequestView } from '../screens/inspector';
import type { Shown } from './subject';

/** `typedPart` is the message that is being typed, which is edited where it is typed. */
export function requestView(shown: Shown, typedPart?: string): RequestView {
  const { request, inspection, money, earlier, prompt, live } = shown;
  const {
    findings: _findings,
    dismissed: _dismissed,
    toolText: _toolText,
    order: _order,
    forecast,
    ...summary
  } = inspection;
  const { changes, rowsByLayer } = rowsOf(shown, typedPart);
  const layers = inspection.layers.map(({ layer, title, tokens }, index): LayerRow => {
    const was = earlier?.inspection.layers.find((each) => each.layer === layer)?.tokens ?? 0;
    return {
      layer,
      title,
      tokens,
      cached: money.cache?.tokens ? (forecast?.layers[layer] ?? 0) : 0,
      delta: earlier ? tokens - was : 0,
      parts: rowsByLayer[index] ?? [],
    };
  });
  const { url, headers, digest } = request;
  return {
    ...summary,
    ...money,
    layers,
    findings: findingRows(inspection, reachOf(shown)),
    url,
    headers,
    digest,
    bytes: bodyBytes(request),
    live: prompt !== undefined,
    ownModel: live && true,
    changes: earlier && { since: earlier.name, parts: changes, settings: changedSettings(earlier, shown) },
  };
}

export const reachOf = ({ prompt, live }: Shown): Reach => (live ? 'assembly' : prompt ? 'choices' : 'nothing');

interface Rows {
  readonly changes: readonly Change[];
  readonly rowsByLayer: readonly (readonly PartRow[])[];
}

/** A view is drawn again whenever anything around the request changes, and its rows are most of the work. */
const lastRows = new WeakMap<Inspection, { earlier?: Inspection; prompt?: Prompt; typedPart?: string; rows: Rows }>();

function rowsOf(shown: Shown, typedPart: string | undefined): Rows {
  const { inspection, prompt } = shown;
  const earlier = shown.earlier?.inspection;
  const last = lastRows.get(inspection);
  if (last && last.earlier === earlier && last.prompt === prompt && last.typedPart === typedPart) return last.rows;
  const changes = earlier ? changesBetween(earlier, inspection) : [];
  const rowOf = rowMaker(shown, changes, typedPart);
  const rows = { changes, rowsByLayer: inspection.layers.map(({ parts }) => parts.map(rowOf)) };
  lastRows.set(inspection, { earlier, prompt, typedPart, rows });
  return rows;
}

function rowMaker({ prompt, live }: Shown, changes: readonly Change[], typedPart: string | undefined) {
  const changeOf = new Map(changes.map((change) => [change.key, change]));
  const changeable = new Map(prompt?.map((part) => [part.key, part]));
  const stale = new Set(live?.staleness.parts.map(({ key }) => key));
  return (part: InspectedPart): PartRow => {
    const { key, leftOut, placeholder, tokens, role, path, tool, cacheMinutes, uncounted } = part;
    const own = changeable.get(key);
    const hasText = own !== undefined && editableText(own.content) !== undefined;
    return Object.assign(infoOf(stale.has(key) ? withNote(part, 'stale') : part), {
      tokens,
      role,
      path,
      tool,
      cacheMinutes,
      uncounted,
      editable: hasText && !leftOut && !placeholder && key !== typedPart,
      // What stands before the conversation is never compacted, and a note is pinned in its file.
      pinnable: own?.from !== undefined && own.layer !== 'memory' && (!own.leftOut || own.compacted !== undefined),
      fixed: prompt && !own,
      isImage: part.image !== undefined,
      spared: live?.spared.get(key),
      change: changeOf.get(key),
    });
  };
}

function changedSettings(before: Inspected, after: Inspected): string[] {
  const settingsOf = ({ request, inspection }: Inspected) => [inspection.model, request.url];
  const was = settingsOf(before);
  return settingsOf(after).flatMap((now, index) => (now === was[index] ? [] : [`${was[index]} → ${now}`]));
}
