import * as vscode from 'vscode';
import { downloadMiniLm, hubUrl, isDownloaded, modelFilesIn } from '../../chat/retrieval/minilm-files';
import type { Keys } from './keys';
import { askKey, askUrl } from './set-up-model';
import { chooseMeaning, downloadFolder } from './settings';

const title = 'Set Up Search by Meaning';

/** Whether a choice was made. Escape, a refusal or a failed download leaves the setting as it was. */
export async function setUpMeaning(context: vscode.ExtensionContext, keys: Keys): Promise<boolean> {
  const folder = downloadFolder(context);
  const items = [
    {
      label: 'On this machine',
      description: isDownloaded(folder) ? 'all-MiniLM-L6-v2' : 'all-MiniLM-L6-v2, a 24 MB download',
      choose: async () => (isDownloaded(folder) || (await download(folder)) ? ('local' as const) : undefined),
    },
    {
      label: 'On this machine, from a folder',
      description: 'your own copy of that model, in ONNX form',
      choose: askFolder,
    },
    {
      label: 'At an endpoint',
      description: 'OpenAI-compatible; workspace text goes there',
      choose: () => askEndpoint(keys),
    },
    { label: 'Off', description: 'search by words alone', choose: () => Promise.resolve('off' as const) },
  ];
  const chosen = await (
    await vscode.window.showQuickPick(items, { title, placeHolder: 'Where should text be embedded?' })
  )?.choose();
  if (chosen) await chooseMeaning(chosen);
  return chosen !== undefined;
}

async function download(folder: string): Promise<boolean> {
  const detail = `24 MB come from ${new URL(hubUrl()).host}, once, under the Apache 2.0 licence. The model runs on this machine, and none of your text leaves it.`;
  if (!(await vscode.window.showInformationMessage('Download all-MiniLM-L6-v2?', { modal: true, detail }, 'Download')))
    return false;
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: 'Downloading all-MiniLM-L6-v2',
    cancellable: true,
  };
  return vscode.window.withProgress(options, async (progress, token) => {
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    try {
      await downloadMiniLm(folder, controller.signal, (share) => progress.report({ increment: 100 * share }));
    } catch (error) {
      if (!token.isCancellationRequested) throw error;
    }
    return isDownloaded(folder);
  });
}

async function askFolder(): Promise<{ folder: string } | undefined> {
  const [picked] = (await vscode.window.showOpenDialog({ title, canSelectFiles: false, canSelectFolders: true })) ?? [];
  return picked && modelFilesIn(picked.fsPath) && { folder: picked.fsPath };
}

async function askEndpoint(keys: Keys): Promise<{ baseUrl: string; model: string } | undefined> {
  const baseUrl = await askUrl('https://api.openai.com/v1', title);
  if (!baseUrl) return undefined;
  const prompt = 'The embedding model’s name, as the server knows it';
  const model = (
    await vscode.window.showInputBox({ title, prompt, value: 'text-embedding-3-small', ignoreFocusOut: true })
  )?.trim();
  const key = model ? await askKey({}, baseUrl, await keys.get(baseUrl), title) : undefined;
  if (!model || key === undefined) return undefined;
  const message = `Your workspace’s text, your questions and your notes will go to ${new URL(baseUrl).host}.`;
  const detail = 'Each indexing run is held first, with its list of files. A question’s search is held as a round is.';
  if (!(await vscode.window.showWarningMessage(message, { modal: true, detail }, 'Use This Endpoint')))
    return undefined;
  await keys.set(baseUrl, key);
  return { baseUrl, model };
}
