import * as vscode from 'vscode';
import * as z from 'zod';
import { describeLaunch, inputsNeeded, readServerConfigs, type InputRequest } from '../../chat/tools/mcp/config';
import { launchId, type Consents, type Servers } from '../../chat/tools/mcp/servers';
import { visible } from '../../views/outputs';
import { InputError } from '../../workspace/errors';
import { editorSources } from '../sources';

const answersSchema = z.record(z.string(), z.string());

/** Consent is kept in the editor's own storage, which a workspace cannot write. Inputs may be keys, so they are secrets. */
export class ServerConsents implements Consents {
  readonly whenOff = 'it is off; start it in the Tools tab';

  constructor(private readonly context: vscode.ExtensionContext) {}

  get secrets(): vscode.SecretStorage {
    return this.context.secrets;
  }

  async answersFor(id: string): Promise<Record<string, string> | undefined> {
    if (this.context.workspaceState.get(`mcp:${id}`) !== true) return undefined;
    return answersSchema.parse(JSON.parse((await this.context.secrets.get(`mcp:${id}`)) ?? '{}'));
  }

  /** Stopping a server withdraws the consent, and forgets its inputs and its sign-in. */
  async switchServer(name: string, on: boolean, servers: Servers): Promise<void> {
    const workspace = editorSources();
    if (!workspace.trusted) throw new InputError('An MCP server starts only in a trusted workspace.');
    const config = (await readServerConfigs(workspace)).configs.find((each) => each.name === name);
    if (!config) return;
    const { workspaceState, secrets } = this.context;
    const id = launchId(config);
    const key = `mcp:${id}`;
    if (!on) await Promise.all([servers.signOut(name), workspaceState.update(key, undefined), secrets.delete(key)]);
    else if (workspaceState.get(key) !== true) {
      const access = config.launch.command ? 'It runs as you, with the editor’s environment variables. ' : '';
      const detail = `${config.source.path} asks for:\n\n${visible(describeLaunch(config))}\n\n${access}It will start whenever you use Context Inspector here, until you stop it or this changes.`;
      if (
        !(await vscode.window.showWarningMessage(
          `Start the MCP server ${visible(name)}?`,
          { modal: true, detail },
          'Start',
        ))
      )
        return;
      const answers: Record<string, string> = {};
      for (const input of inputsNeeded(config)) {
        const answer = await ask(name, input);
        if (answer === undefined) return;
        answers[input.id] = answer;
      }
      if (Object.keys(answers).length) await secrets.store(key, JSON.stringify(answers));
      await workspaceState.update(key, true);
    }
    await servers.end(id);
  }
}

async function ask(
  server: string,
  { id, description = id, password, options, default: value }: InputRequest,
): Promise<string | undefined> {
  const step = { title: `MCP server ${server}`, placeHolder: description, ignoreFocusOut: true };
  return options
    ? vscode.window.showQuickPick(options, step)
    : vscode.window.showInputBox({ ...step, prompt: description, password, value });
}
