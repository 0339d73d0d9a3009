import { stat } from 'node:fs/promises';
import * as vscode from 'vscode';
import type { Finding } from '../../inspection/inspection';
import { problemSource, uriOf } from '../sources';
import { throttled } from '../throttled';

const levels = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  hint: vscode.DiagnosticSeverity.Information,
};

export interface Problem extends Finding {
  /** When its request was sent. It is no problem of a file that has changed since. */
  readonly sentAt?: number;
}

async function isOutdated({ place, sentAt }: Problem): Promise<boolean> {
  if (!place || sentAt === undefined) return false;
  return stat(place.file).then(
    ({ mtimeMs }) => mtimeMs > sentAt,
    () => true,
  );
}

/** Keeps the findings that point into a file in the Problems panel. */
export function problemsPanel(
  findings: () => readonly Problem[],
  changes: readonly vscode.Event<void>[],
): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('contextInspector');
  let shown = '';
  const update = async () => {
    const problems = findings();
    const outdated = await Promise.all(problems.map(isOutdated));
    const all = problems.flatMap(({ place, rule, severity, message }, index) =>
      place && !outdated[index] ? { ...place, rule, severity, message } : [],
    );
    // A chat's own tab shows the same findings as the chat.
    const placed = [...new Map(all.map((each) => [JSON.stringify(each), each])).values()];
    if (JSON.stringify(placed) === shown) return;
    shown = JSON.stringify(placed);
    collection.clear();
    collection.set(
      placed.map(({ file, line, lastLine, rule, severity, message }): [vscode.Uri, vscode.Diagnostic[]] => {
        const diagnostic = new vscode.Diagnostic(
          new vscode.Range(line - 1, 0, (lastLine ?? line) - 1, 1000),
          message,
          levels[severity],
        );
        return [
          uriOf(file),
          [
            Object.assign(diagnostic, {
              source: problemSource,
              code: rule,
              tags: lastLine && [vscode.DiagnosticTag.Unnecessary],
            }),
          ],
        ];
      }),
    );
  };
  const updateSoon = throttled(100, update);
  const watcher = vscode.workspace.createFileSystemWatcher('**/*');
  const onFile = (uri: vscode.Uri) => collection.has(uri) && updateSoon();
  return vscode.Disposable.from(
    collection,
    watcher,
    ...[watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete].map((onDidChange) => onDidChange(onFile)),
    ...changes.map((onDidChange) => onDidChange(updateSoon)),
  );
}
