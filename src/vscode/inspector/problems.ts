import * as vscode from 'vscode';
import type { Finding } from '../../inspection/findings/rule';
import { problemSource, uriOf } from '../sources';

const levels = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  hint: vscode.DiagnosticSeverity.Information,
};

/** Keeps the findings that point into a file in the Problems panel. */
export function problemsPanel(findings: () => readonly Finding[], onDidChange: vscode.Event<void>): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('contextInspector');
  let shown = '';
  const update = () => {
    const placed = findings().flatMap(({ place, rule, severity, message }) =>
      place ? { ...place, rule, severity, message } : [],
    );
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
  return vscode.Disposable.from(collection, onDidChange(update));
}
