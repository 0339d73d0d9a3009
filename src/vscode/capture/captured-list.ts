/** The sidebar's list of captured chats, and the status bar's word on the proxy. */
import * as vscode from 'vscode';
import { listChats } from '../../rounds/log/chat-list';
import { captureHoldTitles } from '../../views/inspector/recorded-subject';
import { readCaptureSettings } from '../settings/settings';
import { throttled } from '../throttled';
import type { Capturing } from './capturing';

export interface Row {
  readonly file: string;
  readonly title: string;
  readonly detail: string;
  readonly icon: string;
}

const mostListed = 200;

export async function capturedRows({ capture, directory }: Capturing): Promise<Row[]> {
  const live = capture.chats
    .filter((each) => each.chat.saved || capture.holdIn(each))
    .reverse()
    .map((each): Row => {
      const held = capture.holdIn(each);
      const { length } = each.chat.transcript.allRounds;
      return {
        file: each.chat.file,
        title: each.title,
        detail: held ? 'held' : `${length} ${length === 1 ? 'round' : 'rounds'}`,
        icon: held ? 'debug-pause' : each.end.conversation.aside ? 'type-hierarchy-sub' : 'radio-tower',
      };
    });
  const saved = (await listChats(directory, mostListed)).filter(({ file }) => !live.some((row) => row.file === file));
  return [
    ...live,
    ...saved.map(({ file, title, changed: at }) => ({
      file,
      title,
      detail: at.toLocaleDateString(vscode.env.language),
      icon: 'history',
    })),
  ];
}

export const capturedItem = ({ file, title, detail, icon }: Row): vscode.TreeItem => ({
  id: file,
  label: title,
  description: detail,
  tooltip: `${title} (${detail})`,
  iconPath: new vscode.ThemeIcon(icon),
  command: { title: 'Inspect', command: 'contextInspector.showCaptured', arguments: [file] },
});

export interface CapturedView {
  readonly view: vscode.TreeView<Row>;
  /** Has the view ask for its rows again. */
  readonly changed: vscode.EventEmitter<void>;
}

/** Keeps the list and the status bar up to date. */
export function capturedList(capturing: Capturing, { view, changed }: CapturedView): vscode.Disposable {
  const { capture } = capturing;
  const status = vscode.window.createStatusBarItem('contextInspector.capture', vscode.StatusBarAlignment.Right, 99);
  Object.assign(status, { name: 'Context Inspector: Capture', command: 'contextInspector.showCaptured' });
  let lastContext = '';
  const update = () => {
    const { length: held } = capture.waiting;
    const { isOn, storedBytes } = capturing;
    const { hold, megabytes } = readCaptureSettings();
    status.text = held ? `$(debug-pause) ${held} captured, held` : '$(radio-tower) Capturing';
    status.tooltip = `${captureHoldTitles[hold]}. Click to inspect.`;
    status.backgroundColor = held ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    if (isOn || held) status.show();
    else status.hide();
    view.description = `${(storedBytes / 1e6).toFixed(1)} of ${megabytes} MB`;
    const context = `${isOn} ${held > 0}`;
    if (context === lastContext) return;
    lastContext = context;
    void vscode.commands.executeCommand('setContext', 'contextInspector.capturing', isOn);
    void vscode.commands.executeCommand('setContext', 'contextInspector.captureHeld', held > 0);
  };
  const redraw = throttled(500, () => changed.fire());
  capturing.tidy();
  return vscode.Disposable.from(status, capturing.onDidChange(throttled(20, update)), capturing.onDidChange(redraw));
}

export async function deleteCaptured(capturing: Capturing, { file, title }: Row): Promise<void> {
  const detail = 'Its log is removed from the disk, and your changes to its requests no longer apply.';
  if (await vscode.window.showWarningMessage(`Delete “${title}”?`, { modal: true, detail }, 'Delete'))
    await capturing.delete(file);
}
