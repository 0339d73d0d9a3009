import * as vscode from 'vscode';
import { editorFormatId, formats } from '../../formats/formats';
import { modelSettingsSchema, type ModelSettings } from '../../formats/model-settings';
import { apiVersions, modelName } from '../../models/options';
import type { Keys } from './keys';
import { askOption, figureOptions, tokens, written, type Option } from './option-input';
import { askFormat, setUpModel } from './set-up-model';
import { readPreferences, removeModel, saveModel, usableModels } from './settings';

const options: readonly Option[] = [
  figureOptions.window,
  figureOptions.prices,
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
  if (picked.option) changed = await askOption(model, picked.option, modelSettingsSchema);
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
