import * as vscode from 'vscode';
import { editorFormatId, formats } from '../../formats/formats';
import { modelSettingsSchema, type ModelSettings } from '../../formats/model-settings';
import { apiVersions, modelName } from '../../models/options';
import type { Keys } from './keys';
import { askFormat, setUpModel } from './set-up-model';
import { readPreferences, removeModel, saveModel, usableModels } from './settings';

interface Option {
  readonly key: keyof ModelSettings;
  readonly title: string;
  /** Says what to type, and is repeated when that is not what was typed. */
  readonly prompt: string;
  readonly parse?: (text: string) => unknown;
  readonly write?: (model: ModelSettings) => string | undefined;
}

const tokens = (text: string) => Number(text.replace(/[,_ ]/g, '').replace(/k$/i, 'e3'));
const priceNames = ['input', 'output', 'cachedInput', 'cacheWrite', 'cacheWriteHour'] as const;

const options: readonly Option[] = [
  { key: 'window', title: 'Context window', prompt: 'A number of tokens, such as 8192.', parse: tokens },
  {
    key: 'prices',
    title: 'Prices',
    prompt:
      'Dollars a million tokens for input and output, then optionally cached input and cache writes, such as “3 15 0.3 3.75”.',
    parse: (text) =>
      Object.fromEntries(
        text.split(/,?\s+|\//).map((price, index) => [priceNames[index] ?? index, Number(price.replace('$', ''))]),
      ),
    write: ({ prices }) => prices && priceNames.flatMap((name) => prices[name] ?? []).join(' '),
  },
  {
    key: 'maxOutputTokens',
    title: 'Output limit',
    prompt: 'A number of tokens. It is also the reserve for the reply.',
    parse: tokens,
  },
  { key: 'reasoningEffort', title: 'Reasoning effort', prompt: 'Such as none, low, medium or high.' },
  { key: 'temperature', title: 'Temperature', prompt: 'A number, usually from 0 to 2.', parse: Number },
  { key: 'apiVersion', title: 'API version', prompt: `${apiVersions.join(' or ')}, which takes no temperature.` },
  {
    key: 'headers',
    title: 'Headers',
    prompt:
      'A JSON object, such as {"anthropic-workspace-id": "wrkspc_1"}. One that carries a key goes under Secret headers.',
    parse: JSON.parse,
  },
  {
    key: 'extraBody',
    title: 'Extra body fields',
    prompt: 'A JSON object, such as {"top_p": 0.9}. It cannot replace the prompt.',
    parse: JSON.parse,
  },
];

function written(model: ModelSettings, { key, write }: Option): string | undefined {
  const value = write?.(model) ?? model[key];
  return typeof value === 'object' ? JSON.stringify(value) : value?.toString();
}

/** The list comes back after each change, until the user leaves it. */
export async function pickOption(keys: Keys): Promise<void> {
  const { model } = readPreferences();
  if (!model) return setUpModel(keys);
  const format = { label: 'Format', description: model.format };
  const secret = { label: 'Secret headers', description: model.secretHeaders?.join(', ') || 'not set' };
  const isOverHttp = model.format !== editorFormatId;
  const remove = { label: '$(trash) Remove this model' };
  const items = options
    .filter(({ key }) => key !== 'apiVersion' || formats[model.format].hasVersions)
    .filter(({ key }) => isOverHttp || (key !== 'headers' && key !== 'reasoningEffort'))
    .map((option) => ({ label: option.title, description: written(model, option) ?? 'not set', option }));
  const picked = await vscode.window.showQuickPick<vscode.QuickPickItem & { option?: Option }>(
    [...items, ...(isOverHttp ? [secret, format] : []), remove],
    { title: `Options of ${modelName(model)}` },
  );
  if (!picked) return undefined;
  if (picked === remove) {
    await removeModel(model);
    if (usableModels().some(({ baseUrl }) => baseUrl === model.baseUrl)) return undefined;
    for (const header of model.secretHeaders ?? []) await keys.set(model.baseUrl, '', header);
    return keys.set(model.baseUrl, '');
  }
  let changed: ModelSettings | undefined;
  if (picked.option) changed = await ask(model, picked.option);
  else if (picked === secret) changed = await askSecretHeader(model, keys);
  else changed = { ...model, format: (await askFormat()) ?? model.format };
  if (changed) await saveModel(changed);
  return pickOption(keys);
}

/** Adds one, changes its value or removes it. Only its name goes into the settings. */
async function askSecretHeader(model: ModelSettings, keys: Keys): Promise<ModelSettings | undefined> {
  const step = { title: 'Secret Header', ignoreFocusOut: true };
  const isName = (text: string) => modelSettingsSchema.safeParse({ ...model, secretHeaders: [text.trim()] }).success;
  const typed = await vscode.window.showInputBox({
    ...step,
    prompt: 'The header’s name, such as cf-aig-authorization.',
    validateInput: (text) => (isName(text) ? undefined : 'That is not the name of a header that can be set.'),
  });
  const name = typed?.trim().toLowerCase();
  if (!name) return undefined;
  const value = await vscode.window.showInputBox({
    ...step,
    password: true,
    prompt: `The value of ${name}. It is kept in VS Code’s secret storage. Empty removes the header.`,
    validateInput: (text) => (/^[ -~]*$/.test(text) ? undefined : 'A header has no accented letters. Copy it again.'),
  });
  if (value === undefined) return undefined;
  await keys.set(model.baseUrl, value.trim(), name);
  const others = (model.secretHeaders ?? []).filter((each) => each.toLowerCase() !== name);
  const names = value.trim() ? [...others, name] : others;
  return { ...model, secretHeaders: names.length ? names : undefined };
}

async function ask(model: ModelSettings, option: Option): Promise<ModelSettings | undefined> {
  const { key, title, prompt, parse = String } = option;
  const withText = (text: string) =>
    modelSettingsSchema.safeParse({ ...model, [key]: text.trim() ? parse(text.trim()) : undefined });
  const validateInput = (text: string) => {
    try {
      const [issue] = withText(text).error?.issues ?? [];
      const cause = issue?.code === 'invalid_key' ? issue.issues[0] : issue;
      return cause && `That will not do: ${cause.message}. ${prompt}`;
    } catch {
      return `That is not JSON. ${prompt}`;
    }
  };
  const text = await vscode.window.showInputBox({
    title,
    prompt: `${prompt} Empty unsets it.`,
    value: written(model, option),
    validateInput,
  });
  return text === undefined ? undefined : withText(text).data;
}
