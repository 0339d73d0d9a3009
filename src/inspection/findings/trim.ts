/** The fix that keeps one end of a long text, and records which of its lines are lost. */
import type { Lines, PartInfo } from '../../request/part';
import { figure } from '../../shared/numbers';
import { sourceLine, type Fix, type InspectedPart } from '../inspection';

export interface Allowance {
  readonly end: 'first' | 'last';
  /** With the heading, if the text has one. */
  readonly characters: number;
  readonly lines?: number;
  /** What the text has to fit, as the user reads it. */
  readonly limit: string;
}

const markOf = (characters: number) => `[${figure(characters)} characters are cut here.]`;
const markPattern = /^\[([\d,]+) characters are cut here\.\]\n|\n\[([\d,]+) characters are cut here\.\]$/;

const lineCount = (text: string) => text.split('\n').length;

/** Gives nothing if none of the text would stay, or none would go. */
export function trim(part: InspectedPart, { end, characters, lines = Infinity, limit }: Allowance): Fix[] {
  const { heading, body, closing, cutBefore } = unframed(part);
  const room = characters - heading.length;
  if (room <= 0) return [];
  const { text: staying, isWithinLine } = (end === 'first' ? startOf : endOf)(body, room, lines);
  if (!staying || staying === body) return [];
  const mark = markOf(cutBefore + body.length - staying.length);
  const keptLines = lineCount(staying);
  const amount = isWithinLine
    ? `${figure(staying.length)} characters`
    : keptLines === 1
      ? 'line'
      : `${figure(keptLines)} lines`;
  // The user's own text has no lines of the original to name.
  const isOriginal = !part.edited || part.trimmed;
  const all = linesOfBody(part, heading, body);
  return [
    {
      kind: 'choice',
      label: `Keep the ${end} ${amount}`,
      choice: {
        kind: 'edit',
        target: part.key,
        text: heading + (end === 'first' ? `${staying}\n${mark}` : `${mark}\n${staying}`) + closing,
        trimmed: isOriginal ? { ...divided(all, end, keptLines, isWithinLine), limit } : undefined,
      },
    },
  ];
}

/** The code fence or the tag around a text stays, so that what follows is not taken to be inside it. */
function unframed({ text, source, trimmed }: InspectedPart) {
  const [closing = '', fence, tag] = /\n(?:(`{3,})|<\/([\w-]+)>)$/.exec(text.slice(-100)) ?? [];
  const firstLines = text.split('\n', 3).slice(0, -1);
  const opener = firstLines.findIndex((line) => closing && line.startsWith(fence ?? `<${tag}`));
  // A heading that no fence follows ends with an empty line.
  const gap = source?.headingLines === undefined ? -1 : firstLines.indexOf('');
  const last = gap < 0 || (opener >= 0 && opener < gap) ? opener : gap;
  const heading = firstLines
    .slice(0, last + 1)
    .map((line) => `${line}\n`)
    .join('');
  const marked = text.slice(heading.length, text.length - closing.length);
  const [, atStart, atEnd] = (trimmed && markPattern.exec(marked)) ?? [];
  return {
    heading,
    body: trimmed ? marked.replace(markPattern, '') : marked,
    closing,
    cutBefore: Number((atStart ?? atEnd ?? '').replaceAll(',', '')),
  };
}

/** Whole lines, unless that would give up most of the room, as it would for a minified file. */
function startOf(body: string, room: number, mostLines: number) {
  const lines = body.slice(0, room + 1).split('\n');
  const whole = (body.length > room ? lines.slice(0, -1) : lines).slice(0, mostLines);
  const text = whole.join('\n');
  const isWithinLine = body.length > room && whole.length < mostLines && text.length < room / 2;
  return { text: isWithinLine ? body.slice(0, room).replace(/[\ud800-\udbff]$/, '') : text, isWithinLine };
}

function endOf(body: string, room: number, mostLines: number) {
  const lines = body.slice(-room - 1).split('\n');
  const whole = (body.length > room ? lines.slice(1) : lines).slice(-mostLines);
  const text = whole.join('\n');
  const isWithinLine = body.length > room && whole.length < mostLines && text.length < room / 2;
  return { text: isWithinLine ? body.slice(-room).replace(/^[\udc00-\udfff]/, '') : text, isWithinLine };
}

/** Those of its file if it has one, and with those that an earlier trim took. */
function linesOfBody(part: InspectedPart, heading: string, body: string): Lines {
  const { source, trimmed } = part;
  if (trimmed) return [Math.min(trimmed.kept[0], trimmed.lost[0]), Math.max(trimmed.kept[1], trimmed.lost[1])];
  const first = source ? sourceLine(part, heading.length) : 1;
  return [first, first + lineCount(body) - 1];
}

/** A line that is cut in two is both kept and lost. */
function divided(
  [first, last]: Lines,
  end: Allowance['end'],
  keptLines: number,
  isWithinLine: boolean,
): Omit<NonNullable<PartInfo['trimmed']>, 'limit'> {
  const wholeLines = keptLines - Number(isWithinLine);
  return end === 'first'
    ? { kept: [first, first + keptLines - 1], lost: [first + wholeLines, last] }
    : { kept: [last - keptLines + 1, last], lost: [first, last - wholeLines] };
}
