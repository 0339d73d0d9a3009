/** What a team can build by configuration alone: tools, rules and gateways. */
import { expect, test } from 'vitest';
import { formatIds, formats } from '../../src/formats/formats';
import { liveNotices } from '../../src/views/chat/notices';
import { ownSubject } from '../../src/views/chat/own-subject';
import { inspectorView } from '../../src/views/inspector/inspector-view';
import { chatWith } from '../support/session';

const call = (name, input = {}) => ({ calls: [[name, input]] });
const done = { text: 'Done.' };
const cat = `"${process.execPath}" -e "process.stdin.pipe(process.stdout)"`;
const toolNames = ({ json }) => json.tools.map((tool) => tool.name ?? tool.function.name);

function designed(tools, config, script, more) {
  const files = Object.fromEntries(
    tools.map((tool, index) => [`.context-inspector/tools/${index}.json`, JSON.stringify(tool)]),
  );
  const alwaysAllow = tools.map(({ name }) => `tool:${name}:${cat}`);
  return chatWith({
    hold: 'never',
    toolMode: 'act',
    alwaysAllow,
    script,
    files: { ...files, '.context-inspector/config.json': JSON.stringify(config) },
    ...more,
  });
}
const running = (...names) => names.map((name) => ({ name, description: `Does ${name}.`, command: cat }));

test.each(formatIds)('a tool in either shape is sent in %s, and runs or is answered by the user', async (format) => {
  const schema = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] };
  const tools = [
    { name: 'weather', input_schema: schema, command: cat },
    { type: 'function', function: { name: 'ask', parameters: schema } },
  ];
  const chat = await designed(
    tools,
    {},
    [call('weather', { city: "O'Fallon; $(x)" }), call('ask', { city: 'Oslo' }), done],
    { format },
  );
  const ended = chat.ask('Go');
  expect(await chat.asked({ kind: 'result', text: 'Cold.' })).toMatchObject({ runnable: false });
  await ended;
  const sent = formats[format].read(chat.server.received[0].json).tools.slice(-2);
  expect(sent.map((tool) => tool.schema)).toEqual([schema, schema]);
  expect(chat.results()).toEqual(['{"city":"O\'Fallon; $(x)"}', 'Cold.']);
});

test('names that a provider would refuse, or that collide, are mapped and mapped back', async () => {
  const chat = await designed(running('my.tool', 'my tool', 'read_file', 'x'.repeat(80)), {}, []);
  const names = toolNames({ json: JSON.parse((await chat.settled()).request.body) });
  expect([new Set(names).size, names.every((name) => /^[\w-]{1,64}$/.test(name))]).toEqual([14, true]);
  chat.server.script.push(call(names[12], { mine: true }), done);
  await chat.ask('Go');
  expect(chat.results()).toEqual(['{"mine":true}']);
});

test.each([
  ['{\n"name": "a",\n"description" "b"\n}', 3],
  ['{\n"name": "a",\n\n"comand": "b"\n}', 4],
  ['{\n"parameters": {"properties": {"name": {}}},\n"name": 7\n}', 3],
  ['{\n"type": "function",\n"function": {\n"name": "a",\n"description": 7}}', 5],
  ['{\n"description": "It has no name."\n}', 1],
])('the warning about a tool file leads to the line at fault (%#)', async (text, line) => {
  const chat = await chatWith({ files: { '.context-inspector/tools/a.json': text } });
  const { prompt } = await chat.session.next.settled();
  const [{ faultyPart }] = liveNotices(chat.session);
  expect(prompt.find(({ key }) => key === faultyPart).source.lines).toEqual([line, line]);
});

test('a broken tool file and a rule for no tool are named, and the chat goes on', async () => {
  const chat = await designed(
    [{ name: 'a', comand: 'x' }],
    { toolRules: [{ tool: 'mesure', level: 'hint', text: 'x' }] },
    [done],
  );
  await chat.ask('Go');
  await chat.settled();
  expect(liveNotices(chat.session).map(({ message }) => message)).toEqual([
    expect.stringMatching(/0.json cannot be used.*"comand"/),
    expect.stringContaining('mesure'),
  ]);
  expect(chat.server.received).toHaveLength(1);
});

test('more tools than the provider takes are caught before sending', async () => {
  const chat = await designed(running(...Array.from({ length: 119 }, (_, index) => `t${index}`)), {}, [done]);
  void chat.ask('Go');
  expect((await chat.held(0)).obstacles[0].message).toContain('at most 128 tools, and this request has 129');
});

