import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { button } from './editor';

export async function exported(editor, kind, name) {
  const file = path.join(editor.project, name);
  await editor.command('Context Inspector: Export Chat');
  await editor.row(kind).click();
  await editor.row('package.json').waitFor();
  await button(editor.page.locator('.quick-input-widget'), 'OK').click();
  await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/\n$/);
  return file;
}
