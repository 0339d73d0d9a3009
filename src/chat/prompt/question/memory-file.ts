/** A memory is a Markdown list. The notes under a heading that says "Pinned" go with every question. */
import type { Lines } from '../../../request/part';
import { linesOf } from '../../../workspace/text-file';

export interface Note {
  readonly text: string;
  readonly lines: Lines;
  readonly pinned: boolean;
  readonly indent: number;
}

export const emptyMemory = '# Memory\n\n## Pinned\n\n## Notes\n';

const bullet = /^\s*(?:[-*+]|\d+[.)])\s+/;

/** `strays` are the lines that start text which is no note, no heading and no comment. */
export function notesIn(text: string): { notes: Note[]; strays: number[] } {
  const notes: Note[] = [];
  const strays: number[] = [];
  /** The level of the heading that pins. */
  let pinnedAt = 0;
  /** The note that a line may continue. */
  let open: Note | undefined;
  let inParagraph = false;
  const visible = text.replace(/^[ \t]*<!--[^]{0,10000}?-->/gm, (comment) => comment.replace(/[^\n]/g, ''));
  linesOf(visible).forEach((line, index) => {
    const level = /^(#{1,6})\s/.exec(line)?.[1]?.length;
    const isText = !level && !/^\s*([-*+]|-{3,})?\s*$/.test(line);
    const indent = line.search(/\S/);
    if (level) {
      if (!pinnedAt || level <= pinnedAt) pinnedAt = /(?<!not )\bpinned\b/i.test(line) ? level : 0;
      open = undefined;
    } else if (
      isText &&
      open &&
      (indent > open.indent + 1 || line.startsWith('\t') || (inParagraph && !bullet.test(line)))
    ) {
      open = {
        ...open,
        text: `${open.text}\n${line.trim()}`,
        lines: [open.lines[0], index + 1],
      };
      notes[notes.length - 1] = open;
    } else if (isText && bullet.test(line)) {
      open = { text: line.trim().replace(bullet, ''), lines: [index + 1, index + 1], pinned: pinnedAt > 0, indent };
      notes.push(open);
    } else if (isText && !inParagraph) {
      strays.push(index + 1);
      open = undefined;
    }
    inParagraph = isText;
  });
  return { notes, strays };
}

export const oneLine = (note: string): string => note.trim().replace(bullet, '').replace(/\s+/g, ' ');

/** Two notes with the same essence are one note. A model may quote one as the prompt has it. */
export const essence = (note: string): string =>
  oneLine(note)
    .replace(/^Remembered: |[.!\s]+$/g, '')
    .normalize()
    .toLowerCase();

const copiesOf = (text: string, note: string) =>
  notesIn(text).notes.filter((each) => essence(each.text) === essence(note));

export const hasNote = (text: string, note: string): boolean => copiesOf(text, note).length > 0;

/** A new note follows the last one that is not pinned. One that is there already is not added again. */
export function withNewNote(text: string, note: string): string {
  if (hasNote(text, note)) return text;
  const last = notesIn(text).notes.findLast(({ pinned }) => !pinned);
  if (last) return text.split('\n').toSpliced(last.lines[1], 0, lineFor(note, last)).join('\n');
  const start = text.trim() ? `${text.trimEnd()}\n` : emptyMemory;
  const heading = notesIn(`${start}\n- x`).notes.at(-1)?.pinned ? '\n# Notes\n' : '';
  return `${start}${heading}\n${lineFor(note)}\n`;
}

const lineFor = (note: string, beside?: Note) => `${' '.repeat(beside?.indent ?? 0)}- ${oneLine(note)}`;

/** Every copy of the old note goes. A replacement takes the place of the first, unless it is there already. */
export function withNoteReplaced(text: string, old: string, replacement: string): string {
  const copies = copiesOf(text, old);
  const isNeeded = replacement !== '' && (essence(replacement) === essence(old) || !hasNote(text, replacement));
  const lines = text.split('\n');
  for (const copy of copies.toReversed()) {
    const [first, last] = copy.lines;
    lines.splice(first - 1, last - first + 1, ...(isNeeded && copy === copies[0] ? [lineFor(replacement, copy)] : []));
  }
  return lines.join('\n');
}
