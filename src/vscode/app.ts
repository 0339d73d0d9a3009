import * as vscode from 'vscode';
import { countWithProvider } from '../agent/provider-count';
import type { Action } from '../protocol';
import { ChangePreview } from './change-preview';
import { ChatInspector } from './chat-inspector';
import { ChatPane } from './chat-pane';
import { Chats } from './chats';
import { attachFiles, attachSelection, Editors } from './editors';
import { editorEnvironment } from './environment';
import { Indexing } from './indexing';
import { openMemory, rememberChat } from './keep';
import { Keys } from './keys';
import { pickOption } from './model-options';
import { showPastChats } from './past-chats';
import { pickHold, pickModel, pickSources, pickToolMode } from './pickers';
import { addNoteFromPrompt, refreshStale } from './questions';
import { reportingErrors } from './report-errors';
import { inspectRequestFile, inspectSelectedRequest } from './request-file';
import { ServerConsents } from './server-consents';
import { setUpMeaning } from './set-up-meaning';
import { setUpModel } from './set-up-model';
import { openModelSettings } from './settings';
import { openBrokenConfig, watchWorkspace } from './sources';
import { statusBar } from './status-bar';
import { throttled } from './throttled';

export interface App {
  readonly chatPane: ChatPane;
  readonly inspector: ChatInspector;
  run(command: string, args: unknown[]): Promise<void>;
}

/** Wires the parts together. It holds no logic of its own. */
export async function startApp(context: vscode.ExtensionContext): Promise<App> {
  const keys = new Keys(context.secrets);
  const consents = new ServerConsents(context);
  const editors = new Editors();
  const environment = editorEnvironment(
    context,
    keys,
    consents,
    editors,
    throttled(0, () => chats.session.workspaceChanged()),
  );
  const { analyst, servers } = environment;
  const chats: Chats = await Chats.restore(context, environment);
  const preview = new ChangePreview(chats);
  const switchServer = (name: string, on: boolean) =>
    consents.switchServer(name, on, servers).then(() => chats.session.workspaceChanged());
  const indexing = new Indexing(chats);
  const act = (action: Action) => actions[action]();
  const inspector = new ChatInspector(context.extensionUri, chats, act, switchServer);
  const chatPane = new ChatPane(context.extensionUri, { chats, editors, inspector, act });

  const readOnly = { extensionUri: context.extensionUri, analyst, onMessage: () => undefined };

  const actions: Record<Action, () => unknown> = {
    inspect: () => inspector.reveal(),
    setUpModel: () => setUpModel(keys),
    pickModel: () => pickModel(keys),
    modelOptions: () => pickOption(keys),
    pickHold,
    pickToolMode,
    showChange: () => preview.reveal(),
    openSettings: openModelSettings,
    openConfig: openBrokenConfig,
    manageTrust: () => vscode.commands.executeCommand('workbench.trust.manage'),
    stop: () => chats.session.stop(),
    resume: () => chats.session.resume(),
    regenerate: () => chats.session.regenerate(),
    addNote: () => addNoteFromPrompt(chats.session),
    cancelRewrite: () => chats.session.setDraft(chats.session.draft.rewriting?.setAside ?? chats.session.draft),
    refreshStale: () => refreshStale(chats.session),
    openChat: () => chatPane.reveal(),
    restoreAnswer: () => chats.session.restoreAnswer(),
    countWithProvider: () => countWithProvider(chats.session),
    cancelSide: () => chats.session.side.cancel(),
    pickSources: () => pickSources(chats.session),
    setUpMeaning: async () => (await setUpMeaning(context, keys)) && indexing.update(),
    updateIndex: () => indexing.update(),
    undo: () => chats.session.undo(),
    attachActive: () => chatPane.attach(editors.active ? [editors.active] : []),
  };

  const commands: Record<string, (...args: unknown[]) => unknown> = {
    inspectPrompt: actions.inspect,
    inspectRequestFile: (clicked) => inspectRequestFile(clicked, readOnly),
    inspectSelectedRequest: () => inspectSelectedRequest(readOnly),
    openChat: actions.openChat,
    newChat: () => chats.startNew().then(() => chatPane.reveal()),
    pastChats: () => showPastChats(chats),
    setUpModel: actions.setUpModel,
    pickModel: actions.pickModel,
    pickHold,
    pickToolMode,
    attachFile: async (clicked, selected) => chatPane.attach(await attachFiles(clicked, selected, editors)),
    attachSelection: () => chatPane.attach(attachSelection()),
    send: () => chats.session.sendHeld(),
    runToEnd: () => chats.session.sendHeld(true),
    addNote: actions.addNote,
    stop: actions.stop,
    regenerate: actions.regenerate,
    pickSources: actions.pickSources,
    setUpMeaning: actions.setUpMeaning,
    updateIndex: actions.updateIndex,
    openMemory: () => openMemory(chats.session),
    rememberChat: () => chatPane.reveal().then(() => rememberChat(chats.session)),
  };

  context.subscriptions.push(
    chats,
    indexing,
    preview,
    editors,
    inspector,
    chatPane,
    statusBar(chats),
    watchWorkspace(chats),
  );
  return {
    chatPane,
    inspector,
    run: (command, args) => reportingErrors(() => commands[command.replace('contextInspector.', '')]?.(...args)),
  };
}
