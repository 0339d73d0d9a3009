import { changedSinceSeen } from '../../rounds/hold-policy';
import { sizeOf } from '../../rounds/round-inspections';
import { roundsOf } from '../../rounds/transcript';
import type { CaptureHold } from '../../sources/capture/capture';
import type { Waiting } from '../../sources/capture/waiting';
import { reasonOf } from '../../workspace/errors';
import { damageNotices } from '../chat/notices';
import type { Notice } from '../screens/common';
import type { InspectorView } from '../screens/inspector';
import { moneyOf, spentOn } from './money';
import { requestView, type Shown } from './request-view';
import { cardOf, named, sentRound, type History } from './sent-rounds';

export const captureHoldTitles: Record<CaptureHold, string> = {
  never: 'Only watch',
  finding: 'Hold on a finding',
  every: 'Hold every round',
};

export interface Captured extends History {
  readonly title: string;
  readonly open?: ReadonlySet<string>;
}

export interface Capturing {
  /** Absent while the proxy is off. */
  readonly hold?: CaptureHold;
  /** All that are held, in any chat. */
  readonly waiting: readonly Waiting[];
  readonly lastProblem?: string;
  readonly isTouched: boolean;
  readonly backlog: number;
}

function patienceOf({ conversation: { client, streams }, call, since }: Waiting): string {
  const seconds = call.hold ? Infinity : streams || client.likesSilence ? client.patience : undefined;
  if (seconds === undefined) return `${client.name} may give up after five minutes.`;
  if (seconds === Infinity) return `${client.name} will wait${call.hold ? '' : ' at least ten minutes'}.`;
  return `${client.name} will wait until ${new Date(since + seconds * 1000).toLocaleTimeString(undefined, { timeStyle: 'short' })}.`;
}

function heldNotices(
  { offered: { dropsThinking, lapsed }, hasRefusedText, changedSinceSeen: outdated }: Waiting,
  others: number,
): Notice[] {
  const messages = [
    outdated && changedSinceSeen,
    dropsThinking &&
      'Your changes may invalidate Claude’s signed thinking, so the request now asks the provider to drop the blocks that no longer match.',
    lapsed > 0 &&
      `The client has changed or dropped ${lapsed === 1 ? 'a text' : `${lapsed} texts`} that you edited or left out, so that choice no longer applies.`,
    hasRefusedText && 'This holds text of a request that you refused.',
    others > 0 && `${others} more ${others === 1 ? 'request is' : 'requests are'} waiting, and will be shown next.`,
  ];
  return messages.flatMap((message) => (message ? { severity: 'warning', message } : []));
}

/** With no round chosen, it shows the request that is held, or else the latest. */
export async function capturedView(
  captured: Captured | undefined,
  chosen: string | undefined,
  { hold, waiting, lastProblem, isTouched, backlog }: Capturing,
): Promise<{ view: InspectorView; shown?: Shown }> {
  const problems: Notice[] = lastProblem
    ? [{ severity: 'warning', message: lastProblem, fix: { label: 'Show the log', action: 'showCaptureLog' } }]
    : [];
  if (backlog > 5) problems.push({ severity: 'hint', message: `${backlog} newer requests are still being read.` });
  const common = {
    capture: {
      title: captured?.title ?? 'Captured requests',
      hold:
        hold &&
        `Mode: ${captureHoldTitles[hold].toLowerCase()}` +
          (hold === 'never' && isTouched ? ', and apply your changes' : ''),
    },
    running: false,
    canUndo: false,
  };
  const rounds = captured ? roundsOf(captured.chat.transcript) : [];
  const held = waiting.find(({ chat }) => chat.chat === captured?.chat);
  const round = rounds.find(({ id }) => id === chosen) ?? (held ? undefined : rounds.at(-1));
  if (captured) {
    const cards = [
      ...rounds.map((each) => cardOf(captured, each, captured.open?.has(each.id))),
      ...(held
        ? [{ title: `Round ${rounds.length + 1}`, detail: 'held, not sent', size: sizeOf(held.offered.inspection) }]
        : []),
    ];
    const frame = {
      ...common,
      rounds: cards,
      spent: spentOn(captured.chat.transcript, captured.environment.preferences().models),
    };
    if (round) {
      const { shown, request, notices } = await sentRound(
        captured,
        round,
        rounds[round.round - 2],
        captured.open?.has(round.id),
      ).catch((error: unknown) => ({
        shown: undefined,
        request: undefined,
        notices: [{ severity: 'error', message: reasonOf(error) } as const],
      }));
      return {
        shown,
        view: {
          ...frame,
          selected: round.id,
          request,
          notices: [...damageNotices(captured.chat), ...notices, ...problems],
        },
      };
    }
    if (held) {
      const { offered, approval } = held;
      const { window: _window, ...shown } = offered;
      const request = requestView(
        shown,
        moneyOf(offered, offered.model, Date.now()),
        await named(captured, rounds.at(-1)),
      );
      const decision = {
        approval,
        round: cards.length,
        held: true,
        canSend: true,
        canAnswerByHand: false,
        patience: patienceOf(held),
      };
      return {
        shown,
        view: {
          ...frame,
          request,
          decision,
          canUndo: held.chat.choices.length > 0,
          notices: heldNotices(held, waiting.length - 1),
        },
      };
    }
  }
  const empty: Notice = hold
    ? {
        severity: 'hint',
        message: backlog ? 'Reading a request…' : 'Ask your agent something. Its requests will appear here.',
      }
    : {
        severity: 'hint',
        message: 'Nothing is being captured.',
        fix: { label: 'Capture an agent', action: 'captureAgent' },
      };
  return { view: { ...common, rounds: [], notices: [...problems, empty] } };
}
