/** The client's own `listTools` fails the whole list for one schema that has no `type: "object"`, which we can adapt. */
import type { Client } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { InputError } from '../../../workspace/errors';

const listedSchema = z.object({
  name: z.string(),
  description: z.string().catch(''),
  inputSchema: z.record(z.string(), z.unknown()).catch({}),
  annotations: z.object({ readOnlyHint: z.boolean().optional() }).catch({}),
});
export type ListedTool = z.infer<typeof listedSchema>;

const pageSchema = z.object({ tools: z.array(listedSchema), nextCursor: z.string().nullish() });
const mostPages = 64;

/** Sorted by name, and each name once. */
export async function listTools(client: Client, timeout: number): Promise<ListedTool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools = new Map<string, ListedTool>();
  const cursors = new Set<string>();
  let params: { cursor: string } | undefined;
  while (cursors.size < mostPages) {
    const page = await client.request({ method: 'tools/list', ...(params && { params }) }, pageSchema, { timeout });
    for (const tool of page.tools) tools.set(tool.name, tool);
    const cursor = page.nextCursor;
    if (!cursor || cursors.has(cursor)) return [...tools.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
    cursors.add(cursor);
    params = { cursor };
  }
  throw new InputError(`its list of tools has more than ${mostPages} pages`);
}
