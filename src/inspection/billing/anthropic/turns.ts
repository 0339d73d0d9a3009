/** A conversation as Claude is inferred to read it. */
import { argumentsOf } from '../../../formats/content';
import type { Block, Message } from '../../../formats/reading';
import type { AnthropicRules } from '../../../models/billing';
import { groupBy } from '../../../shared/lists';
import type { Charge } from '../bill';
import { spacedJson } from '../python-json';
import { content, marker, unseen, type Segment } from './segments';

type Call = Extract<Block, { kind: 'call' }>;
type Speaker = 'human' | 'assistant' | 'results' | 'system';

interface Said {
  readonly block: Block;
  readonly message: Message;
  /** For a result, and for an image or a reference inside one. */
  readonly callId?: string;
}

export interface Turn {
  readonly speaker: Speaker;
  readonly said: Said[];
}

/** Blocks in a row from one speaker are one turn, whatever messages they came in. */
export function turnsOf(messages: readonly Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    let result: Extract<Block, { kind: 'result' }> | undefined;
    for (const block of message.blocks) {
      if (block.kind === 'result') result = block;
      else if (block.kind === 'text' || !result || !block.path.startsWith(contentPathOf(result))) result = undefined;
      const speaker = result ? 'results' : speakerOf(message);
      if (turns.at(-1)?.speaker !== speaker) turns.push({ speaker, said: [] });
      turns.at(-1)?.said.push({ block, message, callId: result?.callId });
    }
  }
  return turns;
}

const contentPathOf = ({ path }: Block) => path.slice(0, path.lastIndexOf('.content') + '.content'.length);

function speakerOf({ role }: Message): Speaker {
  if (role === 'system' || role === 'developer') return 'system';
  return role === 'assistant' ? 'assistant' : 'human';
}

/** The tags of a call have a namespace, which those of a result lack. */
const namespace = 'antml';
const tag = (name: string, inside: string, named: string) =>
  `<${namespace}:${name} name="${named}">${inside}</${namespace}:${name}>\n`;

function callText({ name, text }: Call): string {
  const inputs = Object.entries(argumentsOf({ arguments: text }) ?? {}).map(([key, value]) =>
    tag('parameter', typeof value === 'string' ? value : spacedJson(value), key),
  );
  return tag('invoke', `\n${inputs.join('')}`, name);
}

/** Gives the segments of a block that is not plain text, a call or a result, and nothing for one that is. */
export type OtherBlock = (block: Block, role: string) => Segment[] | undefined;

export function conversationSegments(
  turns: readonly Turn[],
  { turnMarkers, gapAfterLastResult }: AnthropicRules,
  other: OtherBlock,
): Segment[] {
  const calls = turns.flatMap(({ said }) => said.flatMap(({ block }) => (block.kind === 'call' ? [block] : [])));
  const toolNames = new Map(calls.map(({ callId, name }) => [callId, name]));
  const style = turnMarkers === 'written' ? written : special;
  const own = ({ block, message: { role } }: Said): Segment[] =>
    other(block, role) ?? [content({ item: block, role, text: block.kind === 'call' ? callText(block) : block.text })];

  function spoken({ said }: Turn): Segment[] {
    return said.flatMap((each, index) => {
      const before = said[index - 1];
      const after = said[index + 1];
      if (each.block.kind !== 'call')
        return before && before.message !== each.message ? [marker('messages', '\n\n'), ...own(each)] : own(each);
      return [
        ...(before?.block.kind === 'call' ? [] : style.beforeCalls(before?.block.kind === 'text')),
        ...own(each),
        ...(after?.block.kind === 'call' ? [] : [style.afterCalls]),
      ];
    });
  }

  function results({ said }: Turn): Segment[] {
    const byCall = [...groupBy(said, ({ callId = '' }) => callId)];
    const inside = byCall.flatMap(([callId, pieces]) => {
      const isError = pieces.some(({ block }) => block.kind === 'result' && block.isError);
      const output = pieces.flatMap(own);
      if (byCall.length === 1)
        return isError ? [marker('calls', '\n<error>'), ...output, marker('calls', '</error>\n')] : output;
      const name = isError ? 'error' : 'output';
      return [
        marker(
          'calls',
          `${callId === byCall[0]?.[0] ? '\n' : ''}<result>\n<name>${toolNames.get(callId) ?? ''}</name>\n<${name}>`,
        ),
        ...output,
        marker('calls', `</${name}>\n</result>\n`),
      ];
    });
    return [style.beforeResults, ...inside, style.afterResults];
  }

  const last = turns.at(-1);
  const goesOnAtOnce = last?.speaker === 'assistant' || (last?.speaker === 'results' && !gapAfterLastResult);
  return [
    ...turns.flatMap((turn, index) => {
      const inside = turn.speaker === 'results' ? results(turn) : spoken(turn);
      const opening = style.opening(turn.speaker, turns[index - 1]?.speaker, firstCharge(inside));
      const isPrefill = turn === last && turn.speaker === 'assistant';
      return [...opening, ...inside, ...(isPrefill ? [] : style.closing(turn.speaker))];
    }),
    ...(goesOnAtOnce ? [] : [style.reply(last?.speaker)]),
  ];
}

/** What a turn begins with, unless that is a marker. Reasoning that the provider drops is not there. */
function firstCharge(segments: readonly Segment[]): Charge | undefined {
  const first = segments.find(
    (each) => each.kind !== 'content' || (each.charge.tokens !== 0 && each.charge.text !== ''),
  );
  return first?.kind === 'content' ? first.charge : undefined;
}

interface Style {
  readonly opening: (speaker: Speaker, before: Speaker | undefined, first: Charge | undefined) => Segment[];
  readonly closing: (speaker: Speaker) => Segment[];
  readonly reply: (before: Speaker | undefined) => Segment;
  readonly beforeCalls: (followsText: boolean) => Segment[];
  readonly afterCalls: Segment;
  readonly beforeResults: Segment;
  readonly afterResults: Segment;
}

/** Up to Opus 4.7, turns are marked in plain text. Results stand inside the assistant's turn, which then goes on. */
const written: Style = {
  opening(speaker, before, first) {
    if (speaker === 'results') return [];
    if (speaker === 'assistant' && before === 'results') return [marker('messages', '\n\n')];
    const space = first && !first.text?.startsWith(' ') ? ' ' : '';
    return [marker('messages', `\n\n${speaker === 'assistant' ? 'Assistant' : 'Human'}:${space}`)];
  },
  closing: () => [],
  reply: (before) => marker('reply', before === 'results' ? '\n\n' : '\n\nAssistant:'),
  beforeCalls: () => [marker('calls', `\n\n<${namespace}:function_calls>\n`)],
  afterCalls: marker('calls', `</${namespace}:function_calls>`),
  beforeResults: marker('calls', '\n<function_results>'),
  afterResults: marker('calls', '</function_results>'),
};

/** From Opus 4.8, special tokens mark them. */
const special: Style = {
  opening: (speaker) => [unseen('messages', speaker === 'system' ? 2 : 1)],
  closing: (speaker) => (speaker === 'human' ? [marker('messages', '\n\n')] : [unseen('messages', 1)]),
  reply: () => unseen('reply', 2),
  beforeCalls: (followsText) => [marker('calls', followsText ? '\n\n' : ''), unseen('calls', 1)],
  afterCalls: unseen('calls', 1),
  beforeResults: unseen('calls', 1),
  afterResults: unseen('calls', 1),
};
