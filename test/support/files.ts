import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), content);
  }
}

/** A folder that lasts for one test. Its name has a space and an accent, as people's folders do. */
export function folderWith(files = {}) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'mon projét ')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  writeFiles(root, files);
  return root;
}

export function workspaceWith(files = {}) {
  const root = folderWith(files);
  const unsaved = new Map();
  return {
    root,
    unsaved,
    at: (name) => path.join(root, name),
    folders: [{ name: 'project', path: root }],
    trusted: true,
    unsavedText: (file) => unsaved.get(file),
    problems: () => '',
  };
}
