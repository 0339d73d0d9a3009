/**
 * What the user can do. Each verb lists its `options` in the state at hand, and `play`s one of them, on the core and on
 * what is expected. `weight` is how often it is chosen among those that have an option.
 */
import { expect } from 'vitest';
import { pastedImage, portable, withAttachments } from '../../src/chat/draft';
import { editableText } from '../../src/request/edit';
import { compactionMethods, isSwitchedOff } from '../../src/request/part';
import { png } from '../support/png';
import { canariesIn, memoryNote, passage, secret, sharedText, topic, until } from './world';

const when = (isPossible, options = ['']) => (isPossible ? options : []);
const phaseOf = (world) => world.session.runner.phase.kind;
const isIdle = (world) => phaseOf(world) === 'idle';
const isHeld = (world) => phaseOf(world) === 'held';
const secretFinding = ({ inspection }) => inspection.findings.find(({ rule }) => rule === 'secret');

/** Each request that the user can change: ours, and those of the programs that are held. */
function requestsInView(world) {
  const { session, capture, programs } = world;
  const held = capture.waiting.map((hold) => {
    const { chat, prompt, conversation } = hold.offered;
    const program = programs.find(({ name }) => name === conversation.client.name);
    const choose = (choice) => chat.choose(choice, prompt);
    return { name: program.name, offered: hold.offered, expected: program.expected, choose, hold, program };
  });
  const choose = (choice) => session.choose(choice);
  const ours = { name: 'our chat', offered: session.live, expected: world.expected, choose };
  return [...held, ...when(isHeld(world), [ours])];
}

const partsInView = (world, fits) =>
  requestsInView(world)
    .flatMap((request) =>
      request.offered.prompt
        .filter((part) => part.content.kind !== 'reasoning' && canariesIn(part.content).length === 1 && fits(part))
        .map((part) => {
          const [canary] = canariesIn(part.content);
          return { ...request, name: `${canary} in ${request.name}`, part, canary };
        }),
    )
    .filter(({ canary }) => !world.copied.has(canary));

const isSent = (part) => !part.leftOut && !part.placeholder;
const heldPrograms = (world) => requestsInView(world).filter(({ program }) => program);

function draftWith(world, extra) {
  const { draft } = world.session.composer;
  const text = `${draft.text}\n${topic} ${world.typed()}${extra === 'secret' ? world.secretText() : ''}`.trim();
  const added = {
    file: () => [{ kind: 'file', file: world.workspace.at(world.unusedFile()) }],
    image: () => [pastedImage(png(2, 2).toString('base64'))],
  };
  return withAttachments({ ...draft, text }, added[extra]?.() ?? []);
}

/** A text that is back in the message box, and that the user sends from there, is sent on purpose. */
function handIn(world, draft) {
  for (const canary of canariesIn(draft.text)) world.expected.switchedOff.delete(canary);
}

function ask(world, extra) {
  const { composer, runner } = world.session;
  composer.setDraft(draftWith(world, extra));
  handIn(world, composer.draft);
  world.running.push(runner.submit());
}

/** The draft goes along to the other chat, with what the user has done to its attachments and to what was found for it. */
async function move(world, go) {
  const { expected: before, session } = world;
  const { text, attachments } = portable(session.composer.unsent);
  const files = attachments.flatMap(({ file }) => file ?? []);
  const bringsFound = text !== '' && !session.chat.transcript.turns.some(({ id }) => session.chat.isWritten(id));
  await go();
  for (const canary of canariesIn(text)) world.expected.editedAway.delete(canary);
  const carried = files.map((file) => `canaryfile${/(\d+)\.txt$/.exec(file)[1]}x`);
  const isFirstQuestion = !world.session.chat.transcript.turns.length;
  if (isFirstQuestion && bringsFound) carried.push(passage, memoryNote);
  // After a compaction, a passage may have been found again for the draft.
  if (isFirstQuestion && before.isCompacted) world.expected.isCompacted = true;
  for (const original of carried) {
    const current = before.current(original);
    if (current !== original) world.expected.edit(world.expected.current(original), current);
    world.expected.editedAway.delete(current);
    if (before.switchedOff.has(current)) world.expected.switchedOff.add(current);
  }
}

async function doubleClick(click) {
  await click();
  await click();
}

