/** The ways from a round of any chat to an experiment on it. A round has at most one such tab. */
import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { openChat } from '../../chat/chats/own-chats';
import { Experiment } from '../../experiments/experiment';
import { experimentFileFor, experimentLogIn } from '../../experiments/experiment-log';
import type { SendingEnvironment } from '../../experiments/experimenter';
import { saveTest } from '../../experiments/tests/save-test';
import { toolNamesIn } from '../../inspection/inspection';
import type { Request } from '../../request/request';
import type { Chat } from '../../rounds/chat';
import { listChats } from '../../rounds/log/chat-list';
import { deleteChat } from '../../rounds/log/side-file';
import type { OpenChat } from '../../rounds/open-chat';
import type { Round } from '../../rounds/transcript';
import type { WebviewMessage } from '../../views/protocol';
import { InputError } from '../../workspace/errors';
import { showLine } from '../editors';
import type { Inspectors } from '../inspector/inspectors';
import { reportingErrors, withoutIcons, withoutLinks } from '../report-errors';
import { askBehaviour } from './ask-behaviour';
import { ExperimentTab, type TestWish } from './experiment-tab';

interface Neighbours {
  readonly inspectors: Inspectors;
  readonly environment: SendingEnvironment;
  /** The file that a chat was read from. */
  readonly fileOfChat: (open: OpenChat) => string | undefined;
  readonly onTestSaved: () => unknown;
  readonly onListChanged: () => void;
}

