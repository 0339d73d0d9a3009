import * as vscode from 'vscode';
import { holdTitles } from '../../views/hold-notices';
import type { ChatRow, ListView } from '../list/list-row';
import { readCaptureSettings } from '../settings/settings';
import { throttled } from '../throttled';
import type { Capturing } from './capturing';

/** Keeps up to date what the status bar, the list's title and the menus say of capture. */
export function captureStatus(capturing: Capturing, { view }: ListView): vscode.Disposable {
  const { capture } = capturing;
  const status = vscode.window.createStatusBarItem('contextInspector.capture', vscode.StatusBarAlignment.Right, 99);
  Object.assign(status, { name: 'Context Inspector: Capture', command: 'contextInspector.showCaptured' });
  let lastContext = '';
  const update = () => {
    const { length: held } = capture.waiting;
    const { isOn, storedBytes } = capturing;
    const { hold, megabytes } = readCaptureSettings();
    status.text = held ? `$(debug-pause) ${held} captured, held` : '$(radio-tower) Capturing';
    status.tooltip = `${holdTitles[hold]}. Click to inspect.`;
    status.backgroundColor = held ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    if (isOn || held) status.show();
    else status.hide();
    view.description = storedBytes < 1e6 ? undefined : `${Math.round(storedBytes / 1e6)} of ${megabytes} MB used`;
    const context = `${isOn} ${held > 0}`;
    if (context === lastContext) return;
    lastContext = context;
    void vscode.commands.executeCommand('setContext', 'contextInspector.capturing', isOn);
    void vscode.commands.executeCommand('setContext', 'contextInspector.captureHeld', held > 0);
  };
  capturing.tidy();
  return vscode.Disposable.from(status, capturing.onDidChange(throttled(20, update)));
}

export async function deleteCaptured(capturing: Capturing, { file, title }: ChatRow): Promise<void> {
  const detail = 'Its log is removed from the disk, and your changes to its requests no longer apply.';
  if (await vscode.window.showWarningMessage(`Delete “${title}”?`, { modal: true, detail }, 'Delete'))
    await capturing.delete(file);
}
