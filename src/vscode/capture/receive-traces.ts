/** "Receive Traces": a terminal whose programs send their OpenTelemetry to this window. */
import * as vscode from 'vscode';
import { environmentForTraces } from '../../sources/traces/launch';
import type { Capturing } from './capturing';

export async function receiveTraces(capturing: Capturing): Promise<void> {
  const { tracesAddress } = await capturing.start();
  await vscode.commands.executeCommand('contextInspector.capturedChats.focus');
  vscode.window
    .createTerminal({
      name: 'Traced',
      env: environmentForTraces(tracesAddress, process.env),
      iconPath: new vscode.ThemeIcon('pulse'),
      isTransient: true,
    })
    .show();
  const message = 'Run a program with OpenTelemetry in this terminal. Its chats will appear under All Chats.';
  const copy = 'Copy the OTLP Address';
  void vscode.window
    .showInformationMessage(message, copy)
    .then((chosen) => chosen && vscode.env.clipboard.writeText(tracesAddress));
}

export async function deleteReceived(
  capturing: Capturing,
  { file, program }: { file: string; program: string },
): Promise<void> {
  const detail = 'Traces are stored together, so the other chats that it sent while capture was on are deleted too.';
  if (await vscode.window.showWarningMessage(`Delete the traces from ${program}?`, { modal: true, detail }, 'Delete'))
    await capturing.delete(file);
}