export class Experiments {
  /** By the file of their log. */
  private readonly tabs = new Map<string, Promise<ExperimentTab>>();
  private readonly readFrom = new WeakMap<OpenChat, string | undefined>();
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly directory: string,
    private readonly neighbours: Neighbours,
  ) {
    // A variant that is held must follow a change to its model's options.
    this.listener = vscode.workspace.onDidChangeConfiguration(
      (event) =>
        event.affectsConfiguration('contextInspector') &&
        reportingErrors(() => this.forEach((experiment) => experiment.analyseAgain())),
    );
  }

  exists(request: Request, round: Round): boolean {
    return existsSync(experimentFileFor(this.directory, request, round));
  }

  /** `withChoices` brings along the switches and edits that the user has made in the chat. */
  async tryAgain(open: OpenChat, round: Round, withChoices = false): Promise<void> {
    const tab = await this.tabFor(open, round);
    const choices = withChoices ? [...open.chat.transcript.choices] : [];
    await tab.experiment.takeOver(
      choices.flatMap(([id, choice]) => (choice.kind === 'switch' || choice.kind === 'edit' ? { id, choice } : [])),
    );
    if (!tab.experiment.runner.running) await tab.experiment.propose({});
    tab.reveal();
  }

  /** That of the round which the user is looking at. */
  async showOnScreen(): Promise<void> {
    const { open, shown } = this.neighbours.inspectors.lastUsed?.drawn ?? {};
    if (open && shown?.round) (await this.tabFor(open, shown.round)).reveal({ replies: true });
  }

  async show(file: string): Promise<void> {
    (await this.tabIn(file, () => openChat(file))).reveal({ replies: true });
  }

  /** For one whose chat is gone, as that of a pasted request is after a reload. */
  async pick(): Promise<void> {
    const items = (await listChats(this.directory)).map(({ file, title, changed }) => ({
      label: withoutIcons(title),
      description: changed.toLocaleString(vscode.env.language),
      file,
    }));
    if (!items.length)
      throw new InputError('There is no experiment yet. Select a round in an inspector, and choose Try again.');
    const picked = await vscode.window.showQuickPick(items, { title: 'Open Experiment' });
    if (picked) await this.show(picked.file);
  }

  /** Searches for the cause of something in a reply, or saves a test of it. */
  async aboutReply(
    open: OpenChat,
    round: Round,
    message: Extract<WebviewMessage, { type: 'aboutReply' }>,
  ): Promise<void> {
    const { verb, words, reply: replyId } = message;
    const batch =
      open instanceof Experiment
        ? open.batches.find(({ replies }) => replies.some(({ id }) => id === replyId))
        : undefined;
    const outputs = batch?.replies.find(({ id }) => id === replyId)?.reply.outputs ?? round.outputs;
    const { inspection } = await open.inspections.bodyOf(round);
    const behaviour = await askBehaviour(verb, { outputs, tools: toolNamesIn(inspection), words });
    if (!behaviour) return;
    if (verb === 'test') return this.saveTest(open, round, { expectation: behaviour, batch: batch?.entry });
    const tab = await this.tabFor(open, round);
    await tab.experiment.propose({ behaviour, batch: batch?.entry });
    tab.reveal();
  }

  async delete(open: OpenChat): Promise<void> {
    const detail = 'Its variants, replies and results are deleted. The chat that the round is from stays as it is.';
    if (!(await vscode.window.showWarningMessage('Delete this experiment?', { modal: true, detail }, 'Delete'))) return;
    const tab = await this.tabs.get(open.chat.file);
    await tab?.experiment.stop();
    await deleteChat(open.chat.file);
    tab?.inspector.panel.dispose();
    this.neighbours.onListChanged();
  }

  fileOfChat(open: OpenChat): string | undefined {
    return this.readFrom.get(open) ?? this.neighbours.fileOfChat(open);
  }

  stopAll(): Promise<unknown> {
    return this.forEach((experiment) => experiment.stop());
  }

  dispose(): void {
    this.listener.dispose();
  }

  private forEach(work: (experiment: Experiment) => unknown): Promise<unknown> {
    return Promise.all(Array.from(this.tabs.values(), async (tab) => work((await tab).experiment)));
  }

  private async saveTest(open: OpenChat, round: Round, { expectation, batch, causes }: TestWish): Promise<void> {
    const { environment, onTestSaved } = this.neighbours;
    const request = batch ? open.chat.requestOf(batch) : await open.chat.loadRequest(round.request);
    const model = (batch ?? round.request).model || environment.preferences().model?.model;
    if (!model) throw new InputError('This request names no model. Run Set Up Model, and the test will name that one.');
    const { file, readAfresh, keepsCause } = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: 'Saving the test' },
      () => saveTest({ request, model, expectation, causes, readFrom: this.fileOfChat(open) }, environment),
    );
    await Promise.all([showLine(file, undefined, vscode.ViewColumn.Beside), onTestSaved()]);
    const afresh = readAfresh.length
      ? `Each run reads ${readAfresh.join(', ')} afresh.`
      : 'None of its text is a whole file of this workspace, so each run sends the same request.';
    const warning = keepsCause
      ? ' The cause is written in the test itself, so change it there too when you fix it.'
      : '';
    void vscode.window
      .showInformationMessage(withoutLinks(`The test is saved. ${afresh}${warning}`), 'Show Tests')
      .then((answer) => answer && vscode.commands.executeCommand('workbench.view.testing.focus'));
  }

  private async tabFor(open: OpenChat, round: Round): Promise<ExperimentTab> {
    const file =
      open instanceof Experiment
        ? open.chat.file
        : experimentFileFor(this.directory, await open.chat.loadRequest(round.request), round);
    return this.tabIn(
      file,
      () => experimentLogIn(file, open, round, this.neighbours.environment),
      this.fileOfChat(open),
    );
  }

  private tabIn(file: string, load: () => Promise<Chat>, readFrom?: string): Promise<ExperimentTab> {
    const opening = this.tabs.get(file) ?? this.open(file, load, readFrom);
    this.tabs.set(file, opening);
    opening.catch(() => this.tabs.delete(file));
    return opening;
  }

  private async open(file: string, load: () => Promise<Chat>, readFrom?: string): Promise<ExperimentTab> {
    const { inspectors, environment } = this.neighbours;
    const tab = new ExperimentTab(
      await load(),
      {
        inspectors,
        environment,
        saveTest: (experiment, wish) => this.saveTest(experiment, experiment.round, wish),
      },
      readFrom,
    );
    this.readFrom.set(tab.experiment, readFrom);
    // Nothing is spent out of the user's sight.
    tab.inspector.panel.onDidDispose(async () => {
      this.tabs.delete(file);
      await tab.experiment.stop();
      for (const inspector of inspectors.all) inspector.update();
    });
    for (const inspector of inspectors.all) inspector.update();
    this.neighbours.onListChanged();
    return tab;
  }
}