test('connect unlocks query and export_csv', async () => {
  const toolGroups = [{ unlockedBy: 'connect', tools: ['query', 'export_csv'] }];
  const chat = await designed(running('query', 'connect', 'export_csv'), { toolGroups }, [
    call('connect'),
    call('query', { sql: 1 }),
    done,
  ]);
  await chat.settled();
  const { locked } = (await inspectorView(ownSubject(chat.session))).view.tools;
  await chat.ask('Go');
  const [first, second] = chat.server.received.map(toolNames);
  expect(second).toEqual([...first, 'query', 'export_csv']);
  expect(chat.results()).toEqual(['{}\n\nThese tools are now available: query, export_csv.', '{"sql":1}']);
  const { changes } = (await inspectorView(ownSubject(chat.session), chat.session.chat.transcript.turns[2].id)).view
    .request;
  const arrived = changes.parts.filter(({ layer }) => layer === 'tools');
  expect(arrived.map(({ kind, label }) => `${kind} ${label}`)).toEqual(['added query', 'added export_csv']);
  expect(locked).toEqual({ tools: 2, tokens: arrived[0].delta + arrived[1].delta });
});

test('a gateway that no tool has the name of is made, and a locked tool cannot be called', async () => {
  const chat = await designed(running('query'), { toolGroups: [{ unlockedBy: 'open_db', tools: ['query'] }] }, [
    call('query'),
    call('open_db'),
    done,
  ]);
  await chat.ask('Go');
  expect(chat.results()).toEqual([
    expect.stringMatching(/query is locked.*open_db\({}\)$/),
    expect.stringContaining('now available: query'),
  ]);
});

const toolRules = [
  { tool: 'measure', level: 'requirement', after: { tool: 'calibrate', withinHours: 24 }, text: 'Readings drift.' },
  { tool: 'calibrate', level: 'hint', text: 'Discard the first reading.' },
  { tool: 'measure', arguments: { volts: '^\\d{4,}' }, level: 'stop', text: 'That would melt the probe.' },
];
const hours = 3_600_000;

test('measure is blocked 26 hours after another chat calibrated, and calibrating brings a hint', async () => {
  const script = [
    call('calibrate'),
    done,
    call('measure'),
    call('calibrate'),
    call('measure'),
    call('measure', { volts: 9000 }),
    done,
  ];
  const chat = await designed(running('measure', 'calibrate'), { toolRules }, script);
  const earlier = chat.newChat();
  earlier.composer.setDraft({ ...earlier.composer.draft, text: 'Calibrate' });
  await earlier.runner.submit();
  chat.clock.now += 26 * hours;
  await chat.ask('Measure');
  expect(chat.results()).toEqual([
    'Blocked: measure did not run. Readings drift. calibrate last ran 26 hours ago, and the limit is 24. Call calibrate({}), then call measure again.',
    '{}\n\nHint: Discard the first reading.',
    '{}',
    expect.stringMatching(/^Blocked.*melt the probe/),
  ]);
  await chat.settled();
  expect((await inspectorView(ownSubject(chat.session))).view.tools.rules.map(({ rounds }) => rounds)).toEqual([
    [1],
    [2],
    [4],
  ]);
});

test('on a run that does everything right, a blocking rule adds no token', async () => {
  const bodiesWith = async (rules) => {
    const chat = await designed(running('measure', 'calibrate'), { toolRules: rules }, [
      call('calibrate'),
      call('measure'),
      done,
    ]);
    await chat.ask('Measure');
    await chat.settled();
    return {
      bodies: chat.server.received.map(({ body }) => body),
      view: (await inspectorView(ownSubject(chat.session))).view,
    };
  };
  const ruled = await bodiesWith(toolRules.slice(0, 1));
  expect(ruled.bodies).toEqual((await bodiesWith([])).bodies);
  expect(ruled.view.tools.rules).toMatchObject([{ tokens: 0, rounds: [], upFront: 17 }]);
});

test('a result typed in a tool’s place meets a requirement in this chat only', async () => {
  const chat = await designed(
    running('measure', 'calibrate'),
    { toolRules },
    [call('calibrate'), call('measure'), done],
    { toolMode: 'step' },
  );
  const ended = chat.ask('Rehearse');
  for (const text of ['calibrated', '5 V']) await chat.asked({ kind: 'result', text });
  await ended;
  expect([chat.results()[1], chat.session.environment.callTimes.get()]).toEqual(['5 V', {}]);
});

test('a schema that starts with a choice is sent as one object', async () => {
  const anyOf = [{ properties: { id: { type: 'number' } } }, { properties: { name: { type: 'string' } } }];
  const chat = await designed([{ name: 'find', parameters: { anyOf } }], {}, []);
  expect(JSON.parse((await chat.settled()).request.body).tools.at(-1).function.parameters).toEqual({
    type: 'object',
    properties: { id: { type: 'number' }, name: { type: 'string' } },
  });
});

test('a gateway does not announce a tool that is switched off', async () => {
  const toolGroups = [{ unlockedBy: 'connect', tools: ['query', 'export_csv'] }];
  const chat = await designed(running('connect', 'query', 'export_csv'), { toolGroups }, [call('connect'), done]);
  await chat.session.choose({ kind: 'switch', target: 'tool/export_csv', on: false });
  await chat.ask('Go');
  expect(chat.results()[0]).toMatch(/now available: query\.$/);
});
