import * as vscode from 'vscode';
import { holdPolicies } from '../agent/environment';
import { modelName } from '../models/settings';
import { holdTitles } from '../views/chat-view';
import type { Keys } from './keys';
import { pickOption } from './model-options';
import { setUpModel } from './set-up-model';
import { chooseHold, chooseModel, readPreferences, usableModels } from './settings';

interface Item extends vscode.QuickPickItem {
  readonly run?: () => Promise<void>;
}

async function pickAndRun(items: readonly Item[], title: string): Promise<void> {
  await (await vscode.window.showQuickPick(items, { title }))?.run?.();
}

const mark = (chosen: boolean) => (chosen ? '$(check)' : '$(blank)');

export function pickHold(): Promise<void> {
  const details = {
    every: 'Each request waits for you',
    first: 'You approve the question, and the tool rounds after it run by themselves',
    never: 'Only a request that cannot be sent waits',
  };
  const { hold } = readPreferences();
  const items = holdPolicies.map((policy) => ({
    label: `${mark(policy === hold)} ${holdTitles[policy]}`,
    description: details[policy],
    run: () => chooseHold(policy),
  }));
  return pickAndRun(items, 'When to Hold');
}

export function pickModel(keys: Keys): Promise<void> {
  const models = usableModels();
  if (!models.length) return setUpModel(keys);
  const { model: current } = readPreferences();
  const items: Item[] = [
    ...models.map((model) => ({
      label: `${mark(current !== undefined && modelName(model) === modelName(current))} ${modelName(model)}`,
      description: `${new URL(model.baseUrl).host} · ${model.format}`,
      run: () => chooseModel(model),
    })),
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    ...(current ? [{ label: `$(gear) Options of ${modelName(current)}…`, run: () => pickOption(keys) }] : []),
    { label: '$(add) Set up a model…', run: () => setUpModel(keys) },
  ];
  return pickAndRun(items, 'Model');
}
