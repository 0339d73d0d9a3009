/** Activation registers names and nothing more. The rest, with the tokenizer behind it, loads on first use. */
import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { contributes } from '../../package.json';
import { testsPath } from '../experiments/tests/tests-path';
import type { App } from './app.js';
import { captureVariable } from './capture-variable';
import type { ListRow } from './list/list-row';

let loading: Promise<App> | undefined;

export async function deactivate(): Promise<void> {
  await (await loading)?.close();
}

export function activate(context: vscode.ExtensionContext): void {
  const app = () =>
    (loading ??= import('./app.js').then(({ startApp }) =>
      startApp(context, { view: listView, changed: listChanged }, testController),
    ));
  let tests: vscode.TestController | undefined;
  function testController(): vscode.TestController {
    if (tests) return tests;
    tests = vscode.tests.createTestController('contextInspector.tests', 'Prompts');
    tests.resolveHandler = async () => (await app()).savedTests.discover();
    context.subscriptions.push(tests);
    return tests;
  }
  // A controller makes the Test Explorer appear, so only a workspace with saved tests gets one.
  if (vscode.workspace.workspaceFolders?.some(({ uri }) => existsSync(path.join(uri.fsPath, testsPath))))
    testController();
  const listChanged = new vscode.EventEmitter<void>();
  // It is registered here, as it may be the only view of ours that is open.
  const listView: vscode.TreeView<ListRow> = vscode.window.createTreeView<ListRow>('contextInspector.capturedChats', {
    treeDataProvider: {
      onDidChangeTreeData: listChanged.event,
      getChildren: async (row) => (row ? row.children?.() : (await app()).listRows()),
      getTreeItem: (row) => row,
    },
  });
  const modelsChanged = new vscode.EventEmitter<void>();
  const hasModels = () =>
    Boolean(vscode.workspace.getConfiguration('contextInspector').get<unknown[]>('models')?.length);
  context.subscriptions.push(
    listChanged,
    listView,
    modelsChanged,
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration('contextInspector.models') && modelsChanged.fire(),
    ),
    vscode.lm.registerLanguageModelChatProvider('context-inspector', {
      onDidChangeLanguageModelChatInformation: modelsChanged.event,
      provideLanguageModelChatInformation: async (...args) =>
        hasModels() ? (await app()).models.provideLanguageModelChatInformation(...args) : [],
      provideLanguageModelChatResponse: async (...args) =>
        (await app()).models.provideLanguageModelChatResponse(...args),
      provideTokenCount: async (...args) => (await app()).models.provideTokenCount(...args),
    }),
    ...contributes.commands.map(({ command }) =>
      vscode.commands.registerCommand(command, async (...args: unknown[]) => (await app()).run(command, args)),
    ),
    vscode.debug.registerDebugConfigurationProvider('*', {
      resolveDebugConfigurationWithSubstitutedVariables: async (folder, configuration) =>
        loading !== undefined || captureVariable in Object(configuration.env)
          ? (await app()).debugging.resolve(folder, configuration)
          : configuration,
    }),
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
