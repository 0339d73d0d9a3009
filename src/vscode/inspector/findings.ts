/** What the user does about a finding. */
import * as vscode from 'vscode';
import { editConfig } from '../../chat/edit-config';
import type { Environment } from '../../chat/environment';
import type { Finding, Inspected, Inspection } from '../../inspection/inspection';
import type { Choice } from '../../request/choices';
import type { Request } from '../../request/request';
import type { OpenChat } from '../../rounds/open-chat';
import { allowForGood } from '../../rounds/withhold';
import { fixesWithin, type Changeability } from '../../views/finding-rows';
import type { WebviewMessage } from '../../views/protocol';
import { configPath } from '../../workspace/config';
import { showLine } from '../editors';

type Message = Extract<WebviewMessage, { type: 'finding' }>;

export interface FindingActions {
  readonly environment: Environment;
  readonly open: OpenChat;
  readonly choose: (choice: Choice) => Promise<void>;
}

const findingIn = ({ findings, dismissed = [] }: Inspection, key: string): Finding | undefined =>
  [...findings, ...dismissed].find((each) => each.key === key);

export async function actOnFinding(
  { inspection, request }: Inspected,
  changeability: Changeability,
  { key, verb }: Message,
  actions: FindingActions,
): Promise<unknown> {
  const { environment, choose } = actions;
  const finding = findingIn(inspection, key);
  if (!finding) return undefined;
  if (verb === 'open') return finding.place && showLine(finding.place.file, finding.place.line);
  if (verb === 'restore') return choose({ kind: 'dismiss', finding: key, on: false });
  if (verb === 'dismiss') return dismiss(finding, request, actions);
  const fix = fixesWithin(finding, changeability)[verb];
  switch (fix?.kind) {
    case 'choice':
      return choose(fix.choice);
    case 'compact':
      return vscode.commands.executeCommand('contextInspector.compactChat');
    case 'lock':
      return showLine(await editConfig(environment, ['toolGroups', -1], fix.group), undefined);
    case 'toolRule':
      await showLine(await editConfig(environment, ['toolRules', -1], fix.rule), undefined);
      void vscode.window.showInformationMessage('Look the rule over, then delete its line from your instructions.');
      return choose({ kind: 'dismiss', finding: key, on: true });
    default:
      return undefined;
  }
}

async function dismiss(
  { key, rule, severity, message }: Finding,
  request: Request,
  { environment, open, choose }: FindingActions,
): Promise<unknown> {
  const here = () => choose({ kind: 'dismiss', finding: key, on: true });
  if (rule === 'secret') {
    const detail = `${message} If you allow it, it can be sent from this chat. If it is no secret, allow it for good, and no chat will ask about it again.`;
    const forGood = 'Allow for Good';
    const answer = await vscode.window.showWarningMessage(
      'Allow this secret?',
      { modal: true, detail },
      'Allow',
      forGood,
    );
    if (answer === forGood && (await allowForGood(environment, key, request))) return open.analyseAgain();
    return answer && here();
  }
  const items = [
    {
      label: severity === 'error' ? 'Allow this one' : 'Dismiss this one',
      description: 'in this chat',
      run: here,
    },
    {
      label: `Switch “${rule}” off for this workspace`,
      description: configPath,
      run: () => editConfig(environment, ['findings', rule], 'off').then(() => open.analyseAgain()),
    },
  ];
  return (await vscode.window.showQuickPick(items, { title: `Finding: ${rule}` }))?.run();
}
