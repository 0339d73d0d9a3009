import { expect, onTestFinished, test } from 'vitest';
import { formatIds } from '../../src/formats/formats';
import { serverSentEvents } from '../../src/formats/framing/server-sent-events';
import { seal } from '../../src/request/seal';
import { recordedReply } from '../../src/request/sending/read-reply';
import { send } from '../../src/request/sending/send';
import { longStream } from '../bench/streams';
import { modelServer } from '../support/model-server';

async function allEventsIn(chunks) {
  const events = [];
  for await (const event of serverSentEvents.eventsIn(chunks)) events.push(event);
  return events;
}

const cutEvery = (size, text) => {
  const bytes = Buffer.from(text);
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
};

test.each(formatIds)('a long %s reply is reported in few steps, and the last has all of it', async (format) => {
  const raw = longStream(format, 5000);
  const server = await modelServer({ raw });
  onTestFinished(server.close);
  const prompt = [{ key: 'm', layer: 'message', label: 'm', author: 'you', content: { kind: 'user', text: 'Hi' } }];
  const reports = [];
  const reply = await send(seal(prompt, { model: 'm', baseUrl: server.baseUrl, format }, 9), {
    signal: new AbortController().signal,
    onProgress: ({ outputs }) => reports.push(outputs),
  });
  expect(reply.outputs[0].text).toMatch(/^é0 é1 .* é4999 $/);
  expect(reports.length).toBeLessThan(500);
  expect([reports.at(-1), (await recordedReply(format, raw)).outputs]).toEqual([reply.outputs, reply.outputs]);
});

test.each(['\n', '\r\n', '\r'])(
  'events whose lines end in %j are the same however their bytes are cut',
  async (end) => {
    const events = ['é', '€'.repeat(3000), '😀'].map((text) => ({ text }));
    const text = events.map((event) => `data: ${JSON.stringify(event)}${end}${end}`).join('');
    for (const size of [1, 7, 2048, 1e6]) expect(await allEventsIn(cutEvery(size, text))).toEqual(events);
  },
);

// In time that grows with the square, either of these takes minutes.
test('neither many events in one chunk nor one event in many chunks is slow', async () => {
  expect(await allEventsIn([Buffer.from(`data: "${'a'.repeat(1000)}"\n\n`.repeat(20_000))])).toHaveLength(20_000);
  expect(await allEventsIn(cutEvery(500, `data: "${'a'.repeat(8e6)}"\n\n`))).toHaveLength(1);
});
