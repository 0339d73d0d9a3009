import { placeLabel } from '../../../request/part';
import type { Attachable, Attachment } from '../../../rounds/turns';
import { shownPath, type Workspace } from '../../../workspace/workspace';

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
