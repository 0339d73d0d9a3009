import * as vscode from 'vscode';
import { toolModes } from '../../chat/environment';
import { groundingKey } from '../../chat/prompt/grounding';
import { memoryId, retrievalId } from '../../chat/prompt/question/found';
import type { Session } from '../../chat/session';
import { modelName } from '../../models/options';
import { compactionMethods } from '../../request/part';
import type { ChatHoldSetting } from '../../rounds/hold-policy';
import { figure } from '../../shared/numbers';
import { toolModeTitles } from '../../views/chat/chat-view';
import { methodTitles } from '../../views/chat/review-view';
import { sourceSwitches } from '../../views/chat/sources-view';
import { holdTitles } from '../../views/hold-notices';
import { choose } from '../chat/dialogs';
import type { Keys } from './keys';
import { pickOption } from './model-options';
import { setUpModel } from './set-up-model';
import {
  chooseAutoCompact,
  chooseCaptureHold,
  chooseHold,
  chooseModel,
  chooseToolMode,
  chooseWorkingLimit,
  readCaptureSettings,
  readPreferences,
  usableModels,
} from './settings';

interface Item extends vscode.QuickPickItem {
  readonly run?: () => Promise<void>;
}

async function pickAndRun(items: readonly Item[], title: string, placeHolder?: string): Promise<void> {
  await (await vscode.window.showQuickPick(items, { title, placeHolder }))?.run?.();
}

const mark = (chosen: boolean) => (chosen ? '$(check)' : '$(blank)');

/** One picker with the same words for every source. Only what each choice means there differs. */
function pickHoldAmong<Setting extends ChatHoldSetting>(
  meanings: Record<Setting, string>,
  current: Setting,
  save: (setting: Setting) => Promise<void>,
  placeHolder: string,
): Promise<void> {
  const offered = Object.keys(holdTitles).filter((setting): setting is Setting => setting in meanings);
  const items = offered.map((setting) => ({
    label: `${mark(setting === current)} ${holdTitles[setting]}`,
    detail: `$(blank) ${meanings[setting]}`,
    run: () => save(setting),
  }));
  return pickAndRun(items, 'When to Hold', placeHolder);
}

export function pickHold(): Promise<void> {
  const meanings = {
    every: 'Each request waits for you',
    finding: 'Your question waits, and a later round only for a new warning or error',
    first: 'Your question waits, and the tool rounds after it run by themselves',
    never: 'Only a request with an error waits',
  };
  return pickHoldAmong(
    meanings,
    readPreferences().hold,
    chooseHold,
    'For our chat, and other extensions that use your models',
  );
}

export function pickCaptureHold(): Promise<void> {
  const meanings = {
    every: 'Each request waits for you',
    finding: 'A request waits for a new warning or error',
    never: 'Requests go at once, with your changes, unless one would undo a change or a refusal of yours',
  };
  return pickHoldAmong(meanings, readCaptureSettings().hold, chooseCaptureHold, 'For captured requests');
}

export function pickToolMode(): Promise<void> {
  const details = {
    act: 'Reads run freely, and writes, commands, pages and MCP calls ask first',
    step: 'Every call waits, so that you can type its result',
    readOnly: 'Tools that act are left out of the request',
  };
  const { toolMode } = readPreferences();
  const items = toolModes.map((mode) => ({
    label: `${mark(mode === toolMode)} ${toolModeTitles[mode]}`,
    description: details[mode],
    run: () => chooseToolMode(mode),
  }));
  return pickAndRun(items, 'What Tools May Do');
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

export function pickSources(session: Session): Promise<void> {
  const { retrieval, memory, grounding } = sourceSwitches(session);
  const { meaning } = session.environment.retriever;
  const throwing = (target: string, on: boolean) => () => choose(session, { kind: 'switch', target, on });
  const command = (name: string) => async () => void (await vscode.commands.executeCommand(`contextInspector.${name}`));
  const items: Item[] = [
    {
      label: `${mark(retrieval)} Find passages for each question`,
      description: 'in this chat',
      run: throwing(retrievalId, !retrieval),
    },
    {
      label: `${mark(memory)} Find notes for each question`,
      description: 'in this chat',
      run: throwing(memoryId, !memory),
    },
    {
      label: `${mark(grounding)} Answer only from the documents`,
      description: 'with sources, or “I do not know”',
      run: throwing(groundingKey, !grounding),
    },
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    {
      label: '$(sparkle) Search by meaning…',
      description: meaning ? (meaning.kind === 'local' ? 'on this machine' : new URL(meaning.baseUrl).host) : 'off',
      run: command('setUpMeaning'),
    },
    { label: '$(sync) Update the search index', run: command('updateIndex') },
    { label: '$(notebook) Open memory…', run: command('openMemory') },
    { label: '$(save) Remember this chat…', run: command('rememberChat') },
  ];
  return pickAndRun(items, 'Sources');
}

export function pickAutoCompact(): Promise<void> {
  const { autoCompact, workingLimit } = readPreferences();
  const askLimit = async () => {
    const digits = (text: string) => text.replace(/[\s,_]/g, '');
    const typed = await vscode.window.showInputBox({
      title: 'Working Limit',
      prompt: 'Tokens that a prompt should stay under. Leave it empty for the whole window.',
      value: String(workingLimit ?? ''),
      validateInput: (text) =>
        /^([1-9]\d{0,8})?$/.test(digits(text)) ? undefined : 'Give a whole number, such as 32000.',
    });
    if (typed !== undefined) await chooseWorkingLimit(Number(digits(typed)) || undefined);
  };
  const items: Item[] = [
    { label: `${mark(!autoCompact)} Hold, and let me choose`, run: () => chooseAutoCompact(undefined) },
    ...compactionMethods.map((method) => ({
      label: `${mark(method === autoCompact)} ${methodTitles[method]}`,
      description: 'automatically',
      run: () => chooseAutoCompact(method),
    })),
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    {
      label: '$(dashboard) Working limit…',
      description: workingLimit === undefined ? 'none' : figure(workingLimit),
      run: askLimit,
    },
  ];
  return pickAndRun(items, 'When the Budget Is Passed');
}
