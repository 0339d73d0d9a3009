import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatIds } from '../../../src/formats/formats';
import { compactionMethods, plainText } from '../../../src/request/part';
import { chatWith } from '../../support/session';
import { expectValid } from '../../support/valid';

const size = fc.integer({ min: 1, max: 120 });
const exchange = fc.record({
  asks: size,
  rounds: fc.array(fc.array(size, { minLength: 1, maxLength: 3 }), { maxLength: 2 }),
  says: size,
  attaches: fc.boolean(),
});
const compaction = fc.record({
  way: fc.constantFrom(...compactionMethods),
  share: fc.double({ min: 0.01, max: 1.1, noNaN: true }),
});
const files = {
  'a.txt': Array.from({ length: 120 }, (_, line) => `row${line} of the table`).join('\n'),
  'b.txt': 'An attached note.',
};

test.each(formatIds)(
  'in %s a compacted request fits or says why not, is valid, keeps what is pinned, and can be undone',
  async (format) => {
    const property = fc.asyncProperty(
      fc.array(exchange, { minLength: 2, maxLength: 4 }),
      fc.array(fc.nat(), { maxLength: 3 }),
      fc.array(compaction, { minLength: 3, maxLength: 3 }),
      fc.boolean(),
      async (exchanges, pins, compactions, midway) => {
        const chat = await chatWith({ files, format, hold: 'never' });
        const { session, server } = chat;
        let serial = 0;
        const words = (count) => `w${serial++} ${'word '.repeat(count)}`.trim();
        for (const [index, { asks, rounds, says, attaches }] of exchanges.entries()) {
          const stops = midway && index === exchanges.length - 1;
          const calls = (sizes) => sizes.map((end_line) => ['read_file', { path: 'a.txt', end_line }]);
          server.script.push(...rounds.map((sizes) => ({ reasoning: 'Hm.', calls: calls(sizes), billed: 0 })));
          server.script.push(stops ? { status: 400 } : { text: words(says), billed: 0 });
          await chat.ask(words(asks), ...(attaches ? ['b.txt'] : []));
        }
        if (!midway) session.composer.setDraft({ ...session.composer.draft, text: 'w0 and the table?' });
        const parts = (await chat.settled()).prompt.filter(({ from, leftOut }) => from && !leftOut);
        const pinned = pins.map((pin) => parts[pin % parts.length]);
        for (const [index, part] of pinned.entries())
          await session.choose({ kind: 'pin', target: index || part.match ? part.key : part.from.step, on: true });

        const bodies = [];
        for (const { way, share } of compactions) {
          const live = await chat.settled();
          const budget = Math.ceil(live.inspection.tokens * share);
          session.compactor.open();
          session.compactor.change({ budget });
          if (way === 'summarise') {
            server.script.splice(0, Infinity, { text: 'Tables.' });
            await session.compactor.summarise('', []);
          }
          const plan = await session.compactor.plan(way, live, session.compactor.review);
          const proposal = await session.compactor.proposal(way);
          session.compactor.close();
          if (proposal) bodies.push(live.request.body);
          const after = await chat.settled(() => proposal && session.compactor.accept(proposal));
          if (after.inspection.tokens > budget && !plan.summaryRoom) expect(plan.obstacle).toMatch(/\(\d[\d,]*\)/);
          expectValid(after.request);
          for (const { key, content } of pinned) {
            const part = after.prompt.find((each) => each.key === key);
            // Reasoning goes only with what followed it.
            if (content.kind !== 'reasoning')
              expect([part.leftOut, plainText(part.content)]).toEqual([undefined, plainText(content)]);
          }
        }
        for (const body of bodies.reverse()) expect((await chat.settled(() => session.undo())).request.body).toBe(body);
      },
    );
    await fc.assert(property, { seed: 6, numRuns: 12, endOnFailure: true });
  },
  120_000,
);
