import type { Obstacle } from '../agent/prepare';
import type { Session } from '../agent/session';
import { roundsOf } from '../history/transcript';
import type { Decision, Notice } from '../protocol';
import { approvalOf } from '../wire/request';

const fixes: Partial<Record<Obstacle['kind'], Notice['fix']>> = {
  noModel: { label: 'Set up a model', action: 'setUpModel' },
  settings: { label: 'Open settings', action: 'openSettings' },
  config: { label: 'Open it', action: 'openConfig' },
  untrusted: { label: 'Manage trust', action: 'manageTrust' },
};

/** What the user should know before deciding on the next request. */
export function liveNotices({ live, phase }: Session): Notice[] {
  if (!live || (phase.kind !== 'idle' && phase.kind !== 'held')) return [];
  const held = phase.kind === 'held';
  const notices: Notice[] = live.obstacles
    .filter(({ kind }) => held || kind !== 'empty')
    .map(({ kind, message }) => ({
      severity: kind === 'noModel' && !held ? 'hint' : 'error',
      message,
      fix: fixes[kind],
    }));
  notices.push(...live.inspection.findings.filter(({ severity }) => severity !== 'error'));
  if (held && phase.hold.reason) notices.push({ severity: 'warning', message: phase.hold.reason });
  const [first, ...others] = live.staleness.parts;
  if (first) {
    const subject = others.length ? `${first.label} and ${others.length} more have` : `${first.label} has`;
    const message = `Stale: ${subject} changed since this chat read it.`;
    notices.push({ severity: 'warning', message, fix: { label: 'Rebuild', action: 'refreshStale' } });
  }
  return notices;
}

export function chatNotices({ fault, chat: { damagedLines } }: Session): Notice[] {
  const damage = `This chat’s log is damaged at line ${damagedLines.slice(0, 5).join(', ')}. The rest is shown.`;
  return [fault, damagedLines.length ? damage : undefined].flatMap((message) =>
    message ? [{ severity: 'error', message }] : [],
  );
}

export function decisionOf({ live, phase, chat }: Session): Decision | undefined {
  if (!live || (phase.kind !== 'idle' && phase.kind !== 'held')) return undefined;
  const round = roundsOf(chat.transcript).length + 1;
  return { approval: approvalOf(live.request), round, held: phase.kind === 'held', canSend: !live.obstacles.length };
}
