import type { CallQuestion } from '../../chat/calls/call-gate';
import { placeOf } from '../../chat/draft';
import type { ToolMode } from '../../chat/environment';
import { messageKey } from '../../chat/prompt/conversation';
import { attachmentIdOf, attachmentLabel } from '../../chat/prompt/question/attachment';
import { exchangeOf } from '../../chat/save-example';
import type { Session } from '../../chat/session';
import type { Reply } from '../../formats/reply';
import { moneyOf } from '../../inspection/cost';
import { partsOf, sizeOf, sumOfTokens } from '../../inspection/inspection';
import { modelName } from '../../models/options';
import { isCompactionNote } from '../../request/part';
import { redacted } from '../../request/redact';
import { isUnanswered, replacedAnswer, roundsOf, type Round, type Transcript } from '../../rounds/transcript';
import type { Attachable, Attachment } from '../../rounds/turns';
import { groupBy } from '../../shared/lists';
import { setUpFix } from '../../shared/set-up-fix';
import { findingRows } from '../finding-rows';
import { holdTitles } from '../hold-notices';
import { damageNotices } from '../inspector/damage';
import { billNotices } from '../inspector/sent-rounds';
import { roundOutputs, visible } from '../outputs';
import type { ChatTurn, ChatView, Chip } from '../screens/chat';
import type { Notice } from '../screens/common';
import { unsentCitations } from './citations';
import { decisionOf, faultNotices, liveNotices, sideWords } from './notices';
import { replacedWrites } from './replaced-writes';
import { marksIn } from './review-view';
import { foundByQuestion, sourcesTitle } from './sources-view';

export const toolModeTitles: Record<ToolMode, string> = {
  act: 'Ask before acting',
  step: 'Ask at every call',
  readOnly: 'Read-only',
};

function questionView({ change, title, subject, ...question }: CallQuestion): ChatView['question'] {
  return { ...question, title: visible(title), subject: visible(subject), hasChange: change !== undefined };
}

export const turnsAtOnce = 40;

/** `active` is the file or selection in the active editor. Only the last `shownTurns` are drawn. */
export function chatView(session: Session, active: Attachable | undefined, shownTurns = turnsAtOnce): ChatView {
  const { chat, live, side, environment } = session;
  const { draft } = session.composer;
  const { phase } = session.runner;
  const { model, hold, toolMode } = environment.preferences();
  const sources = environment.sources();
  const parts = new Map((live ? partsOf(live.inspection) : []).map((part) => [part.key, part]));
  const documentParts = live?.inspection.layers.find(({ layer }) => layer === 'documents')?.parts ?? [];
  const documents = groupBy(documentParts, ({ key }) => attachmentIdOf(key));
  const found = foundByQuestion(live?.prompt ?? [], parts.values());

  /** A selection follows its lines, and its document says where they are now. */
  const whereItIsNow = (attachment: Attachment): Attachment =>
    attachment.kind === 'file' && attachment.lines
      ? { ...attachment, lines: documents.get(attachment.id)?.[0]?.source?.lines ?? attachment.lines }
      : attachment;

  const chipsOf = (attachments: readonly Attachment[]) =>
    attachments.map((attachment): Chip => {
      const { id } = attachment;
      const own = documents.get(id) ?? [];
      const leftOut = own.every((part) => part.leftOut) ? own[0]?.leftOut?.text : undefined;
      const tokens = own.length && !leftOut && !own[0]?.uncounted ? sumOfTokens(own) : undefined;
      return { id, kind: attachment.kind, label: attachmentLabel(sources, whereItIsNow(attachment)), tokens, leftOut };
    });

  // A server that cuts one prompt cuts them all, and once is enough to say so.
  const lastRound = roundsOf(chat.transcript).at(-1);
  const standing = standingOfTurns(session);
  const turns = chat.transcript.turns.slice(-shownTurns).map((turn, index, all): ChatTurn => {
    const { id } = turn;
    if (turn.kind === 'user') {
      const edited = parts.get(messageKey(id))?.edited ?? false;
      const answered = !turn.note && exchangeOf(chat.transcript, id) !== undefined;
      return {
        ...standing(id),
        kind: 'user',
        id,
        text: turn.text,
        note: turn.note,
        edited,
        chips: chipsOf(turn.attachments),
        found: found.get(id),
        answered,
      };
    }
    const now = index === all.length - 1 ? phase.kind : 'idle';
    const outputs = roundOutputs(
      turn,
      (part) => parts.get(part),
      now === 'tools' && phase.kind === 'tools' ? { ...phase, asking: session.gate.question !== undefined } : undefined,
    );
    const notices = [
      ...roundNotices(turn, index === all.length - 1),
      ...(turn === lastRound ? billNotices(turn, session.inspections.sizeOf(turn)) : []),
    ];
    return {
      ...standing(id),
      annotation: turn.annotation,
      kind: 'model',
      id,
      round: turn.round,
      outputs,
      notices: now === 'replying' ? [] : notices,
      unsent: unsentCitations(chat, turn),
    };
  });

  const attached = new Set(draft.attachments.map(whereItIsNow).map(placeOf));
  const history = { turns, replacedWrites: replacedWrites(chat) };
  return {
    ...(environment.redacted.size ? redacted(history, [...environment.redacted]) : history),
    earlier: chat.transcript.turns.length - turns.length,
    phase: phase.kind,
    decision: decisionOf(session),
    notices: [...faultNotices(session), ...damageNotices(chat), ...liveNotices(session)],
    findings:
      live && !side.hold && (phase.kind === 'held' || phase.kind === 'idle')
        ? findingRows(live.inspection, 'assembly').filter(
            ({ severity, dismissed }) =>
              !dismissed && (severity === 'error' || (severity === 'warning' && phase.kind === 'held')),
          )
        : [],
    followUp: phase.kind === 'idle' && !draft.rewriting ? followUp(chat.transcript) : undefined,
    canRestoreAnswer: replacedAnswer(chat.transcript) !== undefined,
    rewriting: draft.rewriting !== undefined,
    chips: chipsOf(draft.attachments),
    offer: active && !attached.has(placeOf(active)) ? attachmentLabel(sources, active) : undefined,
    model: model && modelName(model),
    hold: holdTitles[hold],
    toolMode: toolModeTitles[toolMode],
    sources: sourcesTitle(session),
    found: found.get(draft.id),
    working: side.working && sideWords[side.working.purpose].working,
    question: session.gate.question && questionView(session.gate.question),
    meter: live && {
      ...sizeOf(live.inspection),
      accuracy: live.inspection.accuracy,
      window: live.inspection.window,
      cost: moneyOf(live.inspection, live.settings, Date.now()).cost,
    },
  };
}

