import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { roundsOf } from '../history/transcript';
import { htmlOf } from '../views/export/html';
import { markdownOf } from '../views/export/markdown';
import type { History } from '../views/sent-rounds';
import { InputError } from '../workspace/errors';
import type { Chats } from './chats';
import { withoutLinks } from './report-errors';

export async function exportChat(chats: Chats, extensionUri: vscode.Uri): Promise<void> {
  const { chat, environment } = chats.session;
  if (!roundsOf(chat.transcript).length) throw new InputError('This chat has sent no round yet.');
  const assets = path.join(extensionUri.fsPath, 'dist', 'webview');
  const items: (vscode.QuickPickItem & { name: string; make: (history: History) => Promise<string> | string })[] = [
    {
      label: 'Markdown transcript',
      description: 'messages, calls, results and your notes',
      name: 'chat.md',
      make: (saved) => markdownOf(saved.chat),
    },
    {
      label: 'Web page',
      description: 'the inspector, read-only, with every prompt',
      name: 'chat.html',
      make: (saved) => htmlOf(saved, assets, false),
    },
    {
      label: 'Counts only',
      description: 'the same page, with none of the text',
      name: 'counts.html',
      make: (saved) => htmlOf(saved, assets, true),
    },
    {
      label: 'Chat file',
      description: 'the whole log, for Import Chat',
      name: 'chat.jsonl',
      make: () => readFile(chat.file, 'utf8'),
    },
  ];
  const picked = await vscode.window.showQuickPick(items, { title: 'Export Chat' });
  if (!picked) return;
  const defaultUri = vscode.Uri.file(path.join(environment.sources().folders[0]?.path ?? homedir(), picked.name));
  const target = await vscode.window.showSaveDialog({ title: 'Export Chat', defaultUri });
  if (!target) return;
  await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Exporting the chat' },
    async () => vscode.workspace.fs.writeFile(target, Buffer.from(await picked.make(await chats.history(chat.file)))),
  );
  void vscode.window.showInformationMessage(withoutLinks(`The chat is exported to ${target.fsPath}.`));
}

export async function importChat(chats: Chats, clicked: unknown): Promise<void> {
  const [file] =
    clicked instanceof vscode.Uri ? [clicked] : ((await vscode.window.showOpenDialog({ title: 'Import Chat' })) ?? []);
  if (!file) return;
  await chats.import(file.fsPath);
  await vscode.commands.executeCommand('contextInspector.openChat');
}
