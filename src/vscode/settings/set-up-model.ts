import * as vscode from 'vscode';
import type { OfferedModel } from '../../formats/format';
import { formatIds, formats, type FormatId } from '../../formats/formats';
import type { ModelSettings } from '../../formats/model-settings';
import { providers, type Provider } from '../../formats/presets';
import { baseUrlSchema, modelName } from '../../models/options';
import { figuresToKeep, listModels } from '../../request/sending/list-models';
import { InputError, reasonOf } from '../../workspace/errors';
import { editorModels } from '../editor-models';
import { withoutLinks } from '../report-errors';
import type { Keys } from './keys';
import { chooseModel, saveModel, usableModels } from './settings';

const step = { title: 'Set Up Model', ignoreFocusOut: true };

/** Nothing is stored until the last step, so Escape leaves everything as it was. */
export async function setUpModel(keys: Keys): Promise<void> {
  const items = providers.map((provider) => ({ label: provider.name, description: provider.detail, provider }));
  const inEditor = {
    label: 'Through VS Code',
    description: 'Copilot and other extensions, with no key',
    provider: undefined,
  };
  const picked = await vscode.window.showQuickPick([...items.slice(0, -1), inEditor, ...items.slice(-1)], {
    ...step,
    placeHolder: 'Where does the model run?',
  });
  if (picked === inEditor) return setUpEditorModel();
  const provider = picked?.provider;
  if (!provider) return;
  const baseUrl = provider.fixedUrl ? provider.defaults.baseUrl : await askUrl(provider.defaults.baseUrl);
  if (!baseUrl) return;
  const format = provider.defaults.baseUrl ? provider.defaults.format : await askFormat();
  if (!format) return;

  let key = await askKey(provider, baseUrl, await keys.get(baseUrl));
  if (key === undefined) return;
  let model = await askModel({ baseUrl, format }, key);
  while (model === anotherKey) {
    key = await askKey(provider, baseUrl, undefined);
    if (key === undefined) return;
    model = await askModel({ baseUrl, format }, key);
  }
  if (model === undefined) return;

  const fromProvider = figuresToKeep(model, baseUrl);
  const settings = withFreeName({ model: model.model, ...provider.defaults, baseUrl, format, fromProvider });
  await keys.set(baseUrl, key);
  await saveModel(settings);
  await chooseModel(settings);
}

async function setUpEditorModel(): Promise<void> {
  const models = await editorModels();
  if (!models.length)
    throw new InputError('No extension offers VS Code a model. Sign in to Copilot, and then run Set Up Model again.');
  const items = models.map((settings) => ({ label: modelName(settings), description: settings.model, settings }));
  const picked = await vscode.window.showQuickPick(items, { ...step, placeHolder: 'Which model?' });
  if (!picked) return;
  const settings = withFreeName(picked.settings);
  await saveModel(settings);
  await chooseModel(settings);
}

export async function askUrl(value: string, title = step.title): Promise<string | undefined> {
  const validateInput = (text: string) => {
    const [blank] = /RESOURCE|PROJECT/.exec(text) ?? [];
    if (blank) return `Replace ${blank} with the name of your ${blank.toLowerCase()}.`;
    const problem = baseUrlSchema.safeParse(text.trim()).error?.issues[0]?.message;
    return problem && `The address ${problem}.`;
  };
  const url = await vscode.window.showInputBox({
    ...step,
    title,
    prompt: value ? 'The base URL' : 'The base URL, which usually ends in /v1',
    value,
    validateInput,
  });
  return url?.trim().replace(/\/(chat\/completions|responses|messages|embeddings)?\/?$/, '');
}

export async function askFormat(): Promise<FormatId | undefined> {
  const items = formatIds.map((id) => ({ label: formats[id].title, description: id, id }));
  return (await vscode.window.showQuickPick(items, { ...step, placeHolder: 'Which API does it speak?' }))?.id;
}

export async function askKey(
  { needsKey }: Pick<Provider, 'needsKey'>,
  baseUrl: string,
  stored: string | undefined,
  title = step.title,
): Promise<string | undefined> {
  const whenEmpty = stored
    ? 'Leave it empty to keep the stored one.'
    : needsKey
      ? ''
      : 'Leave it empty if there is none.';
  const typed = await vscode.window.showInputBox({
    ...step,
    title,
    password: true,
    prompt: `The API key for ${new URL(baseUrl).host}. It is kept in VS Code’s secret storage. ${whenEmpty}`,
    validateInput(text) {
      if (!text.trim()) return whenEmpty ? undefined : 'This provider needs a key.';
      return /^[!-~]+$/.test(text.trim()) ? undefined : 'A key has no spaces or accented letters. Copy it again.';
    },
  });
  return typed === undefined ? undefined : typed.trim() || (stored ?? '');
}

const anotherKey = Symbol('another key');

type ModelItem = vscode.QuickPickItem & { readonly offered?: OfferedModel };

async function askModel(
  endpoint: Pick<ModelSettings, 'baseUrl' | 'format'>,
  key: string,
): Promise<OfferedModel | typeof anotherKey | undefined> {
  if (!formats[endpoint.format].modelList) return askModelName();
  const byName: vscode.QuickPickItem = { label: '$(edit) Type a model’s name…', alwaysShow: true };
  const rekey: vscode.QuickPickItem = { label: '$(key) Enter another key…', alwaysShow: true };
  const items = listModels(endpoint, key).then(
    (models): ModelItem[] => [...models.map((offered) => ({ label: offered.model, offered })), byName],
    (error: unknown): ModelItem[] => {
      void vscode.window.showWarningMessage(withoutLinks(`The models could not be listed. ${reasonOf(error)}`));
      return [byName, rekey];
    },
  );
  const picked = await vscode.window.showQuickPick(items, { ...step, placeHolder: 'Which model?' });
  if (picked === rekey) return anotherKey;
  return picked === byName ? askModelName() : picked?.offered;
}

async function askModelName(): Promise<OfferedModel | undefined> {
  const typed = await vscode.window.showInputBox({ ...step, prompt: 'The model’s name, as the server knows it' });
  const model = typed?.trim();
  return model ? { model } : undefined;
}

/** Setting a model up again keeps its options. The same model at another address gets a name of its own. */
function withFreeName(settings: ModelSettings): ModelSettings {
  const known = usableModels();
  const same = known.find(({ model, baseUrl }) => model === settings.model && baseUrl === settings.baseUrl);
  if (same) return { ...same, ...settings };
  const taken = known.some((other) => modelName(other) === modelName(settings));
  return taken
    ? { name: `${settings.model} at ${settings.baseUrl.replace(/^https?:\/\//, '')}`, ...settings }
    : settings;
}
