/** A memory is a Markdown list. The notes under a heading that says "Pinned" go with every question. */
import { linesOf } from '../workspace/text-file';
import type { Lines } from './part';

export interface Note {
  readonly text: string;
  readonly lines: Lines;
  readonly pinned: boolean;
}

export const emptyMemory = '# Memory\n\n## Pinned\n\n## Notes\n';

const bullet = /^ ?(?:[-*+]|\d+[.)])\s+/;

/** `strays` are the lines that start text which is no note, no heading and no comment. */
export function notesIn(text: string): { notes: Note[]; strays: number[] } {
  const notes: Note[] = [];
  const strays: number[] = [];
  let [pinned, inNote, inStray] = [false, false, false];
  linesOf(text.replace(/<!--[^]*?(-->|$)/g, (comment) => comment.replace(/[^\n]/g, ''))).forEach((line, index) => {
    const last = notes.at(-1);
    const isHeading = /^#{1,6}\s/.test(line);
    if (isHeading) pinned = /\bpinned\b/i.test(line) && !/\bnot pinned\b/i.test(line);
    if (isHeading || !line.trim() || /^\s*([-*+]|-{3,})\s*$/.test(line)) inNote = inStray = false;
    else if (last && (/^\s{2}|^\t/.test(line) || (inNote && !bullet.test(line)))) {
      notes[notes.length - 1] = { ...last, text: `${last.text}\n${line.trim()}`, lines: [last.lines[0], index + 1] };
    } else if (bullet.test(line.trimStart())) {
      notes.push({ text: line.trim().replace(bullet, ''), lines: [index + 1, index + 1], pinned });
      inNote = true;
    } else if (!inStray) inStray = strays.push(index + 1) > 0;
  });
  return { notes, strays };
}

export const oneLine = (note: string): string =>
  note.trim().replace(bullet, '').replace(/\s+/g, ' ').replaceAll('<!--', '<! --');

/** A new note is not pinned, even where the file ends among the pinned ones. */
export function withNewNote(text: string, note: string): string {
  const start = text.trim() ? `${text.trimEnd()}\n` : emptyMemory;
  const opening = notesIn(`${start}- x`).notes.at(-1)?.pinned ? `${start}\n## Notes\n` : start;
  return `${opening}${/^#.*\n$/.test(opening.slice(opening.trimEnd().lastIndexOf('\n') + 1)) ? '\n' : ''}- ${oneLine(note)}\n`;
}

export function withoutNote(text: string, { lines: [first, last] }: Note): string {
  return text
    .split('\n')
    .toSpliced(first - 1, last - first + 1)
    .join('\n');
}
