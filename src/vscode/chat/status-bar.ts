import * as vscode from 'vscode';
import { figure } from '../../shared/numbers';
import { sideWords } from '../../views/chat/notices';
import { throttled } from '../throttled';
import type { Chats } from './chats';

/** The status bar item, and the context keys that menus and key bindings test. */
export function statusBar(chats: Chats): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('contextInspector.status', vscode.StatusBarAlignment.Right, 100);
  item.name = 'Context Inspector';
  let lastPhase = '';
  let hadChat = false;
  const update = throttled(20, () => {
    const { live, gate, side } = chats.session;
    const phase = side.hold ? ({ kind: 'held' } as const) : chats.session.runner.phase;
    if (phase.kind !== lastPhase)
      void vscode.commands.executeCommand('setContext', 'contextInspector.phase', phase.kind);
    lastPhase = phase.kind;
    const hasChat = chats.session.chat.saved;
    if (hasChat !== hadChat) void vscode.commands.executeCommand('setContext', 'contextInspector.hasChat', hasChat);
    hadChat = hasChat;
    if (!live) return;
    const tokens = `${figure(live.inspection.tokens)} tokens`;
    const held = phase.kind === 'held';
    item.text = held
      ? `$(debug-pause) Held: ${side.hold ? sideWords[side.hold.offered.purpose].title.toLowerCase() : tokens}`
      : `$(${phase.kind === 'idle' ? 'layers' : 'loading~spin'}) ${tokens}`;
    item.tooltip = `${held ? 'A request is waiting for you' : 'The prompt'} (${live.inspection.accuracy}). Click to inspect it.`;
    item.command = gate.question ? 'contextInspector.openChat' : 'contextInspector.inspectPrompt';
    if (gate.question) {
      item.text = '$(debug-pause) A tool call is waiting';
      item.tooltip = 'Click to open the chat.';
    }
    item.backgroundColor = held || gate.question ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  });
  return vscode.Disposable.from(item, chats.onDidChange(update));
}
