/**
 * A short chat for someone who has nothing to open. It is made up, so it has no bills. It is written as a HAR file and
 * read like any other, and it shows three common faults: a clock in the system prompt, a file that is read twice, and a
 * tool's result that is far longer than it needs to be.
 */
export const sampleNotice =
  'This is a sample, written for this extension. The Findings tab shows what went wrong in it, with fixes to try.';

const instructions = `You are a coding agent in the repository of a small web shop.
Read the code before you change it, make the smallest change that works, and run the tests afterwards.

<project_instructions path="AGENTS.md">
# Shop
- Amounts are whole cents. Never keep money in a floating-point number.
- Every fix comes with a test.
- Do not edit the files in generated/.
</project_instructions>`;

const basketCode = `import { taxRateFor } from './tax';
import type { Basket, Line, Voucher } from './types';

/** The price of one line, before any voucher. */
export function priceOfLine({ unitCents, quantity }: Line): number {
  if (!Number.isInteger(quantity) || quantity < 1) throw new RangeError('A quantity is a whole number above zero.');
  return unitCents * quantity;
}

/** A voucher takes its share off each line, and not off the postage. */
export function discountOn(cents: number, voucher: Voucher | undefined): number {
  if (!voucher || voucher.expiresAt < Date.now()) return 0;
  return Math.round((cents * voucher.percent) / 100);
}

export function totalOf({ lines, voucher, postageCents, country }: Basket): number {
  let total = postageCents;
  for (const line of lines) {
    const net = priceOfLine(line) - discountOn(priceOfLine(line), voucher);
    total += Math.round(net * (1 + taxRateFor(country)));
  }
  return total;
}`;

const testOutput = [
  ...Array.from({ length: 400 }, (_, index) => `PASS catalogue > product ${1001 + index} has a name and a price`),
  'FAIL basket > three lines with tax add up: expected 3564, got 3563',
  'Tests: 1 failed, 400 passed',
].join('\n');

const tools = [
  ['read_file', 'Returns the text of a file in the repository. Read a file before you edit it.', 'path'],
  ['run_tests', 'Runs the tests whose names contain the filter, and returns all that they print.', 'filter'],
  ['create_ticket', 'Files a ticket in the tracker. Use it for a fault that you find and do not fix.', 'summary'],
].map(([name, description, input = '']) => ({
  type: 'function',
  function: { name, description, parameters: { type: 'object', properties: { [input]: { type: 'string' } } } },
}));

const calls = [
  { name: 'read_file', input: { path: 'src/basket.ts' }, result: basketCode },
  { name: 'run_tests', input: { filter: '' }, result: testOutput },
  { name: 'read_file', input: { path: 'src/basket.ts' }, result: basketCode },
];

const answer = 'totalOf rounds the tax on each line, so the roundings add up. Add the lines first, and round once.';

export function sampleHar(): string {
  const turns = calls.map(({ name, input, result }, index) => {
    const call = { id: `call_${index + 1}`, type: 'function', function: { name, arguments: JSON.stringify(input) } };
    return [
      { role: 'assistant', tool_calls: [call] },
      { role: 'tool', tool_call_id: call.id, content: result },
    ];
  });
  const replies = [...turns.map(([call]) => call), { role: 'assistant', content: answer }];
  const entries = replies.map((message, round) => {
    const time = `2026-10-01T09:30:${10 + 5 * round}Z`;
    const messages = [
      { role: 'system', content: `The time is ${time}.\n${instructions}` },
      { role: 'user', content: 'Why is the basket’s total one cent short?' },
      ...turns.slice(0, round).flat(),
    ];
    const reply = { choices: [{ message, finish_reason: round < turns.length ? 'tool_calls' : 'stop' }] };
    return {
      startedDateTime: time,
      request: {
        method: 'POST',
        url: 'https://api.openai.com/v1/chat/completions',
        headers: [{ name: 'user-agent', value: 'Sample' }],
        postData: { text: JSON.stringify({ model: 'gpt-4.1', tools, messages }) },
      },
      response: { status: 200, content: { text: JSON.stringify(reply) } },
    };
  });
  return JSON.stringify({ log: { version: '1.2', entries } });
}
