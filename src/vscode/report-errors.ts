import * as vscode from 'vscode';
import { reasonOf } from '../workspace/errors';

/** A notification turns `[text](target)` into a link, even one that runs a command. Quoted text must not. */
export const withoutLinks = (text: string): string => text.replaceAll('](', '] (');

/** A quick pick would draw `$(name)` as an icon. */
export const withoutIcons = (text: string): string => text.replaceAll('$(', '\\$(');

export function reportError(error: unknown): undefined {
  void vscode.window.showErrorMessage(withoutLinks(`Context Inspector: ${reasonOf(error)}`));
}

export async function reportingErrors(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    reportError(error);
  }
}
