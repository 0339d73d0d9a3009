import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { writeFiles } from './write-files';

/** A folder that lasts for one test. Its name has a space and an accent, as people's folders do. */
export function folderWith(files = {}) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'mon projét ')));
  onTestFinished(() => rm(root, { recursive: true, force: true, maxRetries: 10 }));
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
