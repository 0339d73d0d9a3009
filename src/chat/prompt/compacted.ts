/** Applies pins and compactions. A compaction only names parts, so the log keeps everything and undoing one is exact. */
import type { Choice, Compaction } from '../../request/choices';
import { edit } from '../../request/edit';
import {
  because,
  isCompactionNote,
  placeholderText,
  withNote,
  type CompactionMethod,
  type Part,
} from '../../request/part';
import type { Turn } from '../../rounds/turns';
import { conversationParts, turnIdOf, withoutOldMisses } from './conversation';
import { withChoicesOfOtherBranches } from './question/listings';
import { withRecalledText, withStoredRecalls } from './question/recall';

export const clearedText = '[This result was cleared to save room. Call the tool again if you need it.]';

const reasons: Record<CompactionMethod, string> = {
  clear: 'cleared to fit',
  drop: 'dropped to fit',
  summarise: 'summarised',
  retrieve: 'kept outside until a question is close to it',
};

/** On a branch that lacks its last turn, a compaction still holds for the turns before, unless it is a summary of them all. */
export function compactionsIn(choices: Iterable<Choice>, turns: readonly Turn[]): Compaction[] {
  const steps = new Set(turns.map(({ id }) => id));
  const compactions = [...choices].filter((choice) => choice.kind === 'compact');
  return compactions.flatMap((compaction) => {
    const { anchor, cleared, summary, questions = {} } = compaction;
    const stepOf = (key: string) => questions[key] ?? turnIdOf(key);
    // A note or a passage goes from the question that had it, and not from one that has taken that question's place.
    const removed = compaction.removed.filter((key) => questions[key] === undefined || steps.has(questions[key]));
    if (steps.has(anchor)) return { ...compaction, removed };
    const touched = new Set([...removed, ...cleared].map(stepOf));
    const last = turns.findLast(({ id }) => touched.has(id));
    if (!last || summary) return [];
    // A question whose answer was replaced is open again.
    const stillRemoved = removed.filter((key) => last.kind === 'model' || stepOf(key) !== last.id);
    return { ...compaction, removed: stillRemoved, kept: [] };
  });
}

/** The conversation as the user has chosen it. */
export function chosenConversation(turns: readonly Turn[], choices: readonly Choice[], origin: string): Part[] {
  const compactions = compactionsIn(choices, turns);
  const recalling = withStoredRecalls(turns, compactions);
  const parts = withNotes(withChoicesOfOtherBranches(conversationParts(recalling, origin), choices), compactions);
  const chosen = withPins(withoutOldMisses(edit(parts, choices), recalling), choices);
  const remaining = withoutIdleNotes(withRecalledText(withoutRemoved(chosen, compactions)));
  return withUserFirst(withoutStrandedReasoning(remaining));
}

/** Anthropic and many local models refuse a conversation that opens with the model. */
function withUserFirst(parts: Part[]): Part[] {
  const isUsers = ({ content }: Part) => content.kind === 'user' || content.kind === 'image';
  const first = parts.find(({ leftOut }) => !leftOut);
  if (!first || isUsers(first)) return parts;
  const opening = parts
    .slice(0, parts.indexOf(first))
    .findLast((part) => isUsers(part) && part.leftOut?.kind !== 'spare');
  return parts.map((part) =>
    part === opening
      ? { ...part, leftOut: undefined, placeholder: true, content: { kind: 'user', text: placeholderText } }
      : part,
  );
}

export const noteKey = ({ id }: Pick<Compaction, 'id'>): string => `compaction/${id}`;
const gapText = '[Earlier turns are left out here.]';