/** What pins and compactions have made of each turn. */
function standingOfTurns({
  chat: { transcript },
  live,
}: Session): (id: string) => Pick<ChatTurn, 'pinned' | 'compacted' | 'marks'> {
  const own = (live?.prompt ?? []).filter((part) => !part.match && part.layer !== 'memory' && !isCompactionNote(part));
  const pinned = new Set(own.flatMap(({ pinned, from }) => (pinned ? [from?.step] : [])));
  const gone = new Map(
    own.flatMap(({ compacted, leftOut, from }) => (compacted && leftOut ? [[from?.step, leftOut.text] as const] : [])),
  );
  const marks = marksIn(transcript).map(({ choice, text, at }) => ({ choice, text, at }));
  return (id) => ({
    pinned: pinned.has(id),
    compacted: pinned.has(id) ? undefined : gone.get(id),
    marks: marks.filter(({ at }) => at === id),
  });
}

const endings: Partial<Record<Reply['stop'], Notice>> = {
  length: {
    severity: 'warning',
    message: 'The reply reached the output limit. Raise it in the model’s options to get more.',
  },
  filtered: { severity: 'warning', message: 'The provider’s content filter ended the reply.' },
  stopped: { severity: 'hint', message: 'You stopped this reply.' },
};

function roundNotices({ reply, round, byHand, isCarried }: Round, isLast: boolean): Notice[] {
  if (isCarried) return [];
  if (!reply)
    return [
      {
        severity: 'warning',
        message: `Round ${round} was interrupted before its reply was saved. It has not been sent again.`,
      },
    ];
  if (byHand) return [{ severity: 'hint', message: `You wrote round ${round}’s reply. Nothing was sent.` }];
  const tries = reply.retries.length + 1;
  if (reply.error) {
    if (!isLast) return [{ severity: 'hint', message: `Round ${round} failed, and the model does not read it.` }];
    const fix = setUpFix(reply);
    return [{ severity: 'error', message: reply.error + (tries > 1 ? ` (Tried ${tries} times.)` : ''), fix }];
  }
  const ending = endings[reply.stop];
  return [
    ...(tries > 1 ? [{ severity: 'hint', message: `Sent ${tries} times. ${reply.retries.at(-1)}` } as const] : []),
    ...(ending
      ? [ending]
      : reply.outputs.length
        ? []
        : [{ severity: 'warning', message: 'The model sent an empty reply.' } as const]),
  ];
}

function followUp(transcript: Transcript): ChatView['followUp'] {
  const last = transcript.turns.at(-1);
  if (!last) return undefined;
  if (!isUnanswered(transcript)) return 'regenerate';
  return last.kind === 'model' && last.reply?.stop === 'toolCalls' ? 'continue' : 'retry';
}
