import { because, placeLabel, type Lines, type PartInfo, type Snapshot } from '../../request/part';
import { InputError, reasonOf } from '../../workspace/errors';
import { checkMayLoad } from '../../workspace/exclusion/may-load';
import { linesOf, readTextFile, replacementMark } from '../../workspace/text-file';
import { shownPath, type Workspace } from '../../workspace/workspace';

export interface FileSource extends Pick<PartInfo, 'key' | 'layer' | 'author'> {
  readonly file: string;
  readonly lines?: Lines;
  /** Set when the workspace named the file and the user did not, so that it may neither lead outside nor be excluded. */
  readonly confined?: boolean;
}

/** A file's text as a part. A file that cannot be used is a part too: left out, with the reason. */
export async function snapshotFile(workspace: Workspace, from: FileSource): Promise<Snapshot> {
  const { file, lines, confined, ...identity } = from;
  const path = shownPath(workspace, file);
  const info = { ...identity, label: placeLabel(path, lines), source: { file, path, lines } };
  try {
    if (confined) await checkMayLoad(workspace, file);
    const { text: whole, unsaved, replaced } = await readTextFile(workspace, file);
    const text = lines ? cutLines(whole, lines) : whole.replace(/\n$/, '');
    if (replaced && text.includes(replacementMark)) return { ...info, text, notes: ['unreadable bytes replaced'] };
    return { ...info, text, ...(unsaved && { notes: ['unsaved'] }) };
  } catch (error) {
    return { ...info, text: '', leftOut: because(reasonOf(error)) };
  }
}

function cutLines(text: string, [first, last]: Lines): string {
  const all = linesOf(text);
  if (first > all.length) throw new InputError(`the file has only ${all.length} lines`);
  return all.slice(first - 1, last).join('\n');
}

/** Puts the file's text in a frame, and notes by how many lines that moves it. `skipped` lines of the file are not in it. */
export function framed(part: Snapshot, before: string, text: string, after = '', skipped = 0): Snapshot {
  const source = part.source && { ...part.source, headingLines: before.split('\n').length - 1 - skipped };
  return { ...part, source, text: before + text + after };
}
