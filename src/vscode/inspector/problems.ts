import * as vscode from 'vscode';
import type { Finding } from '../../inspection/inspection';
import { problemSource, uriOf } from '../sources';
import { throttled } from '../throttled';

const levels = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  hint: vscode.DiagnosticSeverity.Information,
};

/** Keeps the findings that point into a file in the Problems panel. */
export function problemsPanel(
  findings: () => readonly Finding[],
  changes: readonly vscode.Event<void>[],
): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('contextInspector');
  let shown = '';
  const update = () => {
    const all = findings().flatMap(({ place, rule, severity, message }) =>
      place ? { ...place, rule, severity, message } : [],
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
  return vscode.Disposable.from(collection, ...changes.map((onDidChange) => onDidChange(updateSoon)));
}
