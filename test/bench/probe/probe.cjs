/** Runs beside the extension in its host. It notes the time of activation, each stall of the host, and its memory. */
/* global require, exports, performance, process, setInterval */
/* eslint-disable @typescript-eslint/no-require-imports */
const { appendFileSync } = require('node:fs');
const vscode = require('vscode');

exports.activate = async () => {
  const note = (json) =>
    appendFileSync(`${vscode.workspace.workspaceFolders[0].uri.fsPath}/../probe.jsonl`, `${JSON.stringify(json)}\n`);
  // The editor's own extensions are still starting.
  await require('node:timers/promises').setTimeout(5000);
  let last = performance.now();
  await vscode.extensions.getExtension('context-inspector.context-inspector').activate();
  note({ activation: performance.now() - last });
  last = performance.now();
  setInterval(() => {
    const stall = performance.now() - last - 5;
    if (stall > 10) note({ at: Date.now(), stall });
    last = performance.now();
  }, 5);
  setInterval(() => note({ at: Date.now(), megabytes: process.memoryUsage.rss() / 1e6 }), 500);
};
