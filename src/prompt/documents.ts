import { InputError, reasonOf } from '../workspace/errors';
import { uncommittedDiff } from '../workspace/git';
import { describeImage, hasImageName } from '../workspace/image';
import { checkSize, largestFileBytes, readBytes } from '../workspace/text-file';
import { walk } from '../workspace/walk';
import { shownPath, type Workspace } from '../workspace/workspace';
import { attachmentLabel, documentId, type Attachment } from './attachment';
import { framed, snapshotFile } from './file-snapshot';
import type { Lines, Snapshot } from './part';

export interface Sources extends Workspace {
  /** The editor's Problems list, one a line. */
  readonly problems: () => string;
}

const mostFilesInFolder = 2000;

export async function gatherDocuments(sources: Sources, attachments: readonly Attachment[]): Promise<Snapshot[]> {
  const gathered = await Promise.all(
    attachments.map((attachment) => {
      const id = documentId(attachment);
      return gather(sources, id, attachment).catch((error: unknown) => [
        leftOut(id, attachmentLabel(sources, attachment), reasonOf(error)),
      ]);
    }),
  );
  const seen = new Set<string>();
  return gathered.flat().map((document) => {
    if (document.leftOut) return document;
    if (seen.has(document.label)) return leftOut(document.id, document.label, 'it is attached twice');
    seen.add(document.label);
    return document;
  });
}

export async function fileDocument(workspace: Workspace, id: string, file: string, lines?: Lines): Promise<Snapshot> {
  const part = await snapshotFile(workspace, { id, layer: 'documents', author: 'workspace', file, lines });
  return part.leftOut ? part : fenced(part, `File ${part.label}`);
}

async function gather(sources: Sources, id: string, attachment: Attachment): Promise<Snapshot[]> {
  switch (attachment.kind) {
    case 'file': {
      const { file, lines } = attachment;
      if (!hasImageName(file)) return [await fileDocument(sources, id, file, lines)];
      const path = shownPath(sources, file);
      const document = await readBytes(file)
        .then((bytes) => imageDocument(id, path, 'workspace', bytes))
        .catch((error: unknown) => leftOut(id, path, reasonOf(error)));
      return [{ ...document, source: { file, path } }];
    }
    case 'image':
      return [imageDocument(id, attachment.name, 'you', Buffer.from(attachment.base64, 'base64'))];
    case 'folder':
      return folderDocuments(sources, id, attachment.file);
    case 'diff':
      return diffDocuments(sources, id);
    case 'problems':
      return [textDocument(id, 'Problems', 'editor', sources.problems(), 'the Problems list is empty')];
  }
}

async function folderDocuments(workspace: Workspace, id: string, directory: string): Promise<Snapshot[]> {
  const documents: Snapshot[] = [];
  const folderLabel = `${shownPath(workspace, directory)}/`;
  let bytes = 0;
  for await (const { file, skipped } of walk(workspace, directory)) {
    const label = shownPath(workspace, file);
    const document = skipped ? leftOut(id + label, label, skipped) : await fileDocument(workspace, id + label, file);
    bytes += Buffer.byteLength(document.text);
    if (documents.length === mostFilesInFolder || bytes > largestFileBytes) {
      const reason = `it holds over ${mostFilesInFolder} files or 16 MB of text; attach a smaller folder`;
      return [leftOut(id, folderLabel, reason)];
    }
    documents.push(document);
  }
  return documents.length ? documents : [leftOut(id, folderLabel, 'it is empty')];
}

async function diffDocuments(workspace: Workspace, id: string): Promise<Snapshot[]> {
  if (!workspace.folders.length) return [leftOut(id, 'Git diff', 'no folder is open')];
  const perFolder = workspace.folders.map(async (folder) => {
    const label = workspace.folders.length > 1 ? `Git diff of ${folder.name}` : 'Git diff';
    try {
      const { diff, excluded } = await uncommittedDiff(workspace, folder);
      return [
        textDocument(id + folder.name, label, 'git', diff.trimEnd(), 'no tracked file has changed'),
        ...excluded.map((file) =>
          leftOut(`${id}${folder.name}/${file}`, `${label}: ${file}`, 'the configuration excludes it'),
        ),
      ];
    } catch (error) {
      return [leftOut(id + folder.name, label, reasonOf(error))];
    }
  });
  return (await Promise.all(perFolder)).flat();
}

function imageDocument(id: string, label: string, author: string, bytes: Buffer): Snapshot {
  checkSize(bytes.length, largestFileBytes);
  const described = describeImage(bytes);
  if (!described) throw new InputError('it is not a PNG, JPEG, GIF or WebP image');
  const { mediaType, width, height } = described;
  if (Math.max(width, height) > 8000)
    throw new InputError('it is over 8,000 pixels long, which not every provider takes');
  return {
    id,
    layer: 'documents',
    label,
    author,
    notes: [`${width} × ${height}`],
    text: '',
    image: { mediaType, base64: bytes.toString('base64') },
  };
}

function textDocument(id: string, label: string, author: string, text: string, whenEmpty: string): Snapshot {
  return text ? fenced({ id, layer: 'documents', label, author, text }, label) : leftOut(id, label, whenEmpty);
}

function leftOut(id: string, label: string, reason: string): Snapshot {
  return { id, layer: 'documents', label, author: 'workspace', text: '', leftOut: reason };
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
