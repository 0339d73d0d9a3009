import { once } from 'node:events';
import { createServer } from 'node:http';

/** Answers each path with its JSON, and keeps the headers of each call. */
export async function jsonServer(pages) {
  const received = [];
  const server = createServer(({ url, headers }, response) => {
    received.push(headers);
    response.writeHead(pages[url] ? 200 : 404).end(JSON.stringify(pages[url] ?? {}));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    received,
    close: () => server.close().closeAllConnections(),
  };
}

/** A published catalogue with one made-up model, and a kind of price that no release knows. */
export const newModelCatalogue = [
  {
    id: 'anthropic',
    name: 'Anthropic',
    api_pattern: 'https://api\\.anthropic\\.com',
    model_match: { contains: 'claude' },
    models: [
      {
        id: 'claude-opus-5-99',
        match: { equals: 'claude-opus-5-99' },
        context_window: 2_000_000,
        prices: { input_mtok: 6, output_mtok: 30, daydreams_kcount: 1 },
      },
    ],
  },
];
