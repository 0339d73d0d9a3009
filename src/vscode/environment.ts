import type * as vscode from 'vscode';
import * as z from 'zod';
import type { Environment } from '../agent/environment';
import { workerAnalyst } from '../inspection/worker-analyst';
import { Servers, type Consents } from '../tools/mcp/servers';
import { localServers } from '../wire/local-server';
import { fileEditor } from './file-editor';
import type { Keys } from './keys';
import { readPreferences } from './settings';
import { editorSources } from './sources';

/** A chat's surroundings in the editor. `onChange` is told when a server's answer or state changes. */
export function editorEnvironment(
  context: vscode.ExtensionContext,
  keys: Keys,
  consents: Consents,
  onChange: () => void,
): Environment {
  const analyst = workerAnalyst(context.asAbsolutePath('dist/worker.js'));
  const servers = new Servers(consents, onChange);
  context.subscriptions.push(analyst, servers);
  return {
    sources: editorSources,
    preferences: readPreferences,
    keyFor: keys.get,
    localServer: localServers(keys.get, onChange),
    editor: fileEditor,
    now: Date.now,
    callTimes: {
      get: () => z.record(z.string(), z.number()).catch({}).parse(context.workspaceState.get('callTimes')),
      set: async (times) => context.workspaceState.update('callTimes', times),
    },
    servers,
    analyst,
  };
}
