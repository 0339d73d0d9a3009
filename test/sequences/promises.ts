/** The promises of docs/architecture.md, checked on what the server got, on the disk and in every export. */
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { Chat } from '../../src/rounds/chat';
import { RecordedChat } from '../../src/sources/recorded-chat';
import { exportKinds, exportText } from '../../src/views/export/kinds';
import { expectValid } from '../support/valid';
import { canariesIn, memoryNote, passage, secret } from './world';

const among = (some, others) => some.filter((each) => others.includes(each));
const notAmong = (some, others) => some.filter((each) => !others.includes(each));

export class Promises {
  checkedRequests = 0;
  /** Each log as it was when it was last exported. An export is made from nothing else. */
  exported = new Map();

  constructor(world) {
    this.world = world;
  }

  async check() {
    const { world } = this;
    const files = readdirSync(world.root, { recursive: true, withFileTypes: true })
      .filter(({ name }) => /\.(jsonl|state)$/.test(name))
      .map(({ parentPath, name }) => path.join(parentPath, name));
    const disk = new Map(files.map((file) => [file, readFileSync(file, 'utf8')]));
    expect(world.session.fault).toBeUndefined();
    this.checkRequests();
    this.checkDisk(disk);
    for (const [file, text] of disk) {
      if (!file.endsWith('.jsonl') || this.exported.get(file) === text) continue;
      this.exported.set(file, text);
      await this.checkLog(await Chat.open(file));
    }
  }

  checkRequests() {
    const { server, approved, format, isRedacted, session, capture } = this.world;
    const bodies = server.received.map(({ body }) => body);
    expect(bodies, 'promises 1 and 2: what was approved is sent, and nothing else').toEqual(
      approved.map(({ body }) => body),
    );
    for (const { body, expected, isOwnRound, programsTexts } of approved.slice(this.checkedRequests)) {
      const sent = canariesIn(body);
      if (!programsTexts) expectValid({ format, url: '', headers: {}, labels: [], body });
      expect(body, 'promise 11: a secret that was not allowed is not sent').not.toContain(secret);
      expect(among(sent, expected.takenOut), 'promise 11: what was taken out stays out').toEqual([]);
      const offered = programsTexts ?? (isOwnRound && !expected.isCompacted ? [passage, memoryNote] : []);
      const due = notAmong(
        offered.map((canary) => expected.current(canary)),
        expected.takenOut,
      );
      expect(notAmong(due, sent), 'promise 11: an edit is sent, and no other chat’s choice acts here').toEqual([]);
    }
    this.checkedRequests = approved.length;
    const held = [session.next.hold ?? [], ...capture.waiting].flat().map(({ offered }) => offered.request.body);
    if (isRedacted) expect(held.join(), 'promise 11: a redaction acts everywhere').not.toContain(secret);
  }

  checkDisk(disk) {
    const { session, written, state } = this.world;
    const { composer, compactor, chat } = session;
    expect([...disk.values(), JSON.stringify(state.get('openChat'))].join(), 'no secret is on the disk').not.toContain(
      secret,
    );
    // The open chat's side file could hide a text that its window has lost.
    const elsewhere = [...disk].filter(([file]) => file !== `${chat.file}.state`);
    const inWindow = [
      composer.unsent,
      composer.handReply,
      compactor.review,
      compactor.spareSummary,
      session.pendingChoices,
      session.runner.phase,
    ];
    const kept = canariesIn([inWindow, elsewhere]);
    expect(notAmong([...written], kept), 'promise 12: nothing that was written or paid for is lost').toEqual([]);
  }

  async checkLog(chat) {
    const { server, replied, environment, assets } = this.world;
    const bodies = server.received.map(({ body }) => body);
    const logged = chat.transcript.allRounds.map(({ request }) => chat.requestOf(request).body);
    expect(notAmong(logged, bodies), 'promise 1: the log has the bytes that were sent').toEqual([]);
    const mayLeave = [...canariesIn(logged), ...replied];
    const open = new RecordedChat(chat, environment);
    for (const kind of exportKinds) {
      const text = await exportText(kind, open, environment, assets);
      expect(text, `${kind.label} has no secret`).not.toContain(secret);
      if (kind.hasUnsentText) continue;
      const exported = canariesIn(text);
      expect(notAmong(exported, mayLeave), `${kind.label} has no text that was never sent`).toEqual([]);
      if (kind.name === 'chat.jsonl')
        expect(notAmong(canariesIn(logged), exported), 'the chat file is whole').toEqual([]);
    }
  }
}
