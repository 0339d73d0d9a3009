import { existsSync } from 'node:fs';
import path from 'node:path';
import {
  asBroken,
  asSpare,
  because,
  excerpt,
  isSwitchedOff,
  placeLabel,
  type Part,
  type PartInfo,
  type Snapshot,
} from '../../../request/part';
import { findInAnyCase } from '../../../workspace/text-file';
import type { Workspace } from '../../../workspace/workspace';
import type { Hit } from '../../retrieval/rank';
import { hashOf } from '../../retrieval/words';
import { snapshotFile } from '../file-snapshot';
import { notesIn, oneLine } from './memory-file';
import { matchOf, tooFewWords } from './passages';

export interface MemoryFile {
  readonly file: string;
  readonly personal: boolean;
}

const memoryPath = '.context-inspector/memory.md';
const mostNotes = 2000;
const mostChosen = 3;
const mostMissed = 3;

/** One for each folder, and then the user's own. They need not exist. */
export async function memoryFiles({ folders }: Workspace, personal: string | undefined): Promise<MemoryFile[]> {
  const ofFolders = folders.map(async (folder) => ({
    file: (await findInAnyCase(folder.path, memoryPath)) ?? path.join(folder.path, memoryPath),
    personal: false,
  }));
  return [...(await Promise.all(ofFolders)), ...(personal ? [{ file: personal, personal: true }] : [])];
}

/** The pinned notes, the few that fit best, and the next few as spares. `sent` is the prompt so far, with what the user switched off. */
export async function memoryFor(
  workspace: Workspace,
  files: readonly MemoryFile[],
  sent: readonly Part[],
  rank: (texts: readonly string[]) => Promise<Hit[]>,
): Promise<Snapshot[]> {
  const read = await Promise.all(
    files.filter(({ file }) => existsSync(file)).map((each) => readMemory(workspace, each)),
  );
  // A note's key ends with a hash of its text, which an edit in this chat does not change.
  const ownKey = ({ key }: PartInfo) => key.slice(key.lastIndexOf('note/'));
  const earlier = sent.filter(({ layer }) => layer === 'memory');
  const known = new Set(earlier.map(ownKey));
  const switchedOff = new Set(earlier.filter(isSwitchedOff).map(ownKey));
  const isKnown = ({ key }: Snapshot) => known.has(key);
  const distinct = new Map(read.flatMap((each) => each.notes).map((each) => [each.part.key, each]));
  const notes = [...distinct.values()].filter(({ part }) => !switchedOff.has(part.key));
  const unpinned = notes.filter(({ pinned }) => !pinned);
  const hits = (await rank(unpinned.map(({ note }) => note))).sort((a, b) => Number(b.fits) - Number(a.fits));
  const chosen = Math.min(mostChosen, hits.filter(({ fits }) => fits).length);
  const ranked = hits.slice(0, chosen + mostMissed).flatMap((hit, place) => {
    const { part } = unpinned[Number(hit.file)] ?? {};
    if (!part) return [];
    const scored = { ...part, match: matchOf(hit) };
    return place < chosen || isKnown(part)
      ? scored
      : asSpare(scored, hit.fits ? `${mostChosen} notes fit better` : tooFewWords(hit));
  });
  const pinned = notes.flatMap(({ part, pinned }) => (pinned && !isKnown(part) ? [{ ...part, pinned: true }] : []));
  return [
    ...pinned,
    ...ranked.map((part) => (isKnown(part) ? { ...part, leftOut: because('it is in the prompt already') } : part)),
    ...read.flatMap(({ problems }) => problems),
  ];
}

async function readMemory(workspace: Workspace, { file, personal }: MemoryFile) {
  const author = personal ? 'you' : 'your team';
  const read = await snapshotFile(workspace, {
    key: `memory/${file}`,
    layer: 'memory',
    author,
    file,
    confined: !personal,
  });
  const name = personal ? 'Personal memory' : read.label;
  const { notes, strays } = notesIn(read.text);
  const problem = (line: number, reason: string): Snapshot => ({
    ...read,
    key: `${read.key}:${line}`,
    label: placeLabel(name, [line, line]),
    source: { file, path: name, lines: [line, line] },
    text: '',
    leftOut: because(reason, 'broken'),
  });
  const beyond = notes[mostNotes];
  return {
    notes: notes.slice(0, mostNotes).map(({ text, lines, pinned }) => ({
      note: text,
      pinned,
      part: {
        key: `note/${hashOf(oneLine(text))}`,
        layer: 'memory',
        author,
        label: excerpt(text),
        source: { file, path: name, lines },
        text: `Remembered: ${text}`,
      } satisfies Snapshot,
    })),
    problems: [
      ...(read.leftOut ? [asBroken({ ...read, label: name })] : []),
      ...strays.slice(0, 5).map((line) => problem(line, 'it is not a list item; start it with "- "')),
      ...(beyond ? [problem(beyond.lines[0], `only the first ${mostNotes} notes are searched`)] : []),
    ],
  };
}
