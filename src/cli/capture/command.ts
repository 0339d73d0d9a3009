import spawn from 'cross-spawn';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { once } from 'node:events';
import { access, constants as modes, stat } from 'node:fs/promises';
import { constants } from 'node:os';
import path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { getProxyForUrl } from 'proxy-from-env';
import { checkProgramExists } from '../../chat/tools/program-exists';
import { baseUrlSchema } from '../../models/options';
import { argumentsFor, environmentFor, type Addresses } from '../../sources/agents/launch';
import type { Incoming, Relayed } from '../../sources/capture/incoming';
import { startProxy, type Proxy } from '../../sources/proxy/proxy';
import { inWorker } from '../../threads/in-worker';
import { describeIssues, InputError } from '../../workspace/errors';
import { printable } from '../terminal';
import { asideFile, type watcher } from './watcher';
import { naming } from '../places';

interface Options {
  readonly upstream: string;
  readonly port?: number;
  readonly root: string;
  readonly out?: string;
  readonly json?: boolean;
}

export async function captureCommand(command: string[], { upstream, port, ...options }: Options): Promise<void> {
  const { error } = baseUrlSchema.safeParse(upstream);
  if (error) throw new InputError(`--upstream ${describeIssues(error)}`);
  if (options.out) await naming(`--out ${options.out}`, checkNew(options.out));
  // V8 otherwise lets the heap grow to four times what is in use, and under a flood that doubles the peak.
  setFlagsFromString('--heap-growing-percent=30');
  const hangUp = outliveTerminal();
  const inspector = inWorker<typeof watcher>(path.join(__dirname, 'cli.js'), { idleMilliseconds: Infinity });
  async function watch(call: Incoming): Promise<void> {
    const { format, url, headers, credentials, bytes } = call;
    const lines = await inspector.watch(
      { format, url, headers, credentials, bytes },
      (await call.forward()) as Relayed,
    );
    for (const { stream, text } of lines) process[stream].write(`${text}\n`);
  }
  const onEvent = (message: string, isProblem: boolean) =>
    console.error(printable(`${isProblem ? 'warning: ' : ''}${message}`));
  let calls = 0;
  const onCall = (call: Incoming) => {
    calls++;
    return watch(call).catch((thrown: unknown) => onEvent(`A request was not inspected: ${String(thrown)}`, true));
  };
  try {
    await inspector.start(options);
    const proxy = await startProxy({ port, agentFor, onlyWatches: () => true, onCall, onEvent });
    await serve(proxy, upstream, command, hangUp).finally(() => proxy.close());
    if (!calls) onEvent('No request to a model came, so nothing was captured.', true);
  } finally {
    inspector.dispose();
  }
}

/**
 * A terminal that closes sends SIGHUP, often twice, and can no longer be written to. Neither may end the process before
 * the log is whole. Resolves on the first signal.
 */
function outliveTerminal(): Promise<unknown> {
  process.stderr.on('error', () => undefined);
  return new Promise((resolve) => process.on('SIGHUP', resolve));
}

async function checkNew(out: string): Promise<void> {
  await naming('its folder', access(path.dirname(path.resolve(out)), modes.W_OK));
  for (const file of [out, asideFile(out)])
    if ((await stat(file).catch(() => undefined))?.size)
      throw new InputError(`${file} exists already; name a new file`);
}

const isLoopback = ({ hostname }: URL) => /^(127\.|localhost$|\[::1\]$)/.test(hostname);

function agentFor(upstream: URL) {
  const proxy = isLoopback(upstream) ? '' : getProxyForUrl(upstream.href);
  return proxy
    ? new (upstream.protocol === 'https:' ? HttpsProxyAgent : HttpProxyAgent)(proxy, { keepAlive: true })
    : undefined;
}

/** Until the command ends, or without one until a signal comes. */
async function serve(
  proxy: Proxy,
  upstream: string,
  [program, ...args]: string[],
  hangUp: Promise<unknown>,
): Promise<void> {
  if (!program) {
    console.log(proxy.addressOf(upstream));
    await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM'), hangUp]);
    return;
  }
  const addresses = addressesFor(proxy, new URL(upstream), program);
  const env = { ...process.env, ...environmentFor(addresses, process.env) };
  await naming(program, checkProgramExists(program));
  const child = spawn(program, [...argumentsFor(program, addresses, __dirname), ...args], { env, stdio: 'inherit' });
  // The terminal gives Ctrl+C to the command too, which decides what it means.
  process.on('SIGINT', () => process.stderr.isTTY || child.kill('SIGINT')).on('SIGTERM', () => child.kill());
  void hangUp.then(() => child.kill('SIGHUP'));
  const [code, signal] = (await naming(program, once(child, 'exit'))) as [number | null, NodeJS.Signals];
  process.exitCode = code ?? 128 + constants.signals[signal];
}

/** The hosts that serve one maker's API alone. */
const ownHosts = {
  openai: /^(api\.openai|chatgpt)\.com$/,
  anthropic: /^api\.anthropic\.com$/,
  gemini: /^generativelanguage\.googleapis\.com$/,
  vertex: /^([\w-]+-)?aiplatform\.googleapis\.com$/,
  bedrock: /^bedrock-runtime[\w.-]*\.amazonaws\.com$/,
  ollama: /^ollama\.com$/,
};

/**
 * One provider's key must not be sent to another. A gateway is taken to speak OpenAI's and Anthropic's formats, and a
 * server on this machine any.
 */
function addressesFor(proxy: Proxy, upstream: URL, program: string): Addresses {
  const { hostname, pathname, href } = upstream;
  const owner = Object.entries(ownHosts).find(([, host]) => host.test(hostname))?.[0];
  // Google, AWS and Ollama also serve OpenAI's format, below a path of its own.
  const isOpenAisPath = /\/open(ai|api)\b|^\/v1\/?$/.test(pathname) && owner !== 'anthropic';
  const isFor = (name: keyof typeof ownHosts) => owner === name || isLoopback(upstream);
  const withoutVersion = proxy.addressOf(href.replace(/\/v1(beta)?\/?(?=$|\?)/, ''));
  return {
    openai:
      !owner || owner === 'openai' || isOpenAisPath
        ? proxy.addressOf(href) + (pathname === '/' ? '/v1' : '')
        : undefined,
    anthropic: !owner || owner === 'anthropic' ? withoutVersion : undefined,
    gemini: isFor('gemini') || (!owner && path.parse(program).name === 'gemini') ? withoutVersion : undefined,
    vertex: isFor('vertex') ? withoutVersion : undefined,
    bedrock: isFor('bedrock') ? withoutVersion : undefined,
    ollama: isFor('ollama') || upstream.port === '11434' ? withoutVersion : undefined,
  };
}