async function approve(world, hold, expected, click) {
  const count = world.approved.push({ body: hold.offered.request.body, expected: expected.copy() });
  const { approval } = hold;
  await doubleClick(() => click(approval));
  await until(() => world.server.received.length >= count, 'the server has the request');
  return world.approved.at(-1);
}

const replies = {
  answer: (world) => ({ text: world.said() }),
  'a call': (world) => ({ reasoning: 'Let me look.', calls: [['read_file', { path: world.unusedFile() }]] }),
  'a reply that does not end': (world) => ({ text: `${world.said()} `.repeat(2), hang: true }),
};

export const verbs = {
  ask: { weight: 8, options: (world) => when(isIdle(world), ['', 'file', 'file', 'secret', 'image']), play: ask },
  type: {
    weight: 1,
    options: () => ['', 'file', 'secret'],
    play: (world, extra) => world.session.composer.setDraft(draftWith(world, extra)),
  },
  'switch off': {
    weight: 5,
    options: (world) => partsInView(world, isSent),
    play(_, { choose, part, canary, expected }) {
      expected.switchedOff.add(canary);
      return choose({ kind: 'switch', target: part.key, on: false });
    },
  },
  'switch on': {
    weight: 1,
    options: (world) => partsInView(world, (part) => isSwitchedOff(part) && part.leftOut?.kind !== 'spare'),
    play(_, { choose, part, canary, expected }) {
      expected.switchedOff.delete(canary);
      return choose({ kind: 'switch', target: part.key, on: true });
    },
  },
  edit: {
    weight: 4,
    options: (world) => partsInView(world, (part) => isSent(part) && editableText(part.content) !== undefined),
    play(world, { choose, part, canary, expected }) {
      const edit = world.typed();
      world.written.delete(canary);
      expected.edit(canary, edit);
      return choose({ kind: 'edit', target: part.key, text: `${topic} ${edit}` });
    },
  },
  redact: {
    weight: 12,
    options: (world) => requestsInView(world).filter(({ offered }) => secretFinding(offered)),
    async play(world, { choose, offered }) {
      world.isRedacted = true;
      await choose(secretFinding(offered).fixes[0].choice);
      await world.session.next.settled();
      // The editor tells every chat when the redacted values change.
      await Promise.all([world.capture.reexamine(), world.session.next.workspaceChanged()]);
    },
  },
  note: {
    weight: 2,
    options: (world) => when(isHeld(world), ['', 'file', 'secret']),
    play(world, extra) {
      const { composer, runner } = world.session;
      composer.setDraft(draftWith(world, extra));
      handIn(world, composer.draft);
      return runner.addNote(composer.draft);
    },
  },
  'write a reply': {
    weight: 1,
    options: (world) => when(isHeld(world) && !world.session.composer.handReply),
    play: (world) => world.session.writeReply({ text: world.typed(), calls: [] }),
  },
  send: {
    weight: 14,
    options: (world) => when(isHeld(world), ['answer', 'answer', 'answer', 'a call', 'a reply that does not end']),
    async play(world, reply) {
      const { runner, next, live } = world.session;
      const send = (approval) => runner.send(approval);
      if (live.obstacles.length) return send(next.hold.approval);
      world.nextReply = replies[reply](world);
      Object.assign(await approve(world, next.hold, world.expected, send), { isOwnRound: true });
      for (const canary of canariesIn(world.nextReply)) world.written.add(canary);
    },
  },
  stop: { weight: 2, options: (world) => when(!isIdle(world)), play: (world) => world.session.runner.stop() },
  'edit and resend': {
    weight: 3,
    options: (world) =>
      when(isIdle(world), world.session.chat.transcript.turns)
        .filter(({ kind }) => kind === 'user')
        .map(({ id, text }) => ({ id, name: canariesIn(text).join() })),
    play(world, { id }) {
      world.session.composer.rewrite(id);
      for (const canary of canariesIn(world.session.composer.draft.text)) world.copied.add(canary);
      ask(world, '');
    },
  },
  regenerate: {
    weight: 2,
    options: (world) => when(isIdle(world) && world.session.chat.transcript.allRounds.length),
    play: (world) => void world.running.push(world.session.runner.regenerate()),
  },
  fork: {
    weight: 2,
    options: (world) => world.session.chat.transcript.allRounds.map(({ id, position }) => ({ id, name: position })),
    play: (world, { id }) =>
      move(world, async () => {
        const { expected } = world;
        await world.chats.fork(world.session, id);
        world.expectedByFile.set(world.session.chat.file, expected.copy());
      }),
  },
  compact: {
    weight: 4,
    options: (world) =>
      when(isHeld(world) && world.session.chat.transcript.turns.length > 2 && !secretFinding(world.session.live), [
        ...compactionMethods,
        'a summary that stays under review',
      ]),
    async play(world, method) {
      const { compactor, side, runner } = world.session;
      compactor.open();
      const earlier = canariesIn(compactor.review.summary);
      if (method.includes('summar')) {
        const summary = world.said();
        world.nextReply = { text: summary };
        let hasEnded = false;
        const summarised = compactor.summarise('').finally(() => (hasEnded = true));
        await until(() => side.hold || hasEnded, 'the request for a summary is held');
        if (side.hold) await approve(world, side.hold, world.expected, (approval) => runner.send(approval));
        await summarised;
        if (compactor.review.summary?.text === summary) {
          for (const canary of earlier) world.written.delete(canary);
          world.written.add(summary);
        }
      }
      const proposal = compactionMethods.includes(method) && (await compactor.proposal(method));
      if (!proposal) return;
      // To accept another method is to give the summary up.
      if (!proposal.summary) for (const canary of earlier) world.written.delete(canary);
      world.expected.isCompacted = true;
      await compactor.accept(proposal);
    },
  },
  'new chat': { weight: 1, options: () => [''], play: (world) => move(world, () => world.chats.startNew()) },
  open: {
    weight: 2,
    options: async (world) => {
      const listed = new Set((await world.chats.list()).map(({ file }) => file));
      const files = [...world.expectedByFile.keys()].map((file, name) => ({ file, name }));
      return files.filter(({ file }) => listed.has(file) && file !== world.session.chat.file);
    },
    play: (world, { file }) => move(world, () => world.chats.open(file)),
  },
  reload: {
    weight: 3,
    options: () => ['', 'after a crash'],
    async play(world, crash) {
      const { text, rewriting, attachments } = world.session.composer.unsent;
      const withSecret = [text, rewriting?.setAside.text].filter((each) => !world.isRedacted && each?.includes(secret));
      await (crash ? world.killWindow() : world.closeWindow());
      await world.openWindow();
      expect(world.session.composer.draft.attachments).toEqual(attachments);
      expect(world.session.dropped).toEqual(withSecret.length ? ['message'] : []);
      for (const canary of canariesIn(withSecret)) world.written.delete(canary);
    },
  },
  'a program asks': {
    weight: 3,
    options: (world) =>
      world.programs
        .filter((program) => !heldPrograms(world).some((held) => held.program === program))
        .flatMap((program) => ['', 'secret'].map((extra) => ({ program, extra, name: `${program.name} ${extra}` }))),
    async play(world, { program, extra }) {
      const { name, said } = program;
      if (!said.length) said.push({ role: 'user', content: sharedText });
      said.push({ role: 'user', content: world.canary('program') + (extra && world.secretText()) });
      const url = `${world.proxy.addressOf(world.server.baseUrl)}/chat/completions`;
      const body = JSON.stringify({ model: 'gpt-4o', stream: true, messages: said });
      program.answer = fetch(url, { method: 'POST', headers: { 'user-agent': name }, body }).then((reply) =>
        reply.text(),
      );
      await until(() => heldPrograms(world).some((held) => held.program === program), `${name} is held`);
    },
  },
  'send a program’s request': {
    weight: 5,
    options: (world) => when(phaseOf(world) !== 'replying', heldPrograms(world)),
    async play(world, { hold, program, expected }) {
      const send = (approval) => world.capture.send(approval);
      if (secretFinding(hold.offered)) return send(hold.approval);
      world.nextReply = replies.answer(world);
      Object.assign(await approve(world, hold, expected, send), { programsTexts: canariesIn(program.said) });
      await program.answer;
      program.said.push({ role: 'assistant', content: world.nextReply.text });
      await until(
        () => hold.offered.chat.chat.transcript.allRounds.at(-1)?.reply && !hold.offered.chat.replying.size,
        'the reply is logged',
      );
    },
  },
  'refuse a program’s request': {
    weight: 1,
    options: heldPrograms,
    async play(world, { hold: { approval }, program }) {
      await doubleClick(() => world.capture.refuse(approval));
      expect(await program.answer).toContain('You refused this request');
    },
  },
};
