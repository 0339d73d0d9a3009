import * as z from 'zod';
import { linesSchema, placeLabel } from '../../../request/part';
import { shownPath, type Workspace } from '../../../workspace/workspace';

/** Something that can be attached. A pasted image has no file, so it carries its bytes. */
const attachableSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('file'), file: z.string(), lines: linesSchema.optional() }),
  z.object({ kind: z.literal('folder'), file: z.string() }),
  z.object({ kind: z.literal('diff') }),
  z.object({ kind: z.literal('problems') }),
  z.object({ kind: z.literal('image'), name: z.string(), base64: z.string() }),
]);
export type Attachable = z.infer<typeof attachableSchema>;

/** Its documents' keys start with its id, so the user's choices follow it from one draft or message to another. */
export const attachmentSchema = attachableSchema.and(z.object({ id: z.string() }));
export type Attachment = z.infer<typeof attachmentSchema>;

export const documentKey = ({ id }: Attachment): string => `${id}|`;
export const attachmentIdOf = (document: string): string | undefined => document.split('|')[0];

export function attachmentLabel(workspace: Workspace, attachable: Attachable): string {
  switch (attachable.kind) {
    case 'file':
      return placeLabel(shownPath(workspace, attachable.file), attachable.lines);
    case 'folder':
      return `${shownPath(workspace, attachable.file)}/`;
    case 'diff':
      return 'Git diff';
    case 'problems':
      return 'Problems';
    case 'image':
      return attachable.name;
  }
}
