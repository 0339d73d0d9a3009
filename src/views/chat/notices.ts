import { canAnswerByHand } from '../../chat/by-hand';
import type { Obstacle } from '../../chat/prepare';
import { unboundCount } from '../../chat/prompt/binding';
import type { DroppableText, Session } from '../../chat/session';
import type { SideRequest } from '../../chat/side/side-requests';
import { editorFormatId } from '../../formats/formats';
import { approvalOf } from '../../request/request';
import { roundsOf } from '../../rounds/transcript';
import { holdNotices, warningsOf } from '../hold-notices';
import type { Decision, Notice } from '../screens/common';
import { budgetNotices } from './review-view';
import { brokenFileNotices, indexNotices } from './sources-view';
import { toolNotices } from './tools-view';

const fixes: Partial<Record<Obstacle['kind'], Notice['fix']>> = {
  noModel: { label: 'Set up a model', action: 'setUpModel' },
  settings: { label: 'Open settings', action: 'openSettings' },
  config: { label: 'Open it', action: 'openConfig' },
  untrusted: { label: 'Manage trust', action: 'manageTrust' },
};

export const unboundWarning = (blocks: number): string =>
  `Claude’s earlier thinking is signed together with all that came before it. With that changed, the provider drops ${blocks === 1 ? 'one block' : `${blocks} blocks`} of it, and the model goes on without.`;

/** What the user should know before deciding on the next request. */
export function liveNotices(session: Session): Notice[] {
  const { live, side, next, environment } = session;
  const { phase } = session.runner;
  if (side.hold) return warningsOf([side.hold.offered.notice]);
  if (!live || (phase.kind !== 'idle' && phase.kind !== 'held')) return [];
  const held = phase.kind === 'held';
  const notices: Notice[] = live.obstacles
    .filter(({ kind }) => kind !== 'finding' && kind !== 'secret' && (held || kind !== 'empty'))
    .map(({ kind, message }) => ({
      severity: kind === 'noModel' ? (held ? 'warning' : 'hint') : 'error',
      message,
      fix: fixes[kind],
    }));
  notices.push(
    ...budgetNotices(session, live),
    ...toolNotices(live),
    ...brokenFileNotices(live.prompt),
    ...indexNotices(environment.retriever),
    ...holdNotices(next.hold),
  );
  if (live.request.format === editorFormatId) {
    const message = `This is what is handed to VS Code. The extension that offers ${live.settings.model} may add to it or change it, unseen.`;
    notices.push({ severity: 'hint', message });
  }
  const unbound = unboundCount(live.prompt);
  if (unbound) notices.push({ severity: 'warning', message: unboundWarning(unbound) });
  // The user's own text stands in for an edited part, whatever its file says.
  const edited = new Set(live.prompt.flatMap((part) => (part.edited ? [part.key] : [])));
  const [first, ...others] = new Set(
    live.staleness.parts.flatMap(({ key, label, source, group }) =>
      edited.has(key) ? [] : [group && source ? source.path : label],
    ),
  );
  if (first) {
    const subject = others.length ? `${first} and ${others.length} more have` : `${first} has`;
    const message = `${subject} changed since this chat read it.`;
    notices.push({ severity: 'warning', message, fix: { label: 'Read again', action: 'refreshStale' } });
  }
  return notices;
}

export const sideWords: Record<SideRequest['purpose'], NonNullable<Decision['side']> & { working: string }> = {
  count: { title: 'A count by the provider', cancel: 'Cancel', working: 'Counting…' },
  embedding: {
    title: 'A search by meaning',
    cancel: 'Search by words',
    working: 'Searching by meaning…',
  },
  export: { title: 'An export', cancel: 'Cancel', working: 'Exporting…' },
  indexing: { title: 'Indexing for search by meaning', cancel: 'Cancel', working: 'Indexing…' },
  notes: { title: 'A request for notes', cancel: 'Cancel', working: 'Asking for notes…' },
  summary: { title: 'A request for a summary', cancel: 'Cancel', working: 'Summarising…' },
};

export function decisionOf({ live, chat, side, next, runner, composer }: Session): Decision | undefined {
  const { phase } = runner;
  const round = roundsOf(chat.transcript).length + 1;
  if (side.hold) {
    const { approval, offered } = side.hold;
    return { approval, round, held: true, canSend: true, canAnswerByHand: false, side: sideWords[offered.purpose] };
  }
  if (!live || (phase.kind !== 'idle' && phase.kind !== 'held')) return undefined;
  return {
    approval: next.hold?.approval ?? approvalOf(live.request),
    round,
    held: phase.kind === 'held',
    canSend: !live.obstacles.length,
    canAnswerByHand: phase.kind === 'held' && canAnswerByHand(live),
    handReply: composer.handReply,
    empty: live.obstacles.some(({ kind }) => kind === 'empty'),
  };
}

const droppedNames: Record<DroppableText, string> = {
  message: 'Your message',
  edit: 'An edit',
  handReply: 'The reply that you were writing',
  summary: 'The summary under review',
  toolResult: 'A tool’s result',
};

/** What has gone wrong or been lost, apart from the next request. */
export function faultNotices({ fault, dropped }: Session): Notice[] {
  const losses = dropped.map(
    (kind) =>
      `${droppedNames[kind]} had a secret that you had not allowed, so it was never stored, and was dropped when the window closed.`,
  );
  return [...(fault ? [{ severity: 'error', message: fault } as const] : []), ...warningsOf(losses)];
}
