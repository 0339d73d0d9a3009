import * as vscode from 'vscode';
import { holdPolicies } from '../agent/environment';
import { modelName, modelSettingsSchema, type ModelSettings } from '../models/settings';
import { holdTitles } from '../views/chat-view';
import { describeIssues } from '../workspace/errors';
import type { Keys } from './keys';
import { askFormat, setUpModel } from './set-up-model';
import { chooseHold, chooseModel, readPreferences, removeModel, saveModel, usableModels } from './settings';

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

const options = [
  { key: 'window', title: 'Context window', prompt: 'Tokens. Empty takes the catalogue’s figure, if it has one.' },
  { key: 'maxOutputTokens', title: 'Output limit', prompt: 'Tokens. This is also the reserve for the reply.' },
  { key: 'reasoningEffort', title: 'Reasoning effort', prompt: 'Such as none, low, medium or high.' },
  { key: 'temperature', title: 'Temperature', prompt: 'A number, usually from 0 to 2.' },
  { key: 'extraBody', title: 'Extra body fields', prompt: 'A JSON object, merged into each request.' },
] as const;

export function pickOption(keys: Keys): Promise<void> {
  const { model } = readPreferences();
  if (!model) return pickModel(keys);
  const written = (value: unknown) =>
    typeof value === 'string' ? value : (JSON.stringify(value) as string | undefined);
  const items: Item[] = [
    ...options.map((option) => ({
      label: option.title,
      description: written(model[option.key]) ?? 'not set',
      run: () => editOption(model, option, written(model[option.key])),
    })),
    {
      label: 'Format',
      description: model.format,
      run: async () => saveModel({ ...model, format: (await askFormat()) ?? model.format }),
    },
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    { label: '$(trash) Remove this model', run: () => remove(model, keys) },
  ];
  return pickAndRun(items, `Options of ${modelName(model)}`);
}

async function editOption(
  model: ModelSettings,
  { key, title, prompt }: (typeof options)[number],
  value?: string,
): Promise<void> {
  const withText = (text: string) => modelSettingsSchema.safeParse({ ...model, [key]: valueOf(text.trim()) });
  const validateInput = (text: string) => {
    const { error } = withText(text);
    return error && describeIssues(error);
  };
  const text = await vscode.window.showInputBox({
    title,
    prompt: `${prompt} Leave it empty to unset it.`,
    value,
    validateInput,
  });
  const changed = text === undefined ? undefined : withText(text).data;
  if (changed) await saveModel(changed);
}

function valueOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text || undefined;
  }
}

async function remove(model: ModelSettings, keys: Keys): Promise<void> {
  await removeModel(model);
  if (!usableModels().some(({ baseUrl }) => baseUrl === model.baseUrl)) await keys.set(model.baseUrl, '');
}
