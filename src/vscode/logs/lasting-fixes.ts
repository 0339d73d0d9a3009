/** Edits an agent's own settings, once the user has seen the difference and approved it. */
import { existsSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import * as z from 'zod';
import { parsedOrNothing } from '../../formats/json';
import { newId } from '../../rounds/log/entries';
import { figure } from '../../shared/numbers';
import { Queue } from '../../shared/queue';
import { agentNamed } from '../../sources/agents/agents';
import { scopes, type Project, type Scope, type SizedTarget } from '../../sources/settings/edits';
import { applyChanges, changesFor, editsFor, undoChanges, type FileChange } from '../../sources/settings/fix';
import { targetTitle } from '../../sources/settings/targets';
import type { StoredFix } from '../../views/report-view';
import { InputError, reasonOf } from '../../workspace/errors';
import { isSamePath, shortPath, thisUser } from '../../workspace/workspace';
import type { Diffs } from '../inspector/diffs';
import { reportingErrors, withoutIcons } from '../report-errors';

const storageKey = 'lastingFixes';
const mostKept = 50;
const doubleClickMilliseconds = 500;
const title = 'Change the Agent’s Settings';

const storedSchema: z.ZodType<StoredFix[]> = z.array(
  z.object({
    id: z.string(),
    agent: z.string(),
    workspace: z.string(),
    at: z.number(),
    promised: z.number().optional(),
    targets: z.array(z.string()),
    changes: z.array(z.object({ file: z.string(), before: z.string().optional(), after: z.string() })),
  }),
);

const scopeTitles: Record<Scope, string> = {
  project: 'This project, for everyone',
  local: 'This project, only for me',
  user: 'All my projects, also those that may need it',
};

async function pickTargets(targets: readonly SizedTarget[]): Promise<readonly SizedTarget[] | undefined> {
  if (targets.length === 1) return targets;
  const items = targets.map((target) => ({
    label: withoutIcons(targetTitle(target)),
    description: target.tokensPerRound ? `${figure(target.tokensPerRound)} tokens a round` : undefined,
    picked: true,
    target,
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title,
    placeHolder: 'What should be left out? The agent will no longer know of it.',
    canPickMany: true,
  });
  return picked?.map(({ target }) => target);
}

/** Offers the scopes in which the agent has a setting for any of the targets. */
async function pickScope(agent: string, project: Project, targets: readonly SizedTarget[]) {
  const items = scopes.flatMap((scope) => {
    const covered = targets.filter((target) => editsFor(agent, target, scope, project).length);
    const edits = covered.flatMap((target) => editsFor(agent, target, scope, project));
    const others = targets.filter((target) => !covered.includes(target)).map(targetTitle);
    const files = new Set(edits.map(({ file }) => shortPath(project.workspace, file)));
    const detail = others.length ? withoutIcons(`No setting here for: ${others.join(', ')}`) : undefined;
    return covered.length
      ? { label: scopeTitles[scope], description: withoutIcons([...files].join(', ')), detail, covered, edits }
      : [];
  });
  if (!items.length)
    throw new InputError(`${agent} has no setting that is known to leave out: ${targets.map(targetTitle).join(', ')}.`);
  return vscode.window.showQuickPick(items, { title, placeHolder: `Which of ${agent}’s settings should change?` });
}

function checkSaved(changes: readonly FileChange[]): void {
  const unsaved = vscode.workspace.textDocuments.find(
    ({ isDirty, uri }) => isDirty && changes.some(({ file }) => isSamePath(file, uri.fsPath)),
  );
  if (unsaved) throw new InputError(`${unsaved.uri.fsPath} has unsaved changes. Save them first.`);
}

/** Undo needs a file's earlier text, which may hold keys. So the fixes are kept in the editor's secret storage. */
export class LastingFixes {
  private readonly writes = new Queue();
  readonly onDidChange: (listener: () => void) => vscode.Disposable;

  constructor(
    private readonly secrets: vscode.SecretStorage,
    private readonly diffs: Diffs,
  ) {
    this.onDidChange = (listener) => secrets.onDidChange(({ key }) => key === storageKey && listener());
  }

  async all(): Promise<StoredFix[]> {
    return storedSchema.catch([]).parse(parsedOrNothing((await this.secrets.get(storageKey)) ?? '[]'));
  }

  async offer(agent: string, workspace: string, offered: readonly SizedTarget[]): Promise<void> {
    if (!existsSync(workspace))
      throw new InputError(`${agent} was run in ${workspace}, which is not on this machine now.`);
    const project = { workspace, user: thisUser() };
    const targets = await pickTargets(offered);
    const chosen = targets?.length ? await pickScope(agent, project, targets) : undefined;
    if (!chosen) return;
    const changes = changesFor(chosen.edits, project);
    if (!changes.length) throw new InputError(`${agent}’s settings say this already.`);
    checkSaved(changes);
    const sizes = chosen.covered.flatMap(({ tokensPerRound }) => tokensPerRound ?? []);
    const promised = sizes.length ? sizes.reduce((sum, size) => sum + size) : undefined;
    if (!(await this.isApproved(project, changes, promised))) return;

    checkSaved(changes);
    const fix = {
      id: newId(),
      agent,
      workspace,
      at: Date.now(),
      promised,
      targets: chosen.covered.map(targetTitle),
      changes,
    };
    applyChanges(changes);
    await this.update((fixes) => [...fixes, fix].slice(-mostKept)).catch((error: unknown) => {
      undoChanges(changes);
      throw new InputError(`Nothing was changed, because what Undo needs could not be stored: ${reasonOf(error)}.`);
    });
    const measuring = promised ? ' The cost report will show the measured saving.' : '';
    const done = `${agent}’s settings are changed. ${agentNamed(agent)?.settings?.takesEffect}${measuring}`;
    void reportingErrors(async () => (await vscode.window.showInformationMessage(done, 'Undo')) && this.undo(fix.id));
  }

  undo(id: string): Promise<void> {
    return this.update((fixes) => {
      const { changes = [] } = fixes.find((fix) => fix.id === id) ?? {};
      checkSaved(changes);
      undoChanges(changes);
      return fixes.filter((fix) => fix.id !== id);
    });
  }

  /** Unlike a dialog, the question lets the user scroll through the difference. Unlike a notification, it stays. */
  private async isApproved(
    project: Project,
    changes: readonly FileChange[],
    promised: number | undefined,
  ): Promise<boolean> {
    const shown = [];
    for (const { file, before = '', after } of changes)
      shown.push(
        await this.diffs.show(`${shortPath(project.workspace, file)} (proposed)`, [before, after], path.basename(file)),
      );
    // The second half of a double click on the scope must not land on Apply.
    await setTimeout(doubleClickMilliseconds);
    const apply = {
      label: 'Apply',
      description: promised ? `It should take ${figure(promised)} tokens off every request.` : undefined,
    };
    const answer = await vscode.window.showQuickPick([apply, { label: 'Cancel' }], {
      placeHolder: `Apply this edit to ${changes.map(({ file }) => shortPath(project.workspace, file)).join(' and ')}?`,
      ignoreFocusOut: true,
    });
    await Promise.all(shown.map(({ close }) => close()));
    return answer === apply;
  }

  private update(change: (fixes: StoredFix[]) => StoredFix[]): Promise<void> {
    return this.writes.add(async () => this.secrets.store(storageKey, JSON.stringify(change(await this.all()))));
  }
}
