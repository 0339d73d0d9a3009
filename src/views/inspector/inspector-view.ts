/** The one inspector view, for a chat from any source. */
import { sizeOf } from '../../inspection/inspection';
import type { OpenChat } from '../../rounds/open-chat';
import { isForeign, isFromFile, roundsOf, type Round } from '../../rounds/transcript';
import { LoggedChat } from '../../sources/logs/logged-chat';
import { reasonOf } from '../../workspace/errors';
import { roundVerbs, type InspectorView, type RoundVerb } from '../screens/inspector';
import { damageNotices } from './damage';
import { requestView } from './request-view';
import { cardOf, roundView, shownRound } from './sent-rounds';
import { spentOn } from './spending';
import type { Shown, Subject, Unsent } from './subject';

export interface Drawn {
  readonly view: InspectorView;
  readonly shown?: Shown;
}

/** Adds the origins that are known so far. It never waits for a search. */
export type Placer = (shown: Shown) => Shown;

/** With no round chosen, it follows the chat: the request that is not sent yet, or else the latest round. */
export async function inspectorView(
  subject: Subject,
  chosen: string | undefined,
  placed: Placer = (shown) => shown,
): Promise<Drawn> {
  const { open, heading, hold, running, replying } = subject;
  if (!open) return { view: { heading, hold, running, notices: subject.notices, rounds: [], canUndo: false } };
  const { transcript } = open.chat;
  const rounds = roundsOf(transcript);
  const unsent = await subject.unsent();
  const round = rounds.find(({ id }) => id === chosen) ?? (unsent ? undefined : openingRound(rounds));
  const { shown, notices, ...drawn } = round
    ? await drawRound(subject, open, round, placed)
    : drawUnsent(unsent, placed);

  const cards = rounds.map((each) => {
    const card = cardOf(open, each, replying.has(each.id));
    return subject.titleOf ? { ...card, title: subject.titleOf(each) } : card;
  });
  if (unsent)
    cards.push({ title: unsent.title, detail: unsent.detail, size: unsent.shown && sizeOf(unsent.shown.inspection) });
  const spent = spentOn(transcript, open.environment.preferences().models);
  const view: InspectorView = {
    ...drawn,
    ...(await subject.extras?.(round)),
    heading,
    hold,
    running,
    rounds: cards,
    selected: round?.id,
    verbs: round && (subject.verbs ?? verbsFor(open, round, spent !== undefined, replying.has(round.id))),
    spent,
    notices: [...damageNotices(open.chat), ...subject.notices, ...notices],
    canUndo: shown?.prompt !== undefined && transcript.choices.size > 0,
  };
  return { view, shown };
}

function verbsFor(open: OpenChat, round: Round, isBilled: boolean, isReplying: boolean): RoundVerb[] {
  const isOurs = !isForeign(open.chat.transcript);
  const hasRequest = !round.isCarried;
  const offers: Partial<Record<RoundVerb, boolean>> = {
    tryAgain: hasRequest && !isReplying,
    fork: isOurs,
    continue: !isOurs,
    compare: hasRequest,
    // A report reads a chat from its file.
    report: isBilled && (open instanceof LoggedChat || open.chat.file !== ''),
    deleteExperiment: false,
  };
  return roundVerbs.filter((verb) => offers[verb] ?? true);
}

/** A file is read from its start, and a chat is followed at its end. */
const openingRound = (rounds: readonly Round[]) => (rounds[0] && isFromFile(rounds[0]) ? rounds[0] : rounds.at(-1));

type Selection = Pick<InspectorView, 'request' | 'files' | 'notices' | 'decision' | 'copyOf'> & {
  readonly shown?: Shown;
};

async function drawRound(subject: Subject, open: OpenChat, round: Round, placed: Placer): Promise<Selection> {
  const { carriedFrom } = round.request;
  if (carriedFrom !== undefined) {
    const message = `This turn was carried over from a chat of ${carriedFrom}, which has the request that was sent for it.`;
    return { notices: [{ severity: 'hint', message }] };
  }
  try {
    const sent = await shownRound(open, round);
    const shown = placed({ ...sent, prompt: await subject.changeableParts?.(round) });
    return { shown, ...roundView(open, round, shown, subject.replying.has(round.id)) };
  } catch (error) {
    return { notices: [{ severity: 'error', message: reasonOf(error) }] };
  }
}

function drawUnsent(unsent: Unsent | undefined, placed: Placer): Selection {
  const shown = unsent?.shown && placed(unsent.shown);
  const { notices = [], decision, files, providerCount, typedPart } = unsent ?? {};
  return {
    shown,
    notices,
    decision,
    files,
    copyOf: unsent?.copyOf,
    request: shown && { ...requestView(shown, typedPart), providerCount },
  };
}
