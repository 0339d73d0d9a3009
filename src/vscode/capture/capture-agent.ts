/** "Capture an Agent": a terminal that is pointed at the proxy, or an address to paste. */
import * as vscode from 'vscode';
import { quoted } from '../../request/sending/curl';
import { argumentsFor, chatGptUrl, environmentFor, type Addresses, type Upstreams } from '../../sources/agents/launch';
import { InputError } from '../../workspace/errors';
import { readUpstreams, section } from '../settings/settings';
import type { Capturing } from './capturing';

interface Agent extends vscode.QuickPickItem {
  readonly program?: string;
  /** The upstreams that a terminal is pointed at. */
  readonly upstreams?: Addresses;
  /** The upstream whose address is copied. */
  readonly paste?: string;
  /** Set for a way to capture that is a command of its own. */
  readonly command?: string;
}

function agentItems({ openai, anthropic, gemini, bedrock, ollama }: Upstreams): Agent[] {
  const to = (...urls: string[]) => `to ${[...new Set(urls.map((url) => new URL(url).host))].join(' or ')}`;
  // Bedrock is left out here, as a program that signs for AWS would stop working.
  const upstreams = { openai, anthropic, gemini };
  return [
    { label: 'In a terminal', kind: vscode.QuickPickItemKind.Separator },
    { label: 'Claude Code', description: to(anthropic), program: 'claude', upstreams },
    { label: 'Codex', description: `with an API key, ${to(openai)}`, program: 'codex', upstreams },
    {
      label: 'Codex on a ChatGPT plan',
      description: to(chatGptUrl),
      program: 'codex',
      upstreams: { codex: chatGptUrl },
    },
    { label: 'Gemini CLI', description: `with an API key, ${to(gemini)}`, program: 'gemini', upstreams },
    ...['opencode', 'pi'].map((program) => ({
      label: program,
      description: to(openai, anthropic),
      program,
      upstreams,
    })),
    { label: 'Any program', description: 'that uses the OpenAI, Anthropic or Google SDK', upstreams },
    { label: 'A program that calls Bedrock', description: `with an API key, ${to(bedrock)}`, upstreams: { bedrock } },
    { label: 'Your own program', kind: vscode.QuickPickItemKind.Separator },
    { label: 'Debug it with its requests captured', description: 'as F5 does', command: 'debugWithCapture' },
    { label: 'Receive its OpenTelemetry traces', description: 'in a terminal', command: 'receiveTraces' },
    { label: 'Cline, Continue and others', kind: vscode.QuickPickItemKind.Separator },
    { label: 'Copy an OpenAI base URL', description: to(openai), paste: openai },
    { label: 'Copy an Anthropic base URL', description: to(anthropic), paste: anthropic },
    { label: 'Copy a Gemini base URL', description: to(gemini), paste: gemini },
    { label: 'Copy a Bedrock base URL', description: to(bedrock), paste: bedrock },
    { label: 'Copy an Ollama base URL', description: to(ollama), paste: ollama },
  ];
}

const requestItems: Agent[] = [
  {
    label: 'Paste a request',
    description: 'from the clipboard: JSON, a curl command, a log or a trace',
    command: 'pasteRequest',
  },
  { label: 'Open a file of requests…', description: 'also a HAR file', command: 'inspectRequestFile' },
];

/** Gives whether capture has begun. With `offersPaste`, a request that the user already has can be chosen too. */
export async function captureAgent(capturing: Capturing, bundles: string, offersPaste = false): Promise<boolean> {
  const settings = { label: '$(gear) Change where requests go…' };
  const items = [...(offersPaste ? requestItems : []), ...agentItems(readUpstreams()), settings];
  const picked = await vscode.window.showQuickPick<Agent>(items, {
    title: offersPaste ? 'Capture or Paste a Request' : 'Capture an Agent',
    placeHolder: 'Capturing an agent changes none of its files',
  });
  if (picked === settings) await vscode.commands.executeCommand('workbench.action.openSettings', `${section}.capture`);
  if (picked?.command) await vscode.commands.executeCommand(`${section}.${picked.command}`);
  if (!picked || picked === settings || picked.command) return false;
  if (!vscode.workspace.isTrusted)
    throw new InputError('Trust this workspace first: capture passes requests on from it.');
  const proxy = await capturing.start();
  if (picked.paste) {
    await vscode.env.clipboard.writeText(proxy.addressOf(picked.paste));
    void vscode.window.showInformationMessage(
      'The base URL is copied. Paste it into the agent’s provider settings. It works while capture is on.',
    );
    return true;
  }
  const upstreams = Object.entries<string>({ ...picked.upstreams });
  const addresses: Addresses = Object.fromEntries(upstreams.map(([name, url]) => [name, proxy.addressOf(url)]));
  const terminal = vscode.window.createTerminal({
    name: `Captured: ${picked.label}`,
    env: environmentFor(addresses, process.env),
    iconPath: new vscode.ThemeIcon('radio-tower'),
    isTransient: true,
  });
  terminal.show();
  const { program } = picked;
  // The user adds any arguments, and presses Enter.
  if (program)
    terminal.sendText(`${[program, ...argumentsFor(program, addresses, bundles).map(shellWord)].join(' ')} `, false);
  return true;
}

/** The arguments are ours: an address, and a path in the extension's folder. */
const shellWord = (word: string) =>
  /^[\w./:=-]+$/.test(word) ? word : process.platform === 'win32' ? `"${word}"` : quoted(word);
