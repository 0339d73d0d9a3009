/** Activation registers names and nothing more. The rest, with the tokenizer behind it, loads on first use. */
import * as vscode from 'vscode';
import { contributes } from '../../package.json';
import type { App } from './app.js';

export function activate(context: vscode.ExtensionContext): void {
  let loading: Promise<App> | undefined;
  const app = () => (loading ??= import('./app.js').then(({ startApp }) => startApp(context)));
  context.subscriptions.push(
    ...contributes.commands.map(({ command }) =>
      vscode.commands.registerCommand(command, async (...args: unknown[]) => (await app()).run(command, args)),
    ),
    vscode.window.registerWebviewViewProvider(
      'contextInspector.chat',
      { resolveWebviewView: async (view) => (await app()).chatPane.adopt(view) },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    vscode.window.registerWebviewPanelSerializer('contextInspector.inspector', {
      deserializeWebviewPanel: async (panel) => (await app()).inspector.adopt(panel),
    }),
  );
}
