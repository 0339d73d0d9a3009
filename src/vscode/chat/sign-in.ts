import * as vscode from 'vscode';
import type { Browser } from '../../chat/tools/mcp/oauth/redirect';
import type { Servers } from '../../chat/tools/mcp/servers';
import { visible } from '../../views/outputs';
import { InputError } from '../../workspace/errors';
import { withoutLinks } from '../report-errors';

const browser: Browser = {
  reach: async (local) => (await vscode.env.asExternalUri(vscode.Uri.parse(local))).toString(true),
  async open(address) {
    if (!(await vscode.env.openExternal(vscode.Uri.parse(address)))) throw new InputError('no browser was opened');
  },
};

export async function signIn(servers: Servers, name: string): Promise<void> {
  const title = withoutLinks(`Sign in to the MCP server ${visible(name)} in your browser.`);
  await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    (_progress, cancellation) => {
      const cancelled = new AbortController();
      cancellation.onCancellationRequested(() => cancelled.abort());
      return servers.signIn(name, browser, cancelled.signal);
    },
  );
}
