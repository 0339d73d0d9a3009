/**
 * The one editor. It decides what the user's choices make of each part, whoever assembled the request. The result is
 * then written out by `seal` for our own chat, and by `rewrite` into the bytes of another program.
 */
import type { Content } from '../formats/content';
import { layerIds, layerTarget } from '../shared/layers';
import { targetsOf, type Choice, type Edit } from './choices';
import { because, excerpt, plainText, withNote, type Part } from './part';

/** The text that an edit replaces, for the kinds of part that can be edited. */
export function editableText(content: Content): string | undefined {
  if (content.kind === 'tool') return content.description;
  return content.kind !== 'reasoning' && 'text' in content ? content.text : undefined;
}

interface Switch {
  readonly on: boolean;
  /** Its place among the choices. Of the switches that bear on a part, the latest decides. */
  readonly order: number;
}

export function edit(parts: readonly Part[], choices: readonly Choice[]): readonly Part[] {
  const switches = new Map<string, Switch>();
  const edits = new Map<string, Edit>();
  choices.forEach((choice, order) => {
    if (choice.kind === 'edit') edits.set(choice.target, choice);
    if (choice.kind !== 'switch') return;
    for (const target of targetsOf(choice)) switches.set(target, { on: choice.on, order });
  });
  if (!switches.size && !edits.size) return parts;

  const layerSwitches = new Map(layerIds.map((layer) => [layer, switches.get(layerTarget(layer))]));
  const namedSwitch = ({ key, group }: Part) => later(switches.get(key), group && switches.get(group.id));
  const anySwitch = (part: Part) => later(namedSwitch(part), layerSwitches.get(part.layer));
  const paired = new Map(parts.filter(({ needs }) => needs).map((part) => [part.key, part]));

  return parts.map((given) => {
    const isSpare = given.leftOut?.kind === 'spare';
    if (given.leftOut && !isSpare) return given;
    const partner = paired.get(given.needs ?? '');
    // Switching on its whole layer does not take a spare part in.
    if (isSpare && !later(namedSwitch(given), partner && namedSwitch(partner))?.on) return given;
    const part = withText(
      isSpare ? withNote({ ...given, leftOut: undefined }, 'taken in') : given,
      edits.get(given.key),
    );
    const own = anySwitch(given);
    const deciding = later(own, partner && anySwitch(partner));
    if (!deciding || deciding.on) return part;
    const reason = deciding === own ? 'switched off' : `its ${partnerName(part)} is switched off`;
    return { ...part, leftOut: because(reason, 'switchedOff') };
  });
}

function later(a: Switch | undefined, b: Switch | undefined): Switch | undefined {
  return !a || (b && b.order > a.order) ? b : a;
}

function partnerName({ layer, content }: Part): string {
  if (layer === 'examples') return 'other half';
  return content.kind === 'call' ? 'result' : 'call';
}

function withText(part: Part, choice: Edit | undefined): Part {
  const { content } = part;
  const { text, trimmed } = choice ?? {};
  if (text === undefined || editableText(content) === undefined) return part;
  const edited = {
    ...part,
    edited: true,
    trimmed,
    label: part.label === excerpt(plainText(content)) ? excerpt(text) || '(empty)' : part.label,
    content: content.kind === 'tool' ? { ...content, description: text } : { ...content, text },
  };
  // Providers refuse an empty text, though not an empty description or result.
  const isEmpty = !text.trim() && content.kind !== 'tool' && content.kind !== 'result';
  return isEmpty ? { ...edited, leftOut: because('it is empty') } : edited;
}
