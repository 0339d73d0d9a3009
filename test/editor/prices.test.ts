import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { button, openEditor } from '../support/editor';
import { jsonServer, newModelCatalogue } from '../support/json-server';

const requestTo = (model) => JSON.stringify({ model, max_tokens: 100, messages: [{ role: 'user', content: 'Hi' }] });

let editor, server;
beforeAll(async () => {
  server = await jsonServer({ '/prices': newModelCatalogue });
  editor = await openEditor({
    files: { 'new-model.json': requestTo('claude-opus-5-99'), 'own-model.json': requestTo('house-model') },
    settings: { 'contextInspector.catalogueUrl': `${server.url}/prices` },
  });
});
afterAll(async () => {
  server.close();
  await editor.close();
});

async function inspect(file) {
  await editor.command('View: Close All Editors');
  await editor.command('View: Show Explorer');
  // A menu that opens before the editor has read its extensions lacks their entries.
  const openMenu = async () => {
    await editor.page.keyboard.press('Escape');
    await editor.page.getByRole('treeitem', { name: file }).click({ button: 'right' });
    await editor.page.getByRole('menuitem', { name: 'Inspect Request File' }).waitFor({ timeout: 3000 });
  };
  await vi.waitFor(openMenu, { timeout: 30_000 });
  await editor.menu('Inspect Request File');
  return editor.inspector();
}

test('prices are fetched only when asked for, and outlast a reload', async () => {
  let inspector = await inspect('new-model.json');
  await inspector.getByText('price unknown').waitFor();
  expect(server.received).toEqual([]);
  await inspector.getByTitle('How sure is this?').click();
  await button(inspector, 'Update Prices').click();
  await inspector.getByText(`the catalogue’s prices of ${new Date().toISOString().slice(0, 10)}`).waitFor();
  await inspector.getByText('Context window 2,000,000').waitFor();
  await editor.page.getByText('Windows and prices are now those of').first().waitFor();

  await editor.command('View: Close All Editors');
  await editor.reload();
  inspector = await inspect('new-model.json');
  await inspector.getByText('Context window 2,000,000').waitFor();
  expect(server.received).toHaveLength(1);
});

test('an unknown price and window are set from a chat that is not ours', async () => {
  const inspector = await inspect('own-model.json');
  await button(inspector, 'Set prices').click();
  await editor.answer('Dollars a million tokens', '1000000 1');
  await inspector.getByText('about $8.00').waitFor();
  await button(inspector, 'Set the window').click();
  await editor.answer('A number of tokens', '4k');
  await expect.poll(() => inspector.getByText('Context window 4,000').count()).toBe(1);
});
