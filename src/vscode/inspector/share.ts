import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { Chat } from '../../rounds/chat';
import { newChatFile } from '../../rounds/log/chat-list';
import { isCaptured } from '../../rounds/transcript';
import { htmlOf } from '../../views/export/html';
import { markdownOf } from '../../views/export/markdown';
import type { History } from '../../views/inspector/sent-rounds';
import { InputError } from '../../workspace/errors';
import type { Chats } from '../chat/chats';
import { withoutLinks } from '../report-errors';

export async function exportChat(chats: Chats, file: string, extensionUri: vscode.Uri): Promise<void> {
  const history = existsSync(file) ? await chats.history(file) : undefined;
  if (!history?.chat.transcript.allRounds.length) throw new InputError('This chat has sent no round yet.');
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
      make: () => readFile(file, 'utf8'),
    },
  ];
  // A captured chat has requests, and no messages of its own to make a transcript of.
  const picked = await vscode.window.showQuickPick(items.slice(Number(isCaptured(history.chat.transcript))), {
    title: 'Export Chat',
  });
  if (!picked) return;
  const defaultUri = vscode.Uri.file(
    path.join(chats.session.environment.sources().folders[0]?.path ?? homedir(), picked.name),
  );
  const target = await vscode.window.showSaveDialog({ title: 'Export Chat', defaultUri });
  if (!target) return;
  await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Exporting the chat' },
    async () => vscode.workspace.fs.writeFile(target, Buffer.from(await picked.make(history))),
  );
  void vscode.window.showInformationMessage(withoutLinks(`The chat is exported to ${target.fsPath}.`));
}

export async function importChat(chats: Chats, clicked: unknown, capturedDirectory: string): Promise<void> {
  const [file] =
    clicked instanceof vscode.Uri ? [clicked] : ((await vscode.window.showOpenDialog({ title: 'Import Chat' })) ?? []);
  if (!file) return;
  const { chat } = await chats.history(file.fsPath);
  if (isCaptured(chat.transcript)) {
    const copy = await Chat.create(newChatFile(capturedDirectory), chat.written);
    return vscode.commands.executeCommand('contextInspector.showCaptured', copy.file);
  }
  await chats.import(chat);
  await vscode.commands.executeCommand('contextInspector.openChat');
}
