import { canAnswerByHand } from '../../chat/by-hand';
import type { Obstacle } from '../../chat/prepare';
import { unboundCount } from '../../chat/prompt/binding';
import type { Session } from '../../chat/session';
import type { SideRequest } from '../../chat/side/side-requests';
import { cutWarning, looksCut } from '../../inspection/fit';
import { approvalOf } from '../../request/request';
import type { Chat } from '../../rounds/chat';
import type { Size } from '../../rounds/round-inspections';
import { roundsOf, type Round } from '../../rounds/transcript';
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
  const { live, phase, side, environment } = session;
  if (side.held) return [{ severity: 'warning', message: side.held.notice }];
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
  );
  if (held && phase.hold.reason) notices.push({ severity: 'warning', message: phase.hold.reason });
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
    const message = `Stale: ${subject} changed since this chat read it.`;
    notices.push({ severity: 'warning', message, fix: { label: 'Rebuild', action: 'refreshStale' } });
  }
  return notices;
}

export function damageNotices({ damagedLines }: Chat): Notice[] {
  const message = `This chat’s log is damaged at line ${damagedLines.slice(0, 5).join(', ')}. The rest is shown.`;
  return damagedLines.length ? [{ severity: 'error', message }] : [];
}

export const chatNotices = ({ fault, chat }: Session): Notice[] => [
  ...(fault ? [{ severity: 'error', message: fault } as const] : []),
  ...damageNotices(chat),
];

export const sideWords: Record<SideRequest['purpose'], NonNullable<Decision['side']> & { working: string }> = {
  count: { title: 'A count', send: 'Upload and count', cancel: 'Cancel', working: 'Counting…' },
  embedding: {
    title: 'A search by meaning',
    send: 'Send',
    cancel: 'Search by words',
    working: 'Searching by meaning…',
  },
  indexing: { title: 'An indexing run', send: 'Send these files', cancel: 'Cancel', working: 'Indexing…' },
  notes: { title: 'A request for notes', send: 'Send', cancel: 'Cancel', working: 'Asking for notes…' },
  summary: { title: 'A request for a summary', send: 'Send', cancel: 'Cancel', working: 'Summarising…' },
};

export function decisionOf({ live, phase, chat, side, environment }: Session): Decision | undefined {
  const round = roundsOf(chat.transcript).length + 1;
  if (side.held) {
    const { approval, purpose } = side.held;
    return { approval, round, held: true, canSend: true, canAnswerByHand: false, side: sideWords[purpose] };
  }
  if (!live || (phase.kind !== 'idle' && phase.kind !== 'held')) return undefined;
  return {
    approval: approvalOf(live.request),
    round,
    held: phase.kind === 'held',
    canSend: !live.obstacles.length,
    untilFinding: environment.preferences().hold === 'finding',
    canAnswerByHand: phase.kind === 'held' && canAnswerByHand(live),
    empty: live.obstacles.some(({ kind }) => kind === 'empty'),
  };
}

/** What a round's bill says about how its request was read. */
export function billNotices({ reply }: Round, size: Size | undefined): Notice[] {
  const messages = [
    size && reply?.usage && looksCut(size, reply.usage.input) && cutWarning(size, reply.usage.input),
    reply?.dropped && `The provider dropped earlier thinking from this request (${reply.dropped} in all).`,
  ];
  return messages.flatMap((message) => (message ? [{ severity: 'warning', message }] : []));
}
