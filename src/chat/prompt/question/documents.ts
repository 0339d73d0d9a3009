import { because, placeLabel, type Lines, type Snapshot } from '../../../request/part';
import type { Attachment } from '../../../rounds/turns';
import { InputError, reasonOf } from '../../../workspace/errors';
import { uncommittedDiff } from '../../../workspace/git';
import { describeImage, hasImageName } from '../../../workspace/image';
import { checkSize, largestFileBytes, linesOf, readBytes, readTextFile } from '../../../workspace/text-file';
import { walk } from '../../../workspace/walk';
import { shownPath, type Workspace } from '../../../workspace/workspace';
import { framed, snapshotFile } from '../file-snapshot';
import { attachmentLabel, documentKey } from './attachment';
import { relocated } from './selection';

export interface Sources extends Workspace {
  /** The editor's Problems list, one a line. */
  readonly problems: () => string;
}

const mostFilesInFolder = 2000;

export async function gatherDocuments(sources: Sources, attachments: readonly Attachment[]): Promise<Snapshot[]> {
  const gathered = await Promise.all(
    attachments.map((attachment) => {
      const key = documentKey(attachment);
      return gather(sources, key, attachment).catch((error: unknown) => [
        leftOut(key, attachmentLabel(sources, attachment), reasonOf(error)),
      ]);
    }),
  );
  const seen = new Set<string>();
  return gathered.flat().map((document) => {
    if (document.leftOut) return document;
    if (seen.has(document.label)) return leftOut(document.key, document.label, 'it is attached twice');
    seen.add(document.label);
    return document;
  });
}

export async function fileDocument(workspace: Workspace, key: string, file: string, lines?: Lines): Promise<Snapshot> {
  const part = await snapshotFile(workspace, { key, layer: 'documents', author: 'workspace', file, lines });
  return part.leftOut ? part : fenced(part, `File ${part.label}`);
}

/** A selection is read where its lines are now. One from a chat that kept no anchor stays at its line numbers. */
export async function attachedFile(
  workspace: Workspace,
  key: string,
  { file, lines, anchor }: Pick<Extract<Attachment, { kind: 'file' }>, 'file' | 'lines' | 'anchor'>,
): Promise<Snapshot> {
  // Why a file cannot be read is said by its document.
  const read = anchor && (await readTextFile(workspace, file).catch(() => undefined));
  if (!lines || !read) return fileDocument(workspace, key, file, lines);
  const now = relocated(lines, anchor, linesOf(read.text));
  if (now) return fileDocument(workspace, key, file, now);
  const path = shownPath(workspace, file);
  const gone = leftOut(key, placeLabel(path, lines), 'the selected lines can no longer be found in the file');
  return { ...gone, source: { file, path, lines } };
}

async function gather(sources: Sources, key: string, attachment: Attachment): Promise<Snapshot[]> {
  switch (attachment.kind) {
    case 'file': {
      const { file } = attachment;
      if (!hasImageName(file)) return [await attachedFile(sources, key, attachment)];
      const path = shownPath(sources, file);
      const document = await readBytes(file)
        .then((bytes) => imageDocument(key, path, 'workspace', bytes))
        .catch((error: unknown) => leftOut(key, path, reasonOf(error)));
      return [{ ...document, source: { file, path } }];
    }
    case 'image':
      return [imageDocument(key, attachment.name, 'you', Buffer.from(attachment.base64, 'base64'))];
    case 'folder':
      return folderDocuments(sources, key, attachment.file);
    case 'diff':
      return diffDocuments(sources, key);
    case 'problems':
      return [textDocument(key, 'Problems', 'editor', sources.problems(), 'the Problems list is empty')];
  }
}

async function folderDocuments(workspace: Workspace, key: string, directory: string): Promise<Snapshot[]> {
  const documents: Snapshot[] = [];
  const folderLabel = `${shownPath(workspace, directory)}/`;
  let bytes = 0;
  for await (const { file, skipped } of walk(workspace, directory)) {
    const label = shownPath(workspace, file);
    const document = skipped ? leftOut(key + label, label, skipped) : await fileDocument(workspace, key + label, file);
    bytes += Buffer.byteLength(document.text);
    if (documents.length === mostFilesInFolder || bytes > largestFileBytes) {
      const reason = `it holds over ${mostFilesInFolder} files or 16 MB of text; attach a smaller folder`;
      return [leftOut(key, folderLabel, reason)];
    }
    documents.push(document);
  }
  return documents.length ? documents : [leftOut(key, folderLabel, 'it is empty')];
}

async function diffDocuments(workspace: Workspace, key: string): Promise<Snapshot[]> {
  if (!workspace.folders.length) return [leftOut(key, 'Git diff', 'no folder is open')];
  const perFolder = workspace.folders.map(async (folder) => {
    const label = workspace.folders.length > 1 ? `Git diff of ${folder.name}` : 'Git diff';
    try {
      const { diff, excluded } = await uncommittedDiff(workspace, folder);
      return [
        textDocument(key + folder.name, label, 'git', diff.trimEnd(), 'no tracked file has changed'),
        ...excluded.map((file) =>
          leftOut(`${key}${folder.name}/${file}`, `${label}: ${file}`, 'the configuration excludes it'),
        ),
      ];
    } catch (error) {
      return [leftOut(key + folder.name, label, reasonOf(error))];
    }
  });
  return (await Promise.all(perFolder)).flat();
}

function imageDocument(key: string, label: string, author: string, bytes: Buffer): Snapshot {
  checkSize(bytes.length, largestFileBytes);
  const described = describeImage(bytes);
  if (!described) throw new InputError('it is not a PNG, JPEG, GIF or WebP image');
  const { mediaType, width, height } = described;
  if (Math.max(width, height) > 8000)
    throw new InputError('it is over 8,000 pixels long, which not every provider takes');
  return {
    key,
    layer: 'documents',
    label,
    author,
    notes: [`${width} × ${height}`],
    text: '',
    image: { mediaType, base64: bytes.toString('base64') },
  };
}

function textDocument(key: string, label: string, author: string, text: string, whenEmpty: string): Snapshot {
  return text ? fenced({ key, layer: 'documents', label, author, text }, label) : leftOut(key, label, whenEmpty);
}

function leftOut(key: string, label: string, reason: string): Snapshot {
  return { key, layer: 'documents', label, author: 'workspace', text: '', leftOut: because(reason) };
}

/** Longer than any run of backticks in the text, so that the text cannot close it. */
export function fenceFor(text: string): string {
  let longestRun = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longestRun = Math.max(longestRun, run.length);
  return '`'.repeat(longestRun + 1);
}

function fenced(part: Snapshot, title: string): Snapshot {
  const fence = fenceFor(part.text);
  return framed(part, `${title}:\n${fence}\n`, part.text, `\n${fence}`);
}
