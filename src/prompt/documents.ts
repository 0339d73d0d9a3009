import * as z from 'zod';
import { reasonOf } from '../workspace/errors';
import { uncommittedDiff } from '../workspace/git';
import { largestFileBytes } from '../workspace/text-file';
import { walk } from '../workspace/walk';
import { shownPath, type Workspace } from '../workspace/workspace';
import { snapshotFile } from './file-snapshot';
import { linesSchema, type Lines, type Snapshot } from './part';

export const attachmentSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('file'), file: z.string(), lines: linesSchema.optional() }),
  z.object({ kind: z.literal('folder'), file: z.string() }),
  z.object({ kind: z.literal('diff') }),
  z.object({ kind: z.literal('problems') }),
]);
export type Attachment = z.infer<typeof attachmentSchema>;

export interface Sources extends Workspace {
  /** The editor's Problems list, one a line. */
  readonly problems: () => string;
}

const mostFilesInFolder = 2000;

export function attachmentLabel(workspace: Workspace, attachment: Attachment): string {
  switch (attachment.kind) {
    case 'file':
      return shownPath(workspace, attachment.file) + (attachment.lines ? `:${attachment.lines.join('-')}` : '');
    case 'folder':
      return `${shownPath(workspace, attachment.file)}/`;
    case 'diff':
      return 'Git diff';
    case 'problems':
      return 'Problems';
  }
}

/** What the id of each of an attachment's documents starts with. */
export function attachmentPrefix(messageId: string, attachment: Attachment): string {
  const place = 'file' in attachment ? attachment.file : '';
  const lines = attachment.kind === 'file' ? (attachment.lines ?? []) : [];
  return `${messageId}/${attachment.kind}:${place}:${lines.join('-')}|`;
}

export async function gatherDocuments(
  sources: Sources,
  messageId: string,
  attachments: readonly Attachment[],
): Promise<Snapshot[]> {
  const gathered = await Promise.all(
    attachments.map((attachment) => {
      const id = attachmentPrefix(messageId, attachment);
      return gather(sources, id, attachment).catch((error: unknown) => [
        leftOut(id, attachmentLabel(sources, attachment), reasonOf(error)),
      ]);
    }),
  );
  const seen = new Set<string>();
  return gathered.flat().map((document) => {
    if (document.leftOut) return document;
    if (seen.has(document.label)) return { ...document, text: '', leftOut: 'it is attached twice' };
    seen.add(document.label);
    return document;
  });
}

export async function fileDocument(workspace: Workspace, id: string, file: string, lines?: Lines): Promise<Snapshot> {
  const part = await snapshotFile(workspace, { id, layer: 'documents', author: 'workspace', file, lines });
  return part.leftOut ? part : { ...part, text: fenced(`File ${part.label}`, part.text) };
}

async function gather(sources: Sources, id: string, attachment: Attachment): Promise<Snapshot[]> {
  switch (attachment.kind) {
    case 'file':
      return [await fileDocument(sources, id, attachment.file, attachment.lines)];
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

function textDocument(id: string, label: string, author: string, text: string, whenEmpty: string): Snapshot {
  return text ? { id, layer: 'documents', label, author, text: fenced(label, text) } : leftOut(id, label, whenEmpty);
}

function leftOut(id: string, label: string, reason: string): Snapshot {
  return { id, layer: 'documents', label, author: 'workspace', text: '', leftOut: reason };
}

/** The fence is longer than any run of backticks inside it, so that a document cannot close its own. */
function fenced(title: string, text: string): string {
  let longestRun = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longestRun = Math.max(longestRun, run.length);
  const fence = '`'.repeat(longestRun + 1);
  return `${title}:\n${fence}\n${text}\n${fence}`;
}
