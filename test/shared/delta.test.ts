import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withAttachments } from '../../src/chat/draft';
import { deltaBetween, patched } from '../../src/shared/delta';
import { ownSubject } from '../../src/views/chat/own-subject';
import { inspectorView } from '../../src/views/inspector/inspector-view';
import { chatWith } from '../support/session';

test('any value is made of any other, also when the delta travels as JSON', () => {
  const row = fc.record({ key: fc.constantFrom('a', 'b', 'c'), tokens: fc.option(fc.nat(2), { nil: undefined }) });
  const odd = fc.constantFrom('{"constructor":1}', '{"__proto__":{"a":1}}', '{}').map((json) => JSON.parse(json));
  const value = fc.oneof(fc.jsonValue(), fc.array(row), fc.array(fc.nat(2)), odd).map((each) => ({ each }));
  const sent = (data) => data && JSON.parse(JSON.stringify(data));
  const property = fc.property(value, value, (before, after) => {
    const kept = sent(before);
    expect(sent(patched(kept, sent(deltaBetween(before, after))))).toEqual(sent(after));
    expect(kept).toEqual(sent(before));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a switch among 2,000 parts changes a small part of the view, and the other rows stay the same objects', async () => {
  const files = Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`d/${index}.txt`, `Text ${index}`]));
  const chat = await chatWith({ files });
  const { composer } = chat.session;
  const viewAfter = async (act) => {
    await chat.settled(act);
    return (await inspectorView(ownSubject(chat.session))).view;
  };
  const before = await viewAfter(() =>
    composer.setDraft(withAttachments(composer.draft, [{ kind: 'folder', file: chat.workspace.at('d') }])),
  );
  const after = await viewAfter(() =>
    chat.session.choose({ kind: 'switch', target: chat.part('d/500.txt').key, on: false }),
  );
  const delta = deltaBetween(before, after);
  expect(JSON.stringify(delta).length).toBeLessThan(JSON.stringify(after).length / 100);
  const lastRow = (view) => view.request.layers.find(({ layer }) => layer === 'documents').parts.at(-1);
  expect(lastRow(patched(before, delta))).toBe(lastRow(before));
});
