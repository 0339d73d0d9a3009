/** Windows and prices in the editor: Update Prices, and what the user sets for a model by its name. */
import { mkdir, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { useOwnFigures } from '../../models/catalogue';
import { catalogueDate, useStoredCatalogue } from '../../models/catalogue-data';
import { figuresSchema, type Figures } from '../../models/options';
import type { PricesInUse } from '../../reports/service';
import { fetchCatalogue } from '../../request/sending/fetch-catalogue';
import { InputError, reasonOf } from '../../workspace/errors';
import { withoutLinks } from '../report-errors';
import { askOption, figureOptions } from './option-input';
import { readCatalogueUrl, readOwnFigures, saveOwnFigures, section } from './settings';

const storedCatalogue = ({ globalStorageUri }: vscode.ExtensionContext) =>
  path.join(globalStorageUri.fsPath, 'catalogue.json');

function applyOwnFigures(): void {
  const { figures, problems } = readOwnFigures();
  useOwnFigures(figures);
  if (problems[0]) void vscode.window.showWarningMessage(withoutLinks(problems[0]));
}

/** Puts the stored catalogue and the user's figures to use, and follows the setting from then on. */
export async function loadFigures(context: vscode.ExtensionContext, onChange: () => void): Promise<void> {
  applyOwnFigures();
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (!event.affectsConfiguration(`${section}.windowsAndPrices`)) return;
      applyOwnFigures();
      onChange();
    }),
  );
  await useStoredCatalogue(storedCatalogue(context));
}

export async function updatePrices(context: vscode.ExtensionContext, onChange: () => void): Promise<void> {
  const url = readCatalogueUrl();
  const title = `Fetching prices from ${new URL(url).host}`;
  const catalogue = await vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () =>
    fetchCatalogue(url, AbortSignal.timeout(30_000)).catch((error: unknown) => {
      throw new InputError(`${reasonOf(error)} The prices of ${catalogueDate()} stay in use.`);
    }),
  );
  onChange();
  const file = storedCatalogue(context);
  const partFile = `${file}.${crypto.randomUUID()}`;
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(partFile, JSON.stringify(catalogue));
  await rename(partFile, file);
  void vscode.window.showInformationMessage(`Windows and prices are now those of ${catalogueDate()}.`);
}

export async function setFigure(model: string, name: keyof Figures): Promise<void> {
  const option = figureOptions[name];
  const before = readOwnFigures().figures[model] ?? {};
  const changed = await askOption(before, { ...option, title: `${option.title} of ${model}` }, figuresSchema);
  if (changed) await saveOwnFigures(model, changed);
}

export const pricesInUse = (context: vscode.ExtensionContext): PricesInUse => ({
  catalogueFile: storedCatalogue(context),
  ownFigures: readOwnFigures().figures,
});
