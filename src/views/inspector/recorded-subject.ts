/** The inspector's subject for a chat that is captured, stored, or read from a file or an agent's log. */
import { moneyOf } from '../../inspection/cost';
import { partsOf, type Inspected } from '../../inspection/inspection';
import type { Hold } from '../../rounds/hold';
import type { CaptureHoldSetting, ChatHoldSetting } from '../../rounds/hold-policy';
import type { OpenChat } from '../../rounds/open-chat';
import { timeOf } from '../../rounds/round-inspections';
import { isForeign, roundsOf, roundTitle, type Round } from '../../rounds/transcript';
import { agentNamed } from '../../sources/agents/agents';
import { hasUndecidedSecret, type Capture, type CapturedRequest } from '../../sources/capture/capture';
import { CapturedChat } from '../../sources/capture/captured-chat';
import { LoggedChat } from '../../sources/logs/logged-chat';
import { skippedNote } from '../../sources/logs/skipped';
import type { ChosenRequest, RecordedChat } from '../../sources/recorded-chat';
import { switchedOffTargets } from '../../sources/settings/targets';
import { holdNotices, holdTitles, warningsOf } from '../hold-notices';
import type { Notice } from '../screens/common';
import { earlierRound } from './sent-rounds';
import type { Shown, Subject, Unsent } from './subject';

export interface CaptureStatus {
  readonly capture: Capture;
  /** Absent while the proxy is off. */
  readonly hold?: CaptureHoldSetting;
  /** Our own chat's setting as it is now, which may have changed since the last request. */
  readonly chatHold?: ChatHoldSetting;
  readonly lastProblem?: string;
}

/** `status` is given for the inspector of captured chats, which may have no chat yet. */
export function recordedSubject(open: RecordedChat | undefined, status?: CaptureStatus): Subject {
  const hold = status?.capture.holdIn(open);
  const isCaptured = open instanceof CapturedChat;
  return {
    open,
    heading: {
      title: open?.title ?? 'Captured requests',
      icon: status ? 'radio-tower' : open instanceof LoggedChat ? 'history' : 'file',
    },
    hold: status && holdOf(open, status),
    notices: status ? captureNotices(status, open === undefined) : skippedNotices(open),
    running: false,
    replying: isCaptured ? open.replying : new Set(),
    unsent: async () => {
      if (hold) return heldRequest(hold, status?.capture.waiting.length ?? 1);
      return open && editedCopy(open, isCaptured && status?.hold !== undefined);
    },
    // While a request is held, that is where choices are made.
    changeableParts: open && !hold ? (round) => open.changeableParts(round) : undefined,
  };
}

function skippedNotices(open: RecordedChat | undefined): Notice[] {
  const message = open instanceof LoggedChat ? skippedNote(open.skipped()) : undefined;
  return message ? [{ severity: 'hint', message }] : [];
}

/** Offers to make a request's switches last, if its agent has a kind of setting that could. */
export async function lastingNotices(open: RecordedChat, { inspection }: Inspected): Promise<Notice[]> {
  const agent = await open.clientName();
  if (!agentNamed(agent)?.settings || !switchedOffTargets(partsOf(inspection)).length) return [];
  const message = `An edit to ${agent}’s own settings can keep what you switched off out of its later chats.`;
  return [{ severity: 'hint', message, fix: { label: 'Make it last…', action: 'makeItLast' } }];
}

/** Names the setting that holds this chat's requests, which is our own chat's for one that goes to the user's models. */
function holdOf(open: RecordedChat | undefined, { hold, chatHold }: CaptureStatus): Subject['hold'] {
  // One of our own chats is only read here, while another is running.
  if (open && !(open instanceof CapturedChat) && !isForeign(open.chat.transcript)) return undefined;
  const heldAs = open instanceof CapturedChat ? open.heldAs : {};
  if (heldAs.hold) return { label: holdTitles[chatHold ?? heldAs.hold], action: 'pickHold' };
  if (heldAs.holdsEvery) return { label: `${holdTitles.every} of this debug run` };
  return hold && { label: holdTitles[hold], action: 'pickCaptureHold' };
}

