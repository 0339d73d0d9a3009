/** An MCP server over stdio that misbehaves on request. Its argument is how many milliseconds it waits to start. */
import process from 'node:process';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const write = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const names = ['silent', 'huge', 'grow', 'crash', 'env', 'dotted.name'];
/** Tools to offer in place of those, one on each page. A call of one tells what the server got. */
const given = process.env.AWKWARD_TOOLS && JSON.parse(process.env.AWKWARD_TOOLS);
const text = (value) => ({ content: [{ type: 'text', text: value }] });

const calls = {
  silent: () => ({ content: [] }),
  huge: () => text('x'.repeat(20_000_000)),
  env: () => text(JSON.stringify([process.env.A, process.env.B, process.env.C, process.argv[3]])),
  'dotted.name': () => text('reached'),
  grow() {
    names.push('grown');
    write({ method: 'notifications/tools/list_changed' });
    return text('grew');
  },
  crash() {
    process.stderr.write('out of cheese\n');
    process.exit(1);
  },
};
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: 'awkward', version: '1' },
  }),
  'tools/list': ({ cursor = '0' } = {}) =>
    given
      ? { tools: [given[cursor]], nextCursor: given[Number(cursor) + 1] && String(Number(cursor) + 1) }
      : { tools: names.map((name) => ({ name, inputSchema: { type: 'object' } })) },
  'tools/call': ({ name, arguments: input }) =>
    given
      ? text(JSON.stringify({ input, env: process.env, args: process.argv.slice(3), cwd: process.cwd() }))
      : calls[name](),
};

process.stdout.write('Listening for no reason\n');
await sleep(Number(process.argv[2]));
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) write({ id, result: methods[method](params) });
}
