import * as vscode from 'vscode';
import { emptyDraft } from '../agent/draft';
import { workerAnalyst } from '../inspection/worker-analyst';
import type { Action } from '../protocol';
import { builtInTools } from '../tools/built-in';
import { attachFiles, attachSelection, Editors } from './editors';
import { ChatPane } from './chat-pane';
import { Chats } from './chats';
import { InspectorPanel } from './inspector-panel';
import { Keys } from './keys';
import { pickHold, pickModel, pickOption } from './model-picker';
import { addNoteFromPrompt } from './note';
import { showPastChats } from './past-chats';
import { reportingErrors } from './report-errors';
import { setUpModel } from './set-up-model';
import { openModelSettings, readPreferences } from './settings';
import { editorSources, openBrokenConfig, watchWorkspace } from './sources';
import { statusBar } from './status-bar';

export interface App {
  readonly chatPane: ChatPane;
  readonly inspector: InspectorPanel;
  run(command: string, args: unknown[]): Promise<void>;
}

/** Wires the parts together. It holds no logic of its own. */
export async function startApp(context: vscode.ExtensionContext): Promise<App> {
  const keys = new Keys(context.secrets);
  const analyst = workerAnalyst(context.asAbsolutePath('dist/worker.js'));
  const environment = {
    sources: editorSources,
    preferences: readPreferences,
    keyFor: keys.get,
    tools: builtInTools,
    analyst,
  };
  const chats = await Chats.restore(context, environment);
  const editors = new Editors();
  const act = (action: Action) => actions[action]();
  const inspector = new InspectorPanel(context.extensionUri, chats, act);
  const chatPane = new ChatPane(context.extensionUri, { chats, editors, inspector, act });

  const actions: Record<Action, () => unknown> = {
    inspect: () => inspector.reveal(),
    setUpModel: () => setUpModel(keys),
    pickModel: () => pickModel(keys),
    modelOptions: () => pickOption(keys),
    pickHold,
    openSettings: openModelSettings,
    openConfig: openBrokenConfig,
    manageTrust: () => vscode.commands.executeCommand('workbench.trust.manage'),
    stop: () => chats.session.stop(),
    resume: () => chats.session.resume(),
    regenerate: () => chats.session.regenerate(),
    addNote: () => addNoteFromPrompt(chats.session),
    cancelRewrite: () => chats.session.setDraft(emptyDraft()),
    refreshStale: () => chats.session.refreshStale(),
    undo: () => chats.session.undo(),
    attachActive: () => chatPane.attach(editors.active ? [editors.active] : []),
  };

  const commands: Record<string, (...args: unknown[]) => unknown> = {
    inspectPrompt: actions.inspect,
    openChat: () => chatPane.reveal(),
    newChat: () => chats.startNew().then(() => chatPane.reveal()),
    pastChats: () => showPastChats(chats),
    setUpModel: actions.setUpModel,
    pickModel: actions.pickModel,
    pickHold,
    attachFile: async (clicked, selected) => chatPane.attach(await attachFiles(clicked, selected, editors)),
    attachSelection: () => chatPane.attach(attachSelection()),
    send: () => chats.session.sendHeld(),
    runToEnd: () => chats.session.sendHeld(true),
    addNote: actions.addNote,
    stop: actions.stop,
    regenerate: actions.regenerate,
  };

  context.subscriptions.push(analyst, chats, editors, inspector, chatPane, statusBar(chats), watchWorkspace(chats));
  return {
    chatPane,
    inspector,
    run: (command, args) => reportingErrors(() => commands[command.replace('contextInspector.', '')]?.(...args)),
  };
}
