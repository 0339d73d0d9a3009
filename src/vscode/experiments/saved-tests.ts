/** Saved tests in the Test Explorer. A run is one batch, which is held in an inspector tab. */
import path from 'node:path';
import * as vscode from 'vscode';
import { BatchRunner, type BatchOffer } from '../../experiments/batch/batch-runner';
import { recordJob } from '../../experiments/batch/record';
import type { SendingEnvironment } from '../../experiments/experimenter';
import {
  prepareTest,
  readTest,
  resultInWords,
  runTests,
  testFilesIn,
  type PreparedTest,
  type TestFile,
  type TestResult,
} from '../../experiments/tests/run-tests';
import type { SavedTest } from '../../experiments/tests/test-file';
import { testsPath } from '../../experiments/tests/tests-path';
import { preferredModel } from '../../experiments/variant/variant';
import { withSetUpAdvice } from '../../request/sending/failure';
import { Chat } from '../../rounds/chat';
import { logsIn, newChatFile } from '../../rounds/log/chat-list';
import { deleteChat } from '../../rounds/log/side-file';
import { comparable } from '../../views/experiments/results';
import { chatOfTests, testsSubject } from '../../views/experiments/tests-subject';
import { visible } from '../../views/outputs';
import { InputError, reasonOf } from '../../workspace/errors';
import { createPanel } from '../inspector/inspector-panel';
import type { Inspectors } from '../inspector/inspectors';
import { reportingErrors, withoutIcons } from '../report-errors';
import { throttled } from '../throttled';

/** The logs of older runs are deleted. */
const mostOldRuns = 20;

export class SavedTests {
  private readonly files = new Map<string, TestFile>();
  private readonly listeners: vscode.Disposable;
  private controller: vscode.TestController | undefined;
  private lastPanel: vscode.WebviewPanel | undefined;

  /** `takeController` makes the Test Explorer appear, so it is called only once there is a test. */
  constructor(
    private readonly takeController: () => vscode.TestController,
    private readonly logDirectory: string,
    private readonly inspectors: Inspectors,
    private readonly environment: SendingEnvironment,
  ) {
    const refresh = throttled(200, () => this.discover());
    const watcher = vscode.workspace.createFileSystemWatcher(`**/${path.posix.dirname(testsPath)}/**`);
    const events = [
      watcher.onDidCreate,
      watcher.onDidChange,
      watcher.onDidDelete,
      vscode.workspace.onDidChangeWorkspaceFolders,
    ];
    this.listeners = vscode.Disposable.from(watcher, ...events.map((onDidChange) => onDidChange(refresh)));
    refresh();
  }