/** Each compaction speaks where its first turn stood, which also keeps a conversation from opening with the model. */
function withNotes(parts: readonly Part[], compactions: readonly Compaction[]): Part[] {
  return compactions.reduce<Part[]>(
    (all, compaction) => {
      const { removed, summary, kept } = compaction;
      const gone = new Set(removed);
      const first = all.find(({ key, match }) => gone.has(key) && !match);
      const text = [
        summary ? `A summary of earlier turns:\n${summary}` : first ? gapText : '',
        kept.length ? `Kept from what was left out:\n${kept.map((each) => `- ${each}`).join('\n')}` : '',
      ]
        .filter(Boolean)
        .join('\n\n');
      const { from } = first ?? all.find(({ key }) => gone.has(key) || compaction.cleared.includes(key)) ?? {};
      if (!text || !from) return all;
      const label = summary
        ? 'Summary of earlier turns'
        : kept.length
          ? 'Kept from earlier turns'
          : 'Mark of left-out turns';
      const note: Part = {
        key: noteKey(compaction),
        layer: 'conversation',
        label,
        author: summary ? 'model' : 'extension',
        from,
        content: { kind: 'user', text },
      };
      return all.toSpliced(
        all.findIndex((part) => part.from?.step === from.step && !isCompactionNote(part)),
        0,
        note,
      );
    },
    [...parts],
  );
}

/** Two gaps in a row are one. */
function withoutIdleNotes(parts: readonly Part[]): Part[] {
  let followsNote = false;
  return parts.filter((part) => {
    if (part.leftOut) return true;
    const isIdle =
      followsNote && isCompactionNote(part) && part.content.kind === 'user' && part.content.text === gapText;
    followsNote = isCompactionNote(part);
    return !isIdle;
  });
}

/** Of a part's own pin and its turn's, the later decides. A call, its result and the reasoning before them stay together. */
function withPins(parts: readonly Part[], choices: readonly Choice[]): Part[] {
  const pins = new Map(
    choices.flatMap((choice, order) =>
      choice.kind === 'pin' ? [[choice.target, { on: choice.on, order }] as const] : [],
    ),
  );
  if (!pins.size) return [...parts];
  const isPinned = (part: Part) => {
    const targets = [part.key, part.needs, part.match || isCompactionNote(part) ? undefined : part.from?.step];
    return targets.flatMap((target) => pins.get(target ?? '') ?? []).sort((a, b) => b.order - a.order)[0]?.on === true;
  };
  // Reasoning is valid only with all that followed it.
  const reasoned = new Set(parts.flatMap(({ content, turn }) => (content.kind === 'reasoning' ? [turn] : [])));
  const stepOfModel = (part: Part) => (part.turn ?? part.needs) && part.from?.step;
  const whole = new Set(parts.filter(isPinned).flatMap((part) => stepOfModel(part) ?? []));
  return parts.map((part) => {
    const step = stepOfModel(part) ?? '';
    return isPinned(part) || (whole.has(step) && reasoned.has(step)) ? { ...part, pinned: true } : part;
  });
}

function withoutRemoved(parts: readonly Part[], compactions: readonly Compaction[]): readonly Part[] {
  if (!compactions.length) return parts;
  const removed = new Map(
    compactions.flatMap(({ way: method, removed }) => removed.map((key) => [key, method] as const)),
  );
  const cleared = new Set(compactions.flatMap((each) => each.cleared));
  return parts.map((part) => {
    if (part.pinned || part.leftOut) return part;
    const method = removed.get(part.key) ?? removed.get(part.needs ?? '');
    if (method)
      return {
        ...part,
        compacted: part.match ? 'drop' : method,
        leftOut: because(part.match ? 'it gave way to fit' : reasons[method]),
      };
    if (!cleared.has(part.key) || part.content.kind !== 'result') return part;
    return withNote(
      { ...part, compacted: 'clear', files: [], content: { ...part.content, text: clearedText } },
      reasons.clear,
    );
  });
}

function withoutStrandedReasoning(parts: readonly Part[]): Part[] {
  const sent = new Set<string | undefined>();
  const checked = parts.toReversed().map((part) => {
    if (part.leftOut) return part;
    if (part.content.kind === 'reasoning' && !sent.has(part.turn)) {
      return { ...part, leftOut: because('what followed it is not sent') };
    }
    sent.add(part.turn);
    return part;
  });
  return checked.reverse();
}
