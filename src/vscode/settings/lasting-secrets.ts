import * as vscode from 'vscode';
import { fingerprint } from '../../request/redact';
import type { ChatEnvironment } from '../../rounds/environment';
import type { OpenChat } from '../../rounds/open-chat';
import { withoutIcons } from '../report-errors';

/** Enough of a value to tell it from the others. */
const hint = (value: string) => `${withoutIcons(value.slice(0, Math.min(4, Math.floor(value.length / 6))))}••••••`;

/** Lists the values that are redacted or allowed in every chat, and withdraws those that the user picks. */
export async function withdrawLastingSecrets(
  { redacted, allowed = new Set() }: ChatEnvironment,
  openChats: readonly OpenChat[],
): Promise<void> {
  const item = (value: string, state: string) => ({
    label: hint(value),
    description: `${state} · ${value.length} characters`,
    value,
  });
  const items = [
    ...Array.from(redacted, (value) => item(value, 'redacted everywhere')),
    ...Array.from(allowed, (value) => item(value, 'allowed for good')),
  ];
  if (!items.length) {
    void vscode.window.showInformationMessage('No value is redacted, or allowed for good.');
    return;
  }
  const picked = await vscode.window.showQuickPick(items, {
    title: 'Redacted and Allowed Values',
    placeHolder: 'Pick the values that you want to be asked about again',
    canPickMany: true,
  });
  for (const { value } of picked ?? []) {
    // A chat that still had the redaction would make it last again.
    for (const open of openChats)
      for (const [id, choice] of open.chat.transcript.choices)
        if (choice.kind === 'redact' && choice.fingerprint === fingerprint(value)) await open.undo(id);
    redacted.delete(value);
    allowed.delete(value);
  }
  if (picked?.length) void vscode.window.showInformationMessage('You will be asked again about what you picked.');
}