  async discover(): Promise<void> {
    const files = await testFilesIn(this.environment.sources());
    if (!files.length && !this.controller) return;
    const controller = (this.controller ??= this.setUp(this.takeController()));
    const items: vscode.TestItem[] = [];
    for (const each of files) {
      this.files.set(each.file, each);
      const item =
        controller.items.get(each.file) ?? controller.createTestItem(each.file, '', vscode.Uri.file(each.file));
      const { name, error } = await readTest(each.file, this.environment).then(
        (test) => ({ name: test.name, error: undefined }),
        (error: unknown) => ({ name: path.basename(each.file), error: `It cannot be read: ${reasonOf(error)}.` }),
      );
      items.push(Object.assign(item, { label: withoutIcons(name), error, range: new vscode.Range(0, 0, 0, 0) }));
    }
    controller.items.replace(items);
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private setUp(controller: vscode.TestController): vscode.TestController {
    controller.refreshHandler = () => this.discover();
    controller.createRunProfile('Send', vscode.TestRunProfileKind.Run, async (request, cancellation) => {
      const run = controller.createTestRun(request);
      const chosen = request.include ?? Array.from(controller.items, ([, item]) => item);
      const items = chosen.filter((item) => !request.exclude?.includes(item));
      await reportingErrors(() => this.run(items, run, cancellation));
      run.end();
    });
    return controller;
  }

  private async prepared(
    items: readonly vscode.TestItem[],
    run: vscode.TestRun,
  ): Promise<Map<PreparedTest, vscode.TestItem>> {
    const modelFor = (test: SavedTest) => {
      const model = preferredModel(test, this.environment);
      if (!model) throw new InputError('no model is set up; run Set Up Model');
      return model;
    };
    const tests = new Map<PreparedTest, vscode.TestItem>();
    for (const item of items) {
      const file = this.files.get(item.id);
      try {
        if (file) tests.set(await prepareTest(file, modelFor, this.environment), item);
        run.enqueued(item);
      } catch (error) {
        run.errored(item, new vscode.TestMessage(`This test cannot be run: ${reasonOf(error)}.`));
      }
    }
    return tests;
  }

  private async run(
    items: readonly vscode.TestItem[],
    run: vscode.TestRun,
    cancellation: vscode.CancellationToken,
  ): Promise<void> {
    const { environment } = this;
    for (const { file } of (await logsIn(this.logDirectory)).slice(0, -mostOldRuns)) await deleteChat(file);
    const itemOf = await this.prepared(items, run);
    const tests = [...itemOf.keys()];
    if (!tests.length || cancellation.isCancellationRequested) return;
    const runner = new BatchRunner<BatchOffer>(environment, () => inspector.update());
    const outcomes = new Map<PreparedTest, string>();
    const open = chatOfTests(tests, environment);
    this.lastPanel?.dispose();
    const panel = createPanel('contextInspector.tests', 'Saved Tests');
    const inspector = this.inspectors.open(panel, {
      subject: () => testsSubject(open, tests, runner, outcomes),
      async receive(message) {
        if (message.type === 'sendBatch') await runner.approve(message.approval, message.limits);
        if (message.type === 'stopBatch') await runner.stop();
      },
    });
    this.lastPanel = panel;
    panel.onDidDispose(() => runner.stop());
    cancellation.onCancellationRequested(() => runner.stop());

    const log = new Chat(newChatFile(this.logDirectory));
    await runner.run(
      {},
      (job) => recordJob(log, job, environment),
      async (_, batch) => {
        // A run that is sending is not closed to make way for the next.
        if (this.lastPanel === panel) this.lastPanel = undefined;
        for (const item of itemOf.values()) run.started(item);
        const undecided: [PreparedTest, TestResult][] = [];
        const report = (test: PreparedTest, result: TestResult, why = '') => {
          const words = `${resultInWords(result, test.test)} ${why}`.trim();
          outcomes.set(test, `${verdictWords[result.verdict]} ${words}`);
          reportResult(run, itemOf.get(test), result, words);
        };
        const end = await runTests(tests, batch, environment, (test, result) =>
          result.verdict === 'undecided' ? undecided.push([test, result]) : report(test, result),
        );
        for (const [test, result] of undecided)
          report(test, result, withSetUpAdvice(end.message ?? '', end.needsSetUp));
        this.lastPanel ??= panel;
      },
    );
    if (!outcomes.size) panel.dispose();
  }
}

const verdictWords = { passed: 'Passed.', failed: 'Failed.', undecided: 'Undecided.' };

function reportResult(run: vscode.TestRun, item: vscode.TestItem | undefined, result: TestResult, words: string): void {
  const { verdict, failingReply } = result;
  if (!item) return;
  const message = new vscode.TestMessage(
    failingReply ? `${words}\n\nOne that did not:\n${comparable(failingReply, true)}` : words,
  );
  // The output is a terminal, which must not be sent a name's or a server's control characters.
  run.appendOutput(`${visible(`${item.label}: ${verdictWords[verdict]} ${words}`)}\r\n`, undefined, item);
  if (verdict === 'passed') run.passed(item);
  else if (verdict === 'failed') run.failed(item, message);
  else run.errored(item, message);
}
