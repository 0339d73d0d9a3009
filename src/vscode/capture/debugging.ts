/** Runs the user's own program under the debugger, with its requests captured. */
import { parse } from 'dotenv';
import path from 'node:path';
import * as vscode from 'vscode';
import { objectOf, textOf } from '../../formats/json';
import { environmentFor } from '../../sources/agents/launch';
import { holdTitles } from '../../views/hold-notices';
import { InputError } from '../../workspace/errors';
import { readTextFile } from '../../workspace/text-file';
import { captureVariable } from '../capture-variable';
import { readUpstreams } from '../settings/settings';
import type { Capturing } from './capturing';

type Mode = 'watch' | 'hold';

export class Debugging {
  /** Set while the command starts a session, whose configuration does not ask for capture itself. */
  private wanted: Mode | undefined;

  constructor(
    private readonly capturing: Capturing,
    private readonly showCaptured: () => void,
  ) {}

  /** Starts what F5 would start. */
  async start(): Promise<void> {
    const items = [
      { label: 'Capture its requests', description: 'they are held only as your capture setting says', mode: 'watch' },
      { label: holdTitles.every, description: 'each waits until you send it', mode: 'hold' },
    ] as const;
    const picked = await vscode.window.showQuickPick(items, { title: 'Debug with Requests Captured' });
    if (!picked) return;
    this.wanted = picked.mode;
    try {
      await vscode.commands.executeCommand('workbench.action.debug.start');
    } finally {
      this.wanted = undefined;
    }
  }

  async resolve(
    folder: vscode.WorkspaceFolder | undefined,
    configuration: vscode.DebugConfiguration,
  ): Promise<vscode.DebugConfiguration> {
    const { [captureVariable]: asked, ...own } = objectOf(configuration.env);
    const mode = this.wanted ?? asked;
    if (mode === undefined || mode === 'off' || mode === null) return configuration;
    this.wanted = undefined;
    if (mode !== 'watch' && mode !== 'hold')
      throw new InputError(`${captureVariable} in launch.json must be "watch", "hold" or "off".`);
    if (configuration.request === 'attach')
      throw new InputError(
        'Requests can be captured only from a program that is launched, and not from one that is attached to.',
      );

    // The program's key is meant for the address that the program would have used, wherever that is set.
    const { cwd, envFile } = configuration;
    const set = Object.entries({ ...(await this.variablesIn(textOf(envFile))), ...own });
    const variables = Object.fromEntries(set.map(([name, value]) => [name, textOf(value) || undefined]));
    // Many programs read `.env` by themselves, but only for the variables that they have not inherited.
    const ownFile = path.join(textOf(cwd) || (folder?.uri.fsPath ?? ''), '.env');
    const { openai, anthropic, gemini } = readUpstreams(variables, await this.variablesIn(ownFile));
    const proxy = await this.capturing.start();
    const addressOf = (upstream: string) => proxy.addressOf(upstream, mode === 'hold');
    const addresses = { openai: addressOf(openai), anthropic: addressOf(anthropic), gemini: addressOf(gemini) };
    this.showCaptured();
    return { ...configuration, env: { ...own, ...environmentFor(addresses, { ...process.env, ...variables }) } };
  }

  private variablesIn(file: string): Promise<Record<string, string>> {
    return readTextFile(this.capturing.environment.sources(), file).then(
      ({ text }) => parse(text),
      () => ({}),
    );
  }
}
