import * as vscode from 'vscode';
import { editConfig } from '../../chat/edit-config';
import type { Session } from '../../chat/session';
import { InputError } from '../../workspace/errors';
import type { Rule } from '../../workspace/tool-config';
import { showLine } from '../editors';

const levels: (vscode.QuickPickItem & Pick<Rule, 'level'>)[] = [
  { level: 'hint', label: 'Add a hint to its result' },
  { level: 'requirement', label: 'Block it until another tool has been called' },
  { level: 'stop', label: 'Always block it' },
];

/** Asks for a tool rule, adds it to the workspace's configuration, and shows it there. */
export async function newRule({ live, environment }: Session): Promise<void> {
  if (!environment.sources().folders.length)
    throw new InputError('Open a folder first: a rule is kept in its configuration.');
  const names = live?.toolbox.tools.map(({ name }) => name) ?? [];
  const title = 'New Rule';
  const tool = await vscode.window.showQuickPick(names, { title, placeHolder: 'Which tool is the rule about?' });
  if (!tool) return;
  const picked = await vscode.window.showQuickPick(levels, { title, placeHolder: `When the model calls ${tool}…` });
  if (!picked) return;
  const { level } = picked;
  let after: Rule['after'];
  if (level === 'requirement') {
    const others = names.filter((name) => name !== tool);
    const first = await vscode.window.showQuickPick(others, { title, placeHolder: 'Which tool must be called first?' });
    if (!first) return;
    after = { tool: first };
  }
  const text = await vscode.window.showInputBox({
    title,
    prompt: 'What the model is told when the rule applies.',
    ignoreFocusOut: true,
    validateInput: (typed) => (typed.trim() ? undefined : 'Write a sentence for the model.'),
  });
  if (text) await showLine(await editConfig(environment, ['toolRules', -1], { tool, level, after, text }), undefined);
}
