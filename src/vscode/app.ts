import path from 'node:path';
import * as vscode from 'vscode';
import { countWithProvider } from '../chat/side/provider-count';
import type { Log } from '../sources/logs/log';
import type { Action } from '../views/screens/common';
import { captureAgent } from './capture/capture-agent';
import { captureStatus, deleteCaptured } from './capture/capture-status';
import { CapturedTab } from './capture/captured-tab';
import { Capturing } from './capture/capturing';
import { Debugging } from './capture/debugging';
import { deleteReceived, receiveTraces } from './capture/receive-traces';
import { modelProvider } from './capture/model-provider';
import { ChangePreview } from './chat/change-preview';
import { ChatPane } from './chat/chat-pane';
import { Chats } from './chat/chats';
import { addNoteFromPrompt, refreshStale } from './chat/dialogs';
import { Indexing } from './chat/indexing';
import { openMemory, rememberChat } from './chat/memory-and-examples';
import { newRule } from './chat/new-rule';
import { newTool } from './chat/new-tool';
import { OwnInspector } from './chat/own-inspector';
import { showPastChats } from './chat/past-chats';
import { ServerConsents } from './chat/server-consents';
import { statusBar } from './chat/status-bar';
import { watchWorkspace } from './chat/watch-workspace';
import { DecisionCommands } from './decision-commands';
import { attachFiles, attachSelection, Editors } from './editors';
import { editorEnvironment } from './environment';
import { Experiments } from './experiments/experiments';
import { SavedTests } from './experiments/saved-tests';
import { CollectorExport } from './inspector/collector-export';
import { Diffs } from './inspector/diffs';
import type { Focus } from './inspector/inspector-panel';
import { Inspectors } from './inspector/inspectors';
import { problemsPanel } from './inspector/problems';
import { RequestFiles } from './inspector/request-file';
import { RoundVerbs } from './inspector/round-verbs';
import { Sharing } from './inspector/sharing';
import { ChatList } from './list/chat-list';
import { searchChats } from './list/chat-search';
import type { ChatRow, ListRow, ListView } from './list/list-row';
import { AgentLogs } from './logs/agent-logs';
import { addLogFolder, askToReadLogs } from './logs/log-places';
import { originLenses } from './origins/lenses';
import { OriginSearch } from './origins/origin-search';
import { reportingErrors } from './report-errors';
import { loadFigures, pricesInUse, updatePrices } from './settings/figures';
import { Keys } from './settings/keys';
import { withdrawLastingSecrets } from './settings/lasting-secrets';
import { pickOption } from './settings/model-options';
import { pickAutoCompact, pickCaptureHold, pickHold, pickModel, pickSources, pickToolMode } from './settings/pickers';
import { setUpMeaning } from './settings/set-up-meaning';
import { setUpModel } from './settings/set-up-model';
import { chooseAgentLogs, openModelSettings } from './settings/settings';
import { openBrokenConfig } from './sources';
import { throttled } from './throttled';

export interface App {
  readonly chatPane: ChatPane;
  readonly inspector: OwnInspector;
  readonly debugging: Debugging;
  readonly savedTests: SavedTests;
  readonly models: vscode.LanguageModelChatProvider;
  listRows(): Promise<ListRow[]>;
  run(command: string, args: unknown[]): Promise<void>;
  /** Saves what the user has not sent, and ends what runs. */
  close(): Promise<unknown>;
}

