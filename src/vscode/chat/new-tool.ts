import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { Environment } from '../../chat/environment';
import { toolsPath, toolTemplate } from '../../chat/tools/own-tools';
import { rewriteFile } from '../../chat/tools/rewrite-file';
import { InputError } from '../../workspace/errors';

export async function newTool({ sources, editor }: Environment): Promise<void> {
  const workspace = sources();
  const [folder] = workspace.folders;
  if (!folder) throw new InputError('Open a folder first: a tool is a file in it.');
  const validateInput = (text: string) =>
    /^[\w-]{1,64}$/.test(text) ? undefined : 'Use up to 64 letters, digits, _ and -.';
  const name = await vscode.window.showInputBox({
    title: 'New Tool',
    prompt: 'The name that the model will call.',
    validateInput,
  });
  if (!name) return;
  const file = path.join(folder.path, toolsPath, `${name}.json`);
  if (!existsSync(file)) await rewriteFile({ workspace, editor }, file, () => toolTemplate(name));
  await vscode.window.showTextDocument(vscode.Uri.file(file), { viewColumn: vscode.ViewColumn.Beside });
}