function captureNotices({ capture: { backlog }, hold, lastProblem }: CaptureStatus, isEmpty: boolean): Notice[] {
  const notices: Notice[] = [];
  if (lastProblem)
    notices.push({
      severity: 'warning',
      message: lastProblem,
      fix: { label: 'Show the log', action: 'showCaptureLog' },
    });
  if (backlog > 5) notices.push({ severity: 'hint', message: `${backlog} newer requests are still being read.` });
  if (isEmpty && hold) {
    const message = backlog
      ? 'Reading a request…'
      : 'Ask your agent something, or run your program. Its requests will appear here.';
    notices.push({ severity: 'hint', message });
  } else if (isEmpty) {
    const fix = { label: 'Capture an agent', action: 'captureAgent' } as const;
    notices.push({ severity: 'hint', message: 'Nothing is being captured.', fix });
  }
  return notices;
}

async function heldRequest(hold: Hold<CapturedRequest>, allHeld: number): Promise<Unsent> {
  const { offered, approval } = hold;
  const rounds = roundsOf(offered.chat.chat.transcript);
  const round = rounds.length + 1;
  const others = allHeld - 1;
  const queue = `${others} more ${others === 1 ? 'request is' : 'requests are'} waiting, and will be shown next.`;
  return {
    title: `Round ${round}`,
    detail: 'held, not sent',
    shown: await shownAfter(offered.chat, offered, rounds.at(-1), Date.now()),
    decision: {
      approval,
      round,
      held: true,
      canSend: !hasUndecidedSecret(offered),
      canAnswerByHand: false,
      captured: { howLongItWaits: patienceOf(hold) },
    },
    notices: [
      ...holdNotices(hold),
      ...warningsOf([offered.notice, others ? queue : undefined]),
      ...(await lastingNotices(offered.chat, offered)),
    ],
  };
}

async function editedCopy(open: RecordedChat, actsOnLaterRequests: boolean): Promise<Unsent | undefined> {
  const round = roundsOf(open.chat.transcript).find(({ id }) => id === open.copiedRound);
  if (!round) return undefined;
  const copy = await open.editedCopy(round);
  const original = roundTitle(round).toLowerCase();
  const message = actsOnLaterRequests
    ? `This is ${original} with your changes. The changes apply to this chat’s next requests, and a change to a text also applies to the same text in its sub-agents’ requests and its requests for a summary.`
    : `This is ${original} with your changes. The original stays as it is. Send it with Try again, or copy it from Request body.`;
  return {
    title: 'Edited copy',
    copyOf: round.id,
    detail: `of ${original}, not sent`,
    shown: await shownAfter(open, copy, round, timeOf(round)),
    notices: [{ severity: 'hint', message }, ...warningsOf([copy.notice]), ...(await lastingNotices(open, copy))],
  };
}

async function shownAfter(
  open: OpenChat,
  chosen: ChosenRequest,
  before: Round | undefined,
  at: number,
): Promise<Shown> {
  const { request, inspection, prompt, model } = chosen;
  return {
    request,
    inspection,
    prompt,
    money: moneyOf(inspection, model, at),
    earlier: await earlierRound(open, before),
  };
}

function patienceOf({ offered: { conversation, incoming }, since }: Hold<CapturedRequest>): string {
  const { client, streams } = conversation;
  // A request through `vscode.lm` has no connection that could time out.
  if (incoming.hold) return `${client.name} will wait.`;
  const seconds = streams || client.likesSilence ? client.patience : undefined;
  if (seconds === undefined) return `${client.name} may give up after five minutes.`;
  if (seconds === Infinity) return `${client.name} will wait at least ten minutes.`;
  const until = new Date(since + seconds * 1000).toLocaleTimeString(undefined, { timeStyle: 'short' });
  return `${client.name} will wait until ${until}.`;
}
