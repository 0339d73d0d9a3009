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

export interface RankedNotes {
  readonly pinned: readonly Snapshot[];
  /** Those that fit the question come first. */
  readonly others: readonly { readonly part: Snapshot; readonly hit: Hit }[];
  readonly problems: readonly Snapshot[];
}

export async function rankNotes(
  workspace: Workspace,
  files: readonly MemoryFile[],
  rank: (texts: readonly string[]) => Promise<Hit[]>,
): Promise<RankedNotes> {
  const read = await Promise.all(
    files.filter(({ file }) => existsSync(file)).map((each) => readMemory(workspace, each)),
  );
  const notes = [...new Map(read.flatMap((each) => each.notes).map((each) => [each.part.key, each])).values()];
  const unpinned = notes.filter(({ pinned }) => !pinned);
  const hits = (await rank(unpinned.map(({ note }) => note))).sort((a, b) => Number(b.fits) - Number(a.fits));
  return {
    pinned: notes.flatMap(({ part, pinned }) => (pinned ? { ...part, pinned } : [])),
    others: hits.flatMap((hit) => {
      const { part } = unpinned[Number(hit.file)] ?? {};
      return part ? { hit, part: { ...part, match: matchOf(hit) } } : [];
    }),
    problems: read.flatMap(({ problems }) => problems),
  };
}

/** The pinned notes, the few that fit best, and the next few as spares. `sent` is the prompt so far, with what the user switched off. */
export function memoryFor({ pinned, others, problems }: RankedNotes, sent: readonly Part[]): Snapshot[] {
  // A note's key ends with a hash of its text, which an edit in this chat does not change.
  const ownKey = ({ key }: PartInfo) => key.slice(key.lastIndexOf('note/'));
  const earlier = sent.filter(({ layer }) => layer === 'memory');
  const known = new Set(earlier.map(ownKey));
  const switchedOff = new Set(earlier.filter(isSwitchedOff).map(ownKey));
  const offered = others.filter(({ part }) => !switchedOff.has(part.key));
  const chosen = Math.min(mostChosen, offered.filter(({ hit }) => hit.fits).length);
  const ranked = offered.slice(0, chosen + mostMissed).map(({ part, hit }, place) => {
    if (known.has(part.key)) return { ...part, leftOut: because('it is in the prompt already') };
    return place < chosen ? part : asSpare(part, hit.fits ? `${mostChosen} notes fit better` : tooFewWords(hit));
  });
  return [...pinned.filter(({ key }) => !known.has(key)), ...ranked, ...problems];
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
