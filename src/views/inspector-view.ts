import type { Live } from '../agent/live-request';
import { sizeOf, type Inspected, type RoundInspections } from '../agent/round-inspections';
import type { Session } from '../agent/session';
import { roundsOf, type Round } from '../history/transcript';
import { changesBetween } from '../inspection/changes';
import { figure } from '../inspection/inspection';
import { editableText } from '../prompt/choices';
import { messagePartId } from '../prompt/conversation';
import { withNote } from '../prompt/part';
import type { InspectorView, LayerRow, Notice, RequestView, RoundCard } from '../protocol';
import { reasonOf } from '../workspace/errors';
import { chatNotices, decisionOf, liveNotices } from './notices';
import { roundOutputs } from './outputs';

/** The request that the inspector has on the screen. Texts are read from this, and never from a later one. */
export type Shown = Inspected & Partial<Live>;

/** With no round chosen, it follows the chat: the next request, or the one that is being answered. */
export async function inspectorView(
  session: Session,
  inspections: RoundInspections,
  chosen: string | undefined,
): Promise<{ view: InspectorView; shown?: Shown }> {
  const { live, phase } = session;
  const rounds = roundsOf(session.chat.transcript);
  const busy = phase.kind === 'replying' || phase.kind === 'tools';
  const round = rounds.find(({ id }) => id === chosen) ?? (busy ? rounds.at(-1) : undefined);
  const before = round ? rounds[round.round - 2] : rounds.at(-1);
  const decision = round ? undefined : decisionOf(session);
  const notices: Notice[] = [...chatNotices(session), ...(round ? [] : liveNotices(session))];
  const replying = (each: Round) => phase.kind === 'replying' && each === rounds.at(-1);

  const shown: Shown | undefined = round
    ? await inspections
        .of(round)
        .catch((error: unknown) => void notices.push({ severity: 'error', message: reasonOf(error) }))
    : live;
  const earlier = before && (await inspections.of(before).catch(() => undefined));
  if (round && shown) notices.push(...shown.inspection.findings);

  const cards = rounds.map((each): RoundCard => {
    return {
      id: each.id,
      title: `Round ${each.round}`,
      detail: roundDetail(each, replying(each)),
      size: inspections.sizeOf(each),
    };
  });
  const next =
    phase.kind === 'idle'
      ? { title: 'Draft', detail: 'not sent' }
      : { title: `Round ${rounds.length + 1}`, detail: 'held, not sent' };
  const view: InspectorView = {
    rounds: busy ? cards : [...cards, { ...next, size: live && sizeOf(live.inspection) }],
    selected: round?.id,
    billed: rounds.reduce((sum, { reply }) => sum + (reply?.usage?.input ?? 0), 0),
    request: shown && {
      ...requestView(shown, earlier && { ...earlier, round: before.round }, messagePartId(session.draft.id)),
      ...(round && replyView(round, replying(round))),
    },
    notices,
    decision,
    running: phase.kind !== 'idle',
    canUndo: !round && session.chat.transcript.choices.size > 0,
  };
  return { view, shown };
}

function roundDetail({ reply }: Round, replying: boolean): string {
  if (!reply) return replying ? 'replying…' : 'interrupted';
  const calls = new Set(reply.outputs.flatMap((output) => (output.kind === 'call' ? [output.name] : [])));
  const words = {
    end: 'answered',
    toolCalls: [...calls].join(', '),
    length: 'output limit',
    filtered: 'filtered',
    stopped: 'stopped',
    failed: 'failed',
  };
  return (reply.usage ? `billed ${figure(reply.usage.input)} · ` : '') + words[reply.stop];
}

function requestView(
  shown: Shown,
  earlier: (Inspected & { round: number }) | undefined,
  composerPart: string,
): RequestView {
  const { request, inspection, prompt = [], spared, staleness } = shown;
  const { findings: _findings, ...summary } = inspection;
  const changes = earlier ? changesBetween(earlier.inspection, inspection) : [];
  const changeOf = new Map(changes.map((change) => [change.id, change]));
  const stale = new Set(staleness?.parts.map(({ id }) => id));
  const editable = new Set(prompt.flatMap(({ id, content }) => (editableText(content) === undefined ? [] : [id])));
  const layers = inspection.layers.map(({ parts, ...layer }): LayerRow => {
    const was = earlier?.inspection.layers.find((each) => each.layer === layer.layer)?.tokens ?? 0;
    return {
      ...layer,
      delta: earlier ? layer.tokens - was : 0,
      parts: parts.map(({ text: _text, ...part }) => ({
        ...(stale.has(part.id) ? withNote(part, 'stale') : part),
        editable: editable.has(part.id) && !part.leftOut && part.id !== composerPart,
        spared: spared?.get(part.id),
        change: changeOf.get(part.id),
      })),
    };
  });
  const { url, headers, digest, body } = request;
  return {
    ...summary,
    layers,
    url,
    headers,
    digest,
    bytes: Buffer.byteLength(body),
    live: shown.prompt !== undefined,
    changes: earlier && { since: earlier.round, parts: changes, settings: changedSettings(earlier, shown) },
  };
}

function changedSettings(before: Inspected, after: Inspected): string[] {
  const settingsOf = ({ request, inspection }: Inspected) => [inspection.model, request.url];
  const was = settingsOf(before);
  return settingsOf(after).flatMap((now, index) => (now === was[index] ? [] : [`${was[index]} → ${now}`]));
}

function replyView(round: Round, replying: boolean): Pick<RequestView, 'reply' | 'noReply'> {
  if (round.reply) return { reply: { ...round.reply, outputs: roundOutputs(round, false, () => undefined) } };
  return {
    noReply: replying
      ? 'The reply is on its way. The chat shows it as it comes.'
      : 'This round was interrupted before its reply was saved.',
  };
}
