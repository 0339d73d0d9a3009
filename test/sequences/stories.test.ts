/** Sequences that once broke a promise. Every promise is checked after each of their steps too. */
import { describe, expect, test } from 'vitest';
import { faultNotices } from '../../src/views/chat/notices';
import { exportKinds, exportText } from '../../src/views/export/kinds';
import { playStory } from './play';
import { canariesIn, memoryNote, passage, secret, sharedText } from './world';

const lastSent = ({ server }) => server.received.at(-1).body;

describe.each(['switch off', 'edit'])('after “%s” on a passage', (verb) => {
  test.each([
    ['a reload', 'reload; ask'],
    ['Stop', 'stop; ask'],
    ['New Chat, which takes the held question along', 'new chat; ask'],
    ['Edit and resend', 'send answer; edit and resend canarytyped0x'],
    ['Regenerate', 'send answer; regenerate'],
    ['a fork', 'send answer; fork 0'],
  ])('it stays so through %s', async (_, steps) => {
    const world = await playStory(`ask; ${verb} ${passage} in our chat; ${steps}; send answer`);
    expect(lastSent(world)).not.toContain(passage);
    expect(lastSent(world)).toContain(verb === 'edit' ? 'canarytyped1x' : memoryNote);
  });

  test('it stays so in a fork that has an older listing of it', async () => {
    const relisted = 'ask; send answer; ask; compact drop; send answer; ask';
    const world = await playStory(`${relisted}; ${verb} ${passage} in our chat; fork 0; send answer`);
    expect(lastSent(world)).not.toContain(passage);
  });

  test('a new chat has it', async () => {
    const world = await playStory(`ask; ${verb} ${passage} in our chat; send answer; new chat; ask; send answer`);
    expect(lastSent(world)).toContain(passage);
  });
});

test('a memory note that is switched off stays out of the next question, and of every export but the whole log', async () => {
  const world = await playStory(`ask; switch off ${memoryNote} in our chat; send answer; ask; send answer`);
  const { session, environment, assets } = world;
  const having = [];
  for (const kind of exportKinds)
    if ((await exportText(kind, session, environment, assets)).includes(memoryNote)) having.push(kind.label);
  expect([lastSent(world).includes(memoryNote), having]).toEqual([false, ['Whole log']]);
});

test.each([
  ['our chat', 'ask secret; redact our chat; send answer'],
  ['a captured chat', 'a program asks program-a secret; redact program-a; send a program’s request program-a'],
])('a value that is redacted in %s stays so everywhere after a reload, without its name', async (_, steps) => {
  const again =
    'new chat; ask secret; send answer; a program asks program-b secret; send a program’s request program-b';
  const { server } = await playStory(`${steps}; reload; ${again}`);
  expect(server.received.slice(1).map(({ body }) => body.includes('Try [redacted]'))).toEqual([true, true]);
});

test('what is switched off in one program stays off after a reload, and the other program sends it', async () => {
  const asks = (name) => `a program asks ${name}; send a program’s request ${name}`;
  const first = `a program asks program-a; switch off ${sharedText} in program-a; send a program’s request program-a`;
  const { server } = await playStory(`${first}; reload; ${asks('program-b')}; ${asks('program-a')}`);
  expect(server.received.map(({ body }) => body.includes(sharedText))).toEqual([false, true, false]);
});

test.each([
  ['the held question, on New Chat', 'ask; new chat', ['canarytyped0x']],
  ['the held question, on Past Chats', 'ask; send answer; new chat; ask; open 0', ['canarytyped2x']],
  ['a note at a hold, on reload', 'ask; send a call; note; reload', ['canarytyped1x']],
  [
    'the draft that Edit and resend set aside',
    'ask; send answer; type; edit and resend canarytyped0x; reload; new chat',
    ['canarytyped0x', 'canarytyped3x', 'canarytyped2x'],
  ],
])('the message box has %s', async (_, story, canaries) => {
  expect(canariesIn((await playStory(story)).session.composer.draft.text)).toEqual(canaries);
});

test('a pasted image and a reply that is being written by hand outlast a reload', async () => {
  const { composer } = (await playStory('ask image; write a reply; reload')).session;
  expect([composer.draft.attachments[0].kind, composer.handReply.text]).toEqual(['image', 'canarytyped1x']);
});

test('a summary under review outlasts a reload', async () => {
  const { session } = await playStory('ask file; send answer; ask; compact a summary that stays under review; reload');
  expect(session.compactor.review.summary.text).toBe('canaryreply3x');
});

test('what had arrived of a reply outlasts a reload', async () => {
  const { session } = await playStory('ask; send a reply that does not end; reload');
  expect(canariesIn(session.chat.transcript.allRounds[0].outputs)).toEqual(['canaryreply1x']);
});

test('a message with a held secret follows the user to another chat, and a reload says that it was dropped', async () => {
  expect((await playStory('ask secret; new chat')).session.composer.draft.text).toContain(secret);
  const { session } = await playStory('ask secret; reload');
  expect([session.composer.draft.text, faultNotices(session)[0].message]).toEqual([
    '',
    expect.stringContaining('dropped'),
  ]);
});

test('one switch in an old chat leaves the rest of the tool selection as it is', async () => {
  const world = await playStory('ask; send answer; new chat');
  const [old] = world.expectedByFile.keys();
  const turnOn = (name) => world.session.choose({ kind: 'switch', target: `tool/${name}`, on: true });
  await turnOn('calculate');
  await world.chats.open(old);
  await turnOn('list_files');
  await world.chats.startNew();
  const tools = world.session.live.prompt.filter(({ layer, leftOut }) => layer === 'tools' && !leftOut);
  expect(tools.map(({ label }) => label)).toEqual(['read_file', 'list_files', 'calculate']);
});

test('after a reload, a program’s text that is left out is not taken for the edited one beside it', async () => {
  const [asks, sends] = ['a program asks program-a', 'send a program’s request program-a'];
  const choices = `switch off ${sharedText} in program-a; edit canaryprogram0x in program-a`;
  const world = await playStory(
    `${asks}; ${choices}; ${sends}; reload; ${asks}; switch on ${sharedText} in program-a; ${sends}`,
  );
  expect(canariesIn(lastSent(world))).toEqual([sharedText, 'canarytyped1x', 'canaryreply2x', 'canaryprogram3x']);
});

test('a summary that was written before a text was switched off does not bring that text back', async () => {
  const summarised = 'ask file; send answer; ask; compact a summary that stays under review';
  const { session } = await playStory(`${summarised}; switch off canaryfile0x in our chat`);
  expect(await session.compactor.proposal('summarise')).toBeUndefined();
  await session.undo();
  expect((await session.compactor.proposal('summarise')).summary).toBe('canaryreply3x');
});

test('a placeholder opens a conversation whose whole first message is switched off', async () => {
  const off = ['canarytyped0x', passage, memoryNote].map((canary) => `switch off ${canary} in our chat`).join('; ');
  const world = await playStory(`ask; send answer; ask; ${off}; send answer`, 'anthropic-messages');
  expect(JSON.parse(lastSent(world)).messages[0].content).toEqual([
    { type: 'text', text: '[The user left this out.]' },
  ]);
});