/** Wires the parts together. It holds no logic of its own. */
export async function startApp(
  context: vscode.ExtensionContext,
  listView: ListView,
  testController: () => vscode.TestController,
): Promise<App> {
  const keys = new Keys(context.secrets);
  const consents = new ServerConsents(context);
  const editors = new Editors();
  const surroundings = new vscode.EventEmitter<void>();
  const environment = await editorEnvironment(context, keys, consents, editors, () => surroundings.fire());
  const figures = new vscode.EventEmitter<void>();
  await loadFigures(context, () => figures.fire());
  const { servers } = environment;
  const chats = await Chats.restore(context, environment);
  const preview = new ChangePreview(chats);
  const switchServer = (name: string, on: boolean) =>
    consents.switchServer(name, on, servers).then(() => chats.session.next.workspaceChanged());
  const indexing = new Indexing(chats);
  const act = (action: Action) => actions[action]();
  const diffs = new Diffs();
  const capturing = new Capturing(context, environment, chats.directory);
  surroundings.event(
    throttled(0, () => Promise.all([chats.session.next.workspaceChanged(), capturing.capture.reexamine()])),
  );
  const origins: OriginSearch = new OriginSearch(
    context,
    (open) => experiments.fileOfChat(open),
    () => inspectors.redrawOrigins(),
  );
  const inspectors: Inspectors = new Inspectors({
    extensionUri: context.extensionUri,
    environment,
    act,
    experiments: {
      tryCopy: (open, round) => experiments.tryAgain(open, round, true),
      aboutReply: (...args) => experiments.aboutReply(...args),
      exists: (...args) => experiments.exists(...args),
    },
    withOrigins: (...args) => origins.withOrigins(...args),
    onRoundVerb: (verb, open, round) => (verb === 'report' ? agentLogs.reportOn(open) : roundVerbs[verb](open, round)),
  });
  figures.event(() => surroundings.fire());
  figures.event(throttled(0, () => inspectors.analyseAgain()));
  const inspector = new OwnInspector(inspectors, chats, switchServer);
  const captured = new CapturedTab(inspectors, capturing, chats);
  const ownFolders = [chats.directory, capturing.directory, capturing.received.directory];
  const agentLogs: AgentLogs = new AgentLogs(context, {
    environment,
    inspectors,
    diffs,
    ownFolders,
    showStored: async (file, focus) =>
      (await chats.turnTo(file)) ? inspector.reveal(focus) : captured.pick(file, focus),
    act,
  });
  const requestFiles = new RequestFiles(inspectors, environment, (file) => agentLogs.showIfLog(file));
  const chatPane = new ChatPane(context.extensionUri, { chats, editors, inspector, act });

  const debugging = new Debugging(capturing, () => captured.reveal(true));
  const collectorExport = new CollectorExport(context.globalState, keys, chats, environment);
  const sharing = new Sharing(chats, capturing, captured, context.extensionUri, collectorExport);
  const storage = path.dirname(chats.directory);
  const savedTests = new SavedTests(testController, path.join(storage, 'test-runs'), inspectors, environment);
  const experimentsFolder = path.join(storage, 'experiments');
  const experiments: Experiments = new Experiments(experimentsFolder, {
    inspectors,
    environment,
    fileOfChat: (open) => requestFiles.fileOfChat(open),
    onTestSaved: () => savedTests.discover(),
    onListChanged: () => list.redraw(),
  });
  const list: ChatList = new ChatList(listView, {
    logs: agentLogs.reader,
    environment,
    cacheFile: agentLogs.cacheFile,
    ownFolders,
    experimentsFolder,
    capturing,
    openChats: () => [chats.session, ...capturing.capture.chats],
    prices: () => pricesInUse(context),
    onDidChangeOwnChats: chats.onDidChange,
    onDidChangePrices: figures.event,
  });
  const showLog = (log: Log, focus?: Focus) => agentLogs.show(log, focus);
  const startCapture = async (offersPaste: boolean) =>
    (await captureAgent(capturing, context.asAbsolutePath('dist'), offersPaste)) && captured.reveal(true);
  const roundVerbs: RoundVerbs = new RoundVerbs(
    chats,
    sharing,
    inspectors,
    diffs,
    () => inspector.reveal(),
    experiments,
    environment,
  );
  const decisions = new DecisionCommands(chats, captured, capturing.capture);
  const onScreen = () => inspectors.chatOnScreen ?? chats.session;

  const actions: Record<Action, () => unknown> = {
    inspect: () => inspector.reveal(),
    setUpModel: () => setUpModel(keys),
    pickModel: () => pickModel(keys),
    modelOptions: () => pickOption(keys),
    updatePrices: () => updatePrices(context, () => figures.fire()),
    pickHold,
    pickToolMode,
    showChange: () => preview.reveal(),
    openSettings: openModelSettings,
    openConfig: openBrokenConfig,
    manageTrust: () => vscode.commands.executeCommand('workbench.trust.manage'),
    stop: () => chats.session.runner.stop(),
    resume: () => chats.session.runner.resume(),
    regenerate: () => chats.session.runner.regenerate(),
    addNote: () => addNoteFromPrompt(chats.session),
    cancelRewrite: () =>
      chats.session.composer.setDraft(chats.session.composer.draft.rewriting?.setAside ?? chats.session.composer.draft),
    refreshStale: () => refreshStale(chats.session),
    openChat: () => chatPane.reveal(),
    restoreAnswer: () => chats.session.restoreAnswer(),
    countWithProvider: () => countWithProvider(chats.session),
    cancelSide: () => chats.session.side.cancel(),
    pickSources: () => pickSources(chats.session),
    setUpMeaning: async () => (await setUpMeaning(context, keys)) && indexing.update(),
    updateIndex: () => indexing.update(),
    compact: async () => {
      chats.session.compactor.open(await chats.session.next.settled());
      inspector.reveal({ review: true });
    },
    closeReview: () => chats.session.compactor.close(),
    pickAutoCompact,
    newTool: () => newTool(environment),
    pickCaptureHold: () => pickCaptureHold().then(() => capturing.capture.reexamine()),
    captureAgent: () => startCapture(false),
    bringRequest: () => startCapture(true),
    openSample: () => requestFiles.inspectSample(),
    newRule: () => newRule(chats.session),
    showCaptureLog: () => capturing.log.show(true),
    // Its buttons stand beside words that say what is read, so a click on one is the user's leave.
    readAgentLogs: () => chooseAgentLogs('on').then(() => agentLogs.report.show()),
    addLogFolder,
    makeItLast: () => agentLogs.makeSwitchesLast(),
    showExperiment: () => experiments.showOnScreen(),
    attachActive: () => chatPane.attach(editors.active ? [editors.active] : []),
  };

  const commands: Record<string, (...args: unknown[]) => unknown> = {
    inspectPrompt: actions.inspect,
    inspectRequestFile: (clicked) => requestFiles.inspectFile(clicked),
    inspectSelectedRequest: () => requestFiles.inspectSelection(),
    pasteRequest: () => requestFiles.inspectClipboard(),
    showPart: (part) => inspectors.showPart(String(part)),
    openChat: actions.openChat,
    // The focus moves at once. Later, it would swallow keys of a user who has begun to type.
    newChat: () => Promise.all([chatPane.reveal(), chats.own.startNew()]),
    pastChats: () => showPastChats(chats.own).then(list.redraw),
    setUpModel: actions.setUpModel,
    pickModel: actions.pickModel,
    updatePrices: actions.updatePrices,
    pickHold,
    pickToolMode,
    attachFile: async (clicked, selected) => chatPane.attach(await attachFiles(clicked, selected, editors)),
    attachSelection: () => chatPane.attach(attachSelection()),
    send: () => decisions.send(),
    runToEnd: () => decisions.runToEnd(),
    addNote: actions.addNote,
    stop: actions.stop,
    regenerate: actions.regenerate,
    pickSources: actions.pickSources,
    setUpMeaning: actions.setUpMeaning,
    updateIndex: actions.updateIndex,
    compactChat: actions.compact,
    setBudget: pickAutoCompact,
    tryAgain: () => roundVerbs.tryAgain(onScreen()),
    openExperiment: (file) => (typeof file === 'string' ? experiments.show(file) : experiments.pick()),
    openSample: actions.openSample,
    searchChats: () =>
      searchChats({ known: list.known, logs: agentLogs.reader, environment, showLog }, inspectors.onScreen),
    filterChats: () => list.askForFilter(),
    clearFilter: () => list.setFilter(''),
    forkChat: () => roundVerbs.fork(onScreen()),
    compareRounds: () => roundVerbs.compare(onScreen()),
    annotateRound: () => roundVerbs.annotate(onScreen()),
    exportChat: () => roundVerbs.export(onScreen()),
    // The menu of the Chat view means the chat in that view, whatever an inspector shows.
    forkOwnChat: () => roundVerbs.fork(chats.session),
    compareOwnRounds: () => roundVerbs.compare(chats.session),
    exportOwnChat: () => roundVerbs.export(chats.session),
    importChat: (clicked) => sharing.import(clicked),
    captureAgent: actions.captureAgent,
    debugWithCapture: () => debugging.start(),
    receiveTraces: () => receiveTraces(capturing),
    deleteReceived: (row) => deleteReceived(capturing, row as ChatRow),
    stopCapture: () => capturing.stop(),
    pickCaptureHold: actions.pickCaptureHold,
    showCaptured: (file) => captured.pick(typeof file === 'string' ? file : undefined),
    refuse: () => decisions.refuse(),
    newTool: actions.newTool,
    exportCaptured: async (row) => sharing.export(await captured.chatIn((row as ChatRow).file)),
    deleteCaptured: (row) => deleteCaptured(capturing, row as ChatRow),
    costReport: () => askToReadLogs().then(() => agentLogs.report.show()),
    readAgentLogs: actions.readAgentLogs,
    addLogFolder,
    showLog: (log) => showLog(log as Log),
    lastingSecrets: () => withdrawLastingSecrets(environment, [chats.session, ...capturing.capture.chats]),
    openMemory: () => openMemory(chats.session),
    rememberChat: () => chatPane.reveal().then(() => rememberChat(chats.session)),
  };

  context.subscriptions.push(
    surroundings,
    figures,
    chats,
    indexing,
    diffs,
    inspectors,
    preview,
    editors,
    inspector,
    chatPane,
    statusBar(chats),
    capturing,
    captured,
    captureStatus(capturing, listView),
    list,
    agentLogs,
    experiments,
    savedTests,
    origins,
    originLenses(inspectors),
    problemsPanel(
      () => [
        ...(chats.session.live?.inspection.findings ?? []),
        ...(capturing.capture.waiting[0]?.offered.inspection.findings ?? capturing.lastFindings),
        ...inspectors.all.flatMap((each) => requestFiles.findingsIn(each)),
      ],
      [chats.onDidChange, capturing.onDidChange, inspectors.onDidDraw],
    ),
    watchWorkspace(chats),
  );
  return {
    chatPane,
    inspector,
    debugging,
    savedTests,
    models: modelProvider(capturing),
    listRows: () => list.rows(),
    close: () => Promise.all([chats.own.close(), capturing.stop(), experiments.stopAll()]),
    run: (command, args) => reportingErrors(() => commands[command.replace('contextInspector.', '')]?.(...args)),
  };
}
