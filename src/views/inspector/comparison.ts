import { changesBetween, withKeysOf } from '../../inspection/changes';
import { partsInOrder, type Inspection } from '../../inspection/inspection';
import type { OpenChat } from '../../rounds/open-chat';
import { roundTitle, type Round } from '../../rounds/transcript';
import { layerTitles } from '../../shared/layers';
import type { InspectorView } from '../screens/inspector';
import { roundView, shownRound } from './sent-rounds';
import { textOfPart } from './texts';

export interface Side {
  readonly open: OpenChat;
  readonly round: Round;
}

export interface Compared {
  readonly view: InspectorView;
  readonly titles: readonly string[];
  /** Both sides of one part, or with no key of the whole prompts, for a diff editor. */
  readonly texts: (key?: string) => string[];
}

export async function compare(a: Side, b: Side): Promise<Compared> {
  const isOneChat = a.open.chat === b.open.chat;
  const sideOf = async ({ open, round }: Side) => {
    const shown = { ...(await shownRound(open, round)), earlier: undefined };
    const title = roundTitle(round) + (isOneChat ? '' : ` of “${open.chat.title}”`);
    return { inspection: shown.inspection, drawn: { title, request: roundView(open, round, shown).request } };
  };
  const first = await sideOf(a);
  const second = await sideOf(b);
  const before = first.inspection;
  const after = isOneChat ? second.inspection : withKeysOf(before, second.inspection);
  const comparison = { sides: [first.drawn, second.drawn], changes: changesBetween(before, after) };
  return {
    view: { comparison, rounds: [], notices: [], running: false, canUndo: false },
    titles: comparison.sides.map(({ title }) => title),
    texts: (key) =>
      [before, after].map((inspection) => (key === undefined ? wholePrompt(inspection) : textOfPart(inspection, key))),
  };
}

const wholePrompt = (inspection: Inspection) =>
  partsInOrder(inspection)
    .map(({ layer, label, text }) => `━━ ${layerTitles[layer]}: ${label}\n${text}\n`)
    .join('\n');
