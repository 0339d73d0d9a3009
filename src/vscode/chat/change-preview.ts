import path from 'node:path';
import * as vscode from 'vscode';
import type { CallQuestion } from '../../chat/calls/call-gate';
import { throttled } from '../throttled';
import type { Chats } from './chats';

const scheme = 'context-inspector-change';

/** Shows the diff of a write while it waits for the user, and closes it afterwards. */
export class ChangePreview {
  private shown: CallQuestion | undefined;
  private readonly listeners: vscode.Disposable;

  constructor(chats: Chats) {
    const provideTextDocumentContent = ({ query }: vscode.Uri) =>
      this.shown?.change?.[query.startsWith('before') ? 'before' : 'after'];
    const follow = throttled(0, async () => {
      const { question } = chats.session.gate;
      if (question === this.shown) return;
      const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
      this.shown = question;
      await vscode.window.tabGroups.close(
        tabs.filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.scheme === scheme),
        true,
      );
      await this.reveal();
    });
    this.listeners = vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(scheme, { provideTextDocumentContent }),
      chats.onDidChange(follow),
    );
  }

  async reveal(): Promise<void> {
    const { id, change } = this.shown ?? {};
    if (!change) return;
    const name = path.basename(change.file);
    const side = (which: string) => vscode.Uri.from({ scheme, path: `/${name}`, query: `${which}-${id}` });
    await vscode.commands.executeCommand('vscode.diff', side('before'), side('after'), `${name} (proposed)`, {
      preserveFocus: true,
      preview: false,
    });
  }

  dispose(): void {
    this.listeners.dispose();
  }
}
