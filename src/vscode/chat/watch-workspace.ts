import * as vscode from 'vscode';
import { section } from '../settings/settings';
import { fileOf } from '../sources';
import { throttled } from '../throttled';
import type { Chats } from './chats';

/** Tells the open chat of each change to the workspace or the settings. */
export function watchWorkspace(chats: Chats): vscode.Disposable {
  const changed = new Set<string>();
  const tell = throttled(150, () => {
    void chats.session.next.workspaceChanged([...changed]);
    changed.clear();
  });
  const onFile = (uri: vscode.Uri) => {
    const file = fileOf(uri);
    if (file && changed.add(file)) tell();
  };
  const onAnything = throttled(50, () => chats.session.next.workspaceChanged());
  const watcher = vscode.workspace.createFileSystemWatcher('**/*');
  return vscode.Disposable.from(
    watcher,
    watcher.onDidChange(onFile),
    watcher.onDidCreate(onFile),
    watcher.onDidDelete(onFile),
    vscode.workspace.onDidChangeTextDocument(({ document }) => onFile(document.uri)),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => onFile(uri)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => onFile(uri)),
    vscode.workspace.onDidChangeWorkspaceFolders(onAnything),
    vscode.workspace.onDidGrantWorkspaceTrust(onAnything),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(section) && onAnything()),
    vscode.languages.onDidChangeDiagnostics(
      () => chats.session.composer.draft.attachments.some(({ kind }) => kind === 'problems') && onAnything(),
    ),
  );
}
