import path from 'node:path';
import * as vscode from 'vscode';
import { largestBodyBytes, readRequests } from '../../sources/files/bodies';
import { fileSubject } from '../../views/inspector/file-view';
import { InputError, reasonOf } from '../../workspace/errors';
import { decodeText, readBytes } from '../../workspace/text-file';
import { usableModels } from '../settings/settings';
import { editorSources } from '../sources';
import { createPanel, InspectorPanel, type PanelSurroundings } from './inspector-panel';

interface Origin {
  readonly name: string;
  readonly read: () => Thenable<string> | string;
}

/** Opens an inspector of its own on requests from a file, a selection or the clipboard. Menus pass the file. */
export async function inspectRequestFile(clicked: unknown, surroundings: PanelSurroundings): Promise<void> {
  const origin = clicked instanceof vscode.Uri ? fromFile(clicked) : await askOrigin();
  if (origin) await inspectFrom(origin, surroundings);
}

export async function inspectSelectedRequest(surroundings: PanelSurroundings): Promise<void> {
  const origin = fromSelection();
  if (!origin) throw new InputError('Select a request body in an editor first.');
  await inspectFrom(origin, surroundings);
}

async function inspectFrom({ name, read }: Origin, surroundings: PanelSurroundings): Promise<void> {
  try {
    const subject = fileSubject(readRequests(await read()), usableModels, {
      analyst: surroundings.analyst,
      sources: editorSources,
      redacted: new Set(),
    });
    new InspectorPanel(createPanel('contextInspector.requestFile', `Request: ${name}`), subject, surroundings);
  } catch (error) {
    throw new InputError(
      `${name} cannot be inspected: ${reasonOf(error)}. It must hold one JSON request body, or one on each line.`,
    );
  }
}

function fromFile(uri: vscode.Uri): Origin {
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
  return {
    name: path.basename(uri.fsPath),
    read: async () => open?.getText() ?? decodeText(await readBytes(uri.fsPath, largestBodyBytes)),
  };
}

function fromSelection(): Origin | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && !editor.selection.isEmpty
    ? { name: 'Selection', read: () => editor.document.getText(editor.selection) }
    : undefined;
}

async function askOrigin(): Promise<Origin | undefined> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const items = [
    { label: '$(selection) The selection', origin: fromSelection() },
    { label: '$(file) The active file', origin: active && fromFile(active) },
    { label: '$(clippy) The clipboard', origin: { name: 'Clipboard', read: () => vscode.env.clipboard.readText() } },
  ].filter(({ origin }) => origin);
  const picked = await vscode.window.showQuickPick(
    [...items, { label: '$(folder-opened) Choose a file…', origin: undefined }],
    { title: 'Inspect Request File' },
  );
  if (!picked || picked.origin) return picked?.origin;
  const [file] = (await vscode.window.showOpenDialog({ title: 'Inspect Request File' })) ?? [];
  return file && fromFile(file);
}
