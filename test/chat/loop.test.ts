import fc from 'fast-check';
import path from 'node:path';
import { writeFileSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { formatIds, formats } from '../../src/formats/formats';
import { partsOf, sumOfTokens } from '../../src/inspection/inspection';
import { roundsOf } from '../../src/rounds/transcript';
import { chatView } from '../../src/views/chat/chat-view';
import { chatWith } from '../support/session';

const answer = { text: 'Done.' };
const parallel = {
  reasoning: 'Two things to do.',
  text: 'Looking.',
  calls: [
    ['calculate', { expression: '4837 * 9216' }],
    ['read_file', { path: 'a.txt' }],
  ],
};
const files = { 'a.txt': 'alpha', 'AGENTS.md': 'Be kind.' };
const blocksOf = (format, body) => formats[format].read(JSON.parse(body)).messages.flatMap(({ blocks }) => blocks);
const ofKind = (blocks, kind) => blocks.filter((block) => block.kind === kind);

describe.each(formatIds)('%s', (format) => {
  const run = async (...script) => {
    const chat = await chatWith({ format, hold: 'never', files, script });
    await chat.ask('Hello', 'a.txt');
    return { ...chat, blocks: (round) => blocksOf(format, chat.server.received[round].body) };
  };

  test('a whole prompt, after parallel calls', async () => {
    const { server } = await run(parallel, answer);
    const body = JSON.stringify(server.received[1].json, null, 2).replace(/\d{4}-\d\d-\d\d/, 'YYYY-MM-DD');
    await expect(`${body}\n`).toMatchFileSnapshot(`prompts/${format}.txt`);
  });

  test('the prefix is stable: history only grows, even when files change', async () => {
    const chat = await run(parallel, answer, answer);
    writeFileSync(chat.workspace.at('AGENTS.md'), 'Be terse.');
    writeFileSync(chat.workspace.at('a.txt'), 'beta');
    await chat.ask('More');
    for (const round of [0, 1])
      expect(chat.blocks(round + 1).slice(0, chat.blocks(round).length)).toEqual(chat.blocks(round));
  });

  test('every request is valid and its rows add up, whatever is switched', async () => {
    const chat = await run(parallel, parallel, answer);
    const { inspection } = await chat.settled(() =>
      chat.session.composer.setDraft({ ...chat.session.composer.draft, text: 'Next' }),
    );
    const targets = [
      ...partsOf(inspection).map(({ key }) => key),
      ...inspection.layers.map(({ layer }) => `layer:${layer}`),
    ];
    const switches = fc.array(fc.record({ target: fc.constantFrom(...targets), on: fc.boolean() }), { maxLength: 5 });
    const property = fc.asyncProperty(switches, async (choices) => {
      for (const choice of choices) await chat.session.choose({ kind: 'switch', ...choice });
      const { request, inspection: now } = await chat.settled();
      const blocks = blocksOf(format, request.body);
      const ids = (kind) => ofKind(blocks, kind).map(({ callId }) => callId);
      expect(ids('result')).toEqual(ids('call'));
      blocks.forEach(({ kind }, index) => kind === 'reasoning' && expect(blocks[index + 1].kind).toMatch(/text|call/));
      const sentReasoning = partsOf(now).filter(({ label, leftOut }) => label === 'Reasoning' && !leftOut);
      expect(ofKind(blocks, 'reasoning')).toHaveLength(sentReasoning.length);
      expect(sumOfTokens(partsOf(now))).toBe(now.tokens);
      const listed = partsOf(now).map(({ key }) => key);
      expect(listed).toEqual(expect.arrayContaining(targets.filter((target) => !/^(layer:|framing)/.test(target))));
      expect(partsOf(now).filter(({ author }) => author === 'unknown')).toEqual([]);
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  // Gemini's reasoning goes back as a signature on a call, which test/formats/replies.test.ts follows.
  test.skipIf(format === 'gemini')('reasoning stays while any call of its turn does', async () => {
    const chat = await run({ ...parallel, text: undefined }, answer);
    await chat.settled();
    const { request } = await chat.settled(() =>
      chat.session.choose({ kind: 'switch', target: chat.part('calculate', 'toolResults').key, on: false }),
    );
    expect(
      blocksOf(format, request.body)
        .map(({ kind }) => kind)
        .join(),
    ).toContain('reasoning,call,result');
  });

  test.skipIf(format === 'gemini')('reasoning is listed as left out after a change of model', async () => {
    const chat = await run(parallel, answer);
    expect(ofKind(chat.blocks(1), 'reasoning')).toHaveLength(1);
    const { request } = await chat.settled(
      () => (chat.preferences.model = { ...chat.preferences.model, model: 'gpt-4.1' }),
    );
    expect(ofKind(blocksOf(format, request.body), 'reasoning')).toEqual([]);
    expect(chat.part('Reasoning').leftOut.text).toBe('another model wrote it');
  });

  // These two give arguments as an object, which cannot be malformed.
  test.skipIf(/gemini|ollama/.test(format))(
    'malformed arguments go back as an error that quotes them, in a history that parses',
    async () => {
      const chat = await run(
        {
          calls: [
            ['calculate', '{"expression": '],
            ['multi_tool_use.parallel', {}],
          ],
        },
        answer,
      );
      expect(ofKind(chat.blocks(1), 'call')[1].name).toBe('multi_tool_use_parallel');
      expect(ofKind(chat.blocks(1), 'call')[0].text).toBe('{}');
      expect(ofKind(chat.blocks(1), 'result')[0].text).toContain('must be one JSON object, but were: {"expression":');
    },
  );

  test.each([
    ['cut', { ...parallel, cut: true }],
    ['ended by the output limit', { ...parallel, length: true }],
  ])('a reply that is %s runs no tool, and trying again sends the same bytes', async (_, reply) => {
    const chat = await run(reply, answer);
    expect(chat.log()).not.toContain('"type":"ran"');
    expect(chatView(chat.session).followUp).toBe('retry');
    await chat.session.runner.resume();
    expect(chat.server.received[1].body).toBe(chat.server.received[0].body);
  });

  test('Stop during a reply keeps what had arrived', async () => {
    const chat = await chatWith({ format, hold: 'never', script: [{ text: 'Half a thought', hang: true }] });
    void chat.ask('Hello');
    await expect.poll(() => chat.session.runner.phase.progress?.outputs[0]?.text).toBe('Half a thought');
    await chat.session.runner.stop();
    expect(roundsOf((await chat.reopen()).chat.transcript)[0].reply).toMatchObject({
      stop: 'stopped',
      outputs: [{ text: 'Half a thought' }],
    });
  });
});

test('switches and edits last for later rounds and a reload, touch no file, and can be undone', async () => {
  const chat = await chatWith({ hold: 'never', files, script: [answer, answer] });
  await chat.settled();
  await chat.session.choose({ kind: 'edit', target: chat.part('AGENTS.md').key, text: 'Be bold.' });
  await chat.ask('One');
  await chat.session.choose({ kind: 'switch', target: 'tool/calculate', on: false });
  await chat.ask('Two');
  expect(chat.server.received.map(({ body }) => [body.includes('Be bold.'), body.includes('calculate')])).toEqual([
    [true, true],
    [true, false],
  ]);
  const reopened = await chat.reopen();
  await reopened.undo();
  const { request, staleness } = await reopened.next.workspaceChanged();
  expect(request.body).toMatch(/calculate.*Be bold\./);
  expect(staleness.parts).toEqual([]);
});

test('a tool that is switched off does not run when the model calls it anyway', async () => {
  const chat = await chatWith({
    hold: 'never',
    files,
    script: [{ calls: [['read_file', { path: 'a.txt' }]] }, answer],
  });
  await chat.session.choose({ kind: 'switch', target: 'tool/read_file', on: false });
  await chat.ask('Hello');
  expect(chat.server.received[1].json.messages.at(-1).content).toContain('left read_file out (switched off)');
});

test('Regenerate and edit-and-resend replace the answer on the screen and keep it in the log', async () => {
  const chat = await chatWith({ hold: 'never', script: [{ text: 'First.' }, { text: 'Second.' }, { text: 'Third.' }] });
  const said = (session) => chatView(session).turns.map((turn) => turn.text ?? turn.outputs[0].text);
  await chat.ask('Question');
  await chat.session.runner.regenerate();
  expect(chat.server.received[1].body).toBe(chat.server.received[0].body);
  expect(said(chat.session)).toEqual(['Question', 'Second.']);
  chat.session.composer.rewrite(chat.session.chat.transcript.turns[0].id);
  await chat.ask('Better question');
  expect(said(await chat.reopen())).toEqual(['Better question', 'Third.']);
  expect(chat.log()).toMatch(/First\..*Second\./s);
});

test('Stop at the hold of a Regenerate brings the old answer back', async () => {
  const chat = await chatWith({ hold: 'never', script: [answer] });
  await chat.ask('Question');
  chat.preferences.hold = 'every';
  void chat.session.runner.regenerate();
  await chat.held(1);
  await chat.session.runner.stop();
  expect(chatView(chat.session).turns).toHaveLength(2);
});

test('a log cut after any line reopens, sends and runs nothing by itself, and gives a valid next request', async () => {
  const chat = await chatWith({ hold: 'never', files, script: [parallel, answer] });
  await chat.ask('Hello');
  const lines = chat.log().split('\n');
  const seen = new Set();
  for (let kept = 1; kept < lines.length; kept++) {
    const cut = `${lines.slice(0, kept).join('\n')}\n${lines[kept].slice(0, 9)}`;
    writeFileSync(chat.file, cut);
    const session = await chat.reopen();
    const blocks = blocksOf('openai-chat', (await session.next.workspaceChanged()).request.body);
    expect(ofKind(blocks, 'result')).toHaveLength(ofKind(blocks, 'call').length);
    expect([chat.log(), chat.server.received.length, session.chat.damagedLines]).toEqual([cut, 2, []]);
    seen.add(JSON.stringify(chatView(session).turns).match(/was interrupted|"interrupted"/)?.[0]);
  }
  expect([...seen]).toEqual([undefined, 'was interrupted', '"interrupted"']);
});

test('a request that cannot be logged is not sent, and the draft is kept', async () => {
  const chat = await chatWith({ hold: 'never', script: [answer] });
  rmSync(path.dirname(chat.file), { recursive: true });
  writeFileSync(path.dirname(chat.file), 'a file in the place of the folder');
  await chat.ask('Hello');
  expect(chat.session.fault).toMatch(/could not be saved/);
  expect([chat.server.received, chat.session.composer.draft.text]).toEqual([[], 'Hello']);
});

test('edit-and-resend keeps the choices on its attachments, and gives back the draft that it displaced', async () => {
  const chat = await chatWith({ files: { 'a.txt': 'private one', 'b.txt': 'private two' }, script: [answer, answer] });
  const ended = chat.ask('Question', 'a.txt', 'b.txt');
  await chat.held(0);
  await chat.session.choose({ kind: 'edit', target: chat.part('a.txt').key, text: 'redacted' });
  await chat.settled(() => chat.session.choose({ kind: 'switch', target: chat.part('b.txt').key, on: false }));
  await chat.session.runner.sendHeld();
  await ended;
  chat.preferences.hold = 'never';
  chat.session.composer.setDraft({ ...chat.session.composer.draft, text: 'half typed' });
  chat.session.composer.rewrite(chat.session.chat.transcript.turns[0].id);
  await chat.ask('Better');
  expect(chat.server.received[1].json.messages.at(-1).content).toBe('redacted\n\nBetter');
  expect(chat.session.composer.draft.text).toBe('half typed');
});

test('the switch of a layer that grows holds for its parts wherever they move, and not for later ones', async () => {
  const chat = await chatWith({ hold: 'never', files, script: [answer, parallel, answer] });
  await chat.settled(() => chat.session.composer.setDraft({ ...chat.session.composer.draft, text: 'withheld' }));
  for (const layer of ['message', 'toolResults'])
    await chat.session.choose({ kind: 'switch', target: `layer:${layer}`, on: false });
  await chat.ask('withheld', 'a.txt');
  await chat.ask('second question');
  expect(chat.server.received[2].body).toMatch(/second question.*44577792/);
  expect(chat.server.received[2].body).not.toContain('withheld');
});

test('after a Regenerate that fails, the earlier answer can be brought back for good', async () => {
  const chat = await chatWith({ hold: 'never', script: [answer, { status: 401 }] });
  await chat.ask('Question');
  await chat.session.runner.regenerate();
  expect(chatView(chat.session).canRestoreAnswer).toBe(true);
  await chat.session.restoreAnswer();
  expect(chatView(await chat.reopen()).turns.at(-1).outputs).toEqual([{ kind: 'text', text: 'Done.' }]);
});

test.each([
  ['anthropic-messages', 'claude-opus-4-6'],
  ['bedrock-converse', 'us.anthropic.claude-opus-4-6-v1'],
  ['gemini', 'gemini-3.6-flash'],
  ['openai-responses', 'gpt-5'],
])('a draft in %s has no error only because nothing is typed yet', async (format, model) => {
  const chat = await chatWith({ format, model: { model }, hold: 'never', script: [answer] });
  const errors = async () => {
    const { inspection } = await chat.settled();
    expect(inspection.model).toBe(model);
    return inspection.findings.filter(({ severity }) => severity === 'error');
  };
  expect(await errors()).toEqual([]);
  await chat.ask('Hello');
  expect(await errors()).toEqual([]);
});
