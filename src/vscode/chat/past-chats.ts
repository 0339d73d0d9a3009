import * as vscode from 'vscode';
import type { OwnChats } from '../../chat/chats/own-chats';
import type { SavedChat } from '../../rounds/log/chat-list';
import { withoutIcons } from '../report-errors';

const rename = { iconPath: new vscode.ThemeIcon('edit'), tooltip: 'Rename' };
const remove = { iconPath: new vscode.ThemeIcon('trash'), tooltip: 'Delete' };

export async function showPastChats(chats: OwnChats): Promise<void> {
  for (;;) {
    const { chat, button } = (await pick(await chats.list(), chats.session.chat.file)) ?? {};
    if (!chat) return;
    if (button === rename) {
      const title = (await vscode.window.showInputBox({ title: 'Rename Chat', value: chat.title }))?.trim();
      if (title) await chats.rename(chat.file, title);
    } else if (button === remove) {
      const detail = 'Its log is removed from the disk. This cannot be undone.';
      if (await vscode.window.showWarningMessage(`Delete “${chat.title}”?`, { modal: true, detail }, 'Delete')) {
        await chats.delete(chat.file);
      }
    } else {
      await chats.open(chat.file);
      return vscode.commands.executeCommand('contextInspector.openChat');
    }
  }
}

function pick(
  saved: readonly SavedChat[],
  open: string,
): Promise<{ chat?: SavedChat; button?: vscode.QuickInputButton } | undefined> {
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { chat: SavedChat }>();
  picker.title = 'Past Chats';
  picker.placeholder = saved.length ? 'Choose a chat to open' : 'This workspace has no saved chats yet';
  picker.items = saved.map((chat) => ({
    label: withoutIcons(chat.title),
    description:
      chat.changed.toLocaleString(vscode.env.language, { dateStyle: 'medium', timeStyle: 'short' }) +
      (chat.file === open ? ' · open' : ''),
    buttons: chat.neverSent ? [remove] : [rename, remove],
    chat,
  }));
  return new Promise<Awaited<ReturnType<typeof pick>>>((resolve) => {
    picker.onDidAccept(() => resolve({ chat: picker.selectedItems[0]?.chat }));
    picker.onDidTriggerItemButton(({ item, button }) => resolve({ chat: item.chat, button }));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}
