import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { openEditor } from '../../support/editor';

/** The editor with the probe beside the extension, once that has been activated. Times are in milliseconds. */
export async function openProbedEditor(options) {
  const editor = await openEditor({ ...options, extension: path.resolve('test/bench/probe') });
  const probeFile = path.join(editor.project, '../probe.jsonl');
  const notes = () =>
    readFileSync(probeFile, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const noted = (figure, since) => notes().flatMap((note) => (note.at > since ? (note[figure] ?? []) : []));
  while (!existsSync(probeFile)) await editor.page.waitForTimeout(1000);
  return {
    ...editor,
    activation: notes()[0].activation,
    longestStall: (since) => Math.max(10, ...noted('stall', since)),
    growthInMegabytes: (since) => Math.max(...noted('megabytes', since)) - noted('megabytes', since)[0],
  };
}
