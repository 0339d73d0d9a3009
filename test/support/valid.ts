import { expect } from 'vitest';
import { readBody } from '../../src/request/read';

/** As a provider checks it: each reply's calls are answered at once and in full, and the user speaks first and last. */
export function expectValid(request) {
  const messages = readBody(request).reading.messages.filter(({ role }) => role !== 'system');
  const open = [];
  for (const { kind, callId, role } of messages.flatMap(({ role, blocks }) =>
    blocks.map((block) => ({ ...block, role })),
  )) {
    if (kind === 'call') open.push(callId);
    else if (kind === 'result') expect(open.splice(open.indexOf(callId), 1)).toEqual([callId]);
    else if (role === 'user') expect(open).toEqual([]);
  }
  expect([open, messages[0].role, messages.at(-1).role === 'assistant']).toEqual([[], 'user', false]);
}
