import * as vscode from 'vscode';
import { countWithProvider } from '../chat/side/provider-count';
import type { Action } from '../views/screens/common';
import { captureAgent, pickCaptureHold } from './capture/capture-agent';
import { capturedList, deleteCaptured, type Row } from './capture/captured-list';
import { Capturing } from './capture/capturing';
import { modelProvider } from './capture/model-provider';
import { ChangePreview } from './chat/change-preview';
import { ChatPane } from './chat/chat-pane';
import { Chats } from './chat/chats';
import { addNoteFromPrompt, refreshStale } from './chat/dialogs';
import { Indexing } from './chat/indexing';
import { openMemory, rememberChat } from './chat/memory-and-examples';
import { newTool } from './chat/new-tool';
import { showPastChats } from './chat/past-chats';
import { ServerConsents } from './chat/server-consents';
import { statusBar } from './chat/status-bar';
import { attachFiles, attachSelection, Editors } from './editors';
import { editorEnvironment } from './environment';
import { CapturedInspector } from './inspector/captured-inspector';
import { ChatInspector } from './inspector/chat-inspector';
import { Diffs } from './inspector/diffs';
import { problemsPanel } from './inspector/problems';
import { inspectRequestFile, inspectSelectedRequest } from './inspector/request-file';
import { annotateRound, compareRounds, forkRound } from './inspector/rounds';
import { exportChat, importChat } from './inspector/share';
import { reportingErrors } from './report-errors';
import { Keys } from './settings/keys';
import { pickOption } from './settings/model-options';
import { pickAutoCompact, pickHold, pickModel, pickSources, pickToolMode } from './settings/pickers';
import { setUpMeaning } from './settings/set-up-meaning';
import { setUpModel } from './settings/set-up-model';
import { openModelSettings } from './settings/settings';
import { openBrokenConfig, watchWorkspace } from './sources';
import { throttled } from './throttled';

export interface App {
  readonly chatPane: ChatPane;
  readonly inspector: ChatInspector;
  readonly models: vscode.LanguageModelChatProvider;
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
  const diffs = new Diffs();
  const roundVerbs = {
    fork: (round?: string) => forkRound(chats, round),
    compare: (round?: string) => compareRounds(chats, diffs, context.extensionUri, round),
    annotate: (round?: string) => annotateRound(chats, round),
  };
  const inspector = new ChatInspector(context.extensionUri, chats, {
    act,
    switchServer,
    onRound: (verb, round) => roundVerbs[verb](round),
  });
  const chatPane = new ChatPane(context.extensionUri, { chats, editors, inspector, act });

  const capturing = new Capturing(context, environment, chats.directory);
  const captured = new CapturedInspector(context.extensionUri, capturing, chats, act);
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
    compact: async () => {
      chats.session.compactor.open(await chats.session.settled());
      inspector.reveal({ review: true });
    },
    closeReview: () => chats.session.compactor.close(),
    pickAutoCompact,
    exportChat: () => exportChat(chats, chats.session.chat.file, context.extensionUri),
    newTool: () => newTool(environment),
    refuse: () => captured.refuse(),
    pickCaptureHold: () => pickCaptureHold().then(() => capturing.capture.reexamine()),
    captureAgent: async () => (await captureAgent(capturing, context.asAbsolutePath('dist'))) && captured.reveal(true),
    showCaptureLog: () => capturing.log.show(true),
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
    send: () =>
      captured.isActive || (chats.session.phase.kind !== 'held' && !chats.session.side.held)
        ? captured.sendShown()
        : chats.session.sendHeld(),
    runToEnd: () => chats.session.sendHeld(true),
    addNote: actions.addNote,
    stop: actions.stop,
    regenerate: actions.regenerate,
    pickSources: actions.pickSources,
    setUpMeaning: actions.setUpMeaning,
    updateIndex: actions.updateIndex,
    compactChat: actions.compact,
    setBudget: pickAutoCompact,
    forkChat: () => roundVerbs.fork().then(actions.inspect),
    compareRounds: () => roundVerbs.compare(),
    annotateRound: () => roundVerbs.annotate(),
    exportChat: actions.exportChat,
    importChat: (clicked) => importChat(chats, clicked, capturing.directory),
    captureAgent: actions.captureAgent,
    stopCapture: () => capturing.stop(),
    pickCaptureHold: actions.pickCaptureHold,
    showCaptured: (file) => captured.pick(typeof file === 'string' ? file : undefined),
    refuse: actions.refuse,
    newTool: actions.newTool,
    exportCaptured: (row) => exportChat(chats, (row as Row).file, context.extensionUri),
    deleteCaptured: (row) => deleteCaptured(capturing, row as Row),
    openMemory: () => openMemory(chats.session),
    rememberChat: () => chatPane.reveal().then(() => rememberChat(chats.session)),
  };

  context.subscriptions.push(
    chats,
    indexing,
    diffs,
    preview,
    editors,
    inspector,
    chatPane,
    statusBar(chats),
    capturing,
    captured,
    capturedList(capturing),
    problemsPanel(
      () => capturing.capture.waiting[0]?.offered.inspection.findings ?? capturing.lastFindings,
      capturing.onDidChange,
    ),
    problemsPanel(() => chats.session.live?.inspection.findings ?? [], chats.onDidChange),
    watchWorkspace(chats),
  );
  return {
    chatPane,
    inspector,
    models: modelProvider(capturing),
    run: (command, args) => reportingErrors(() => commands[command.replace('contextInspector.', '')]?.(...args)),
  };
}
