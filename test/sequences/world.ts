/** The real core as one window has it, with a recording server behind it, and what the user expects of it. */
import { cpSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OwnChats } from '../../src/chat/chats/own-chats';
import { toolKey } from '../../src/request/part';
import { Chat } from '../../src/rounds/chat';
import { newChatFile } from '../../src/rounds/log/chat-list';
import { layerTarget } from '../../src/shared/layers';
import { Capture } from '../../src/sources/capture/capture';
import { startProxy } from '../../src/sources/proxy/proxy';
import { folderWith, workspaceWith } from '../support/files';
import { modelServer } from '../support/model-server';
import { environmentWith } from '../support/session';

/** Every text has a canary: a word that stands nowhere else, by which that text is found wherever it gets to. */
export const canariesIn = (data) => [...new Set((JSON.stringify(data) ?? '').match(/canary[a-z]+\d+x/g))];

/** Every question brings these two, so all of our chats have them. Both programs send the third. */
export const [passage, memoryNote, sharedText] = ['canarypassage1x', 'canarymemory1x', 'canaryshared1x'];
export const topic = 'zebra saddles';
export const secret = 'Xk29fjq8Lm3zQw7p';

const fileCanaries = Array.from({ length: 100 }, (_, index) => `canaryfile${index}x`);

/** What no sequence changes, so that many can share it. */
export function surroundings() {
  const workspace = workspaceWith({
    'guide.md': `About ${topic}: ${passage}`,
    '.context-inspector/memory.md': `- We sell ${topic}, ${memoryNote}`,
    ...Object.fromEntries(fileCanaries.map((canary, index) => [`files/${index}.txt`, canary])),
  });
  // The scripts of an exported page hold no text of the chat.
  const assets = folderWith({
    'page-host.js': '',
    'inspector.js': '',
    'page-theme.css': '',
    'inspector.css': 'url(./icons.ttf)',
    'icons.ttf': '',
  });
  const environment = { ...environmentWith(workspace, {}), localServer: async () => undefined };
  return { workspace, assets, scratch: folderWith(), environment };
}

export async function until(isSo, what) {
  const deadline = Date.now() + 20_000;
  while (!isSo()) {
    if (Date.now() > deadline) throw new Error(`Waited in vain until ${what}.`);
    await sleep(1);
  }
}

/** What the user has done to the texts of one chat. */
class Expected {
  switchedOff = new Set();
  editedAway = new Set();
  /** The canary of each edit, by that of the text that it first replaced. */
  edits = new Map();
  isCompacted = false;

  get takenOut() {
    return [...this.switchedOff, ...this.editedAway];
  }

  /** The text as the user's edits leave it. */
  current(original) {
    return this.edits.get(original) ?? original;
  }

  edit(replaced, canary) {
    const [original = replaced] = [...this.edits].find(([, last]) => last === replaced) ?? [];
    this.editedAway.add(replaced);
    this.edits.set(original, canary);
  }

  copy() {
    return Object.assign(new Expected(), structuredClone({ ...this }));
  }
}

export class World {
  /** The bodies that the user has approved, in order. */
  approved = [];
  /** The canaries of what the user wrote or paid for, and has not given up. */
  written = new Set();
  /** The canaries of what the model said. */
  replied = new Set();
  /** The canaries that Edit and resend has copied into another question, so that they no longer name one text. */
  copied = new Set();
  isRedacted = false;
  /** The step with which the server answers the next request. */
  nextReply = {};
  programs = ['program-a', 'program-b'].map((name) => ({ name, said: [], expected: new Expected() }));
  /** The work that goes on in the background. */
  running = [];
  expectedByFile = new Map();
  serial = 0;
  filesUsed = 0;

  static async start({ workspace, assets, scratch, environment }, format) {
    const world = Object.assign(new World(), { workspace, assets, format, root: mkdtempSync(`${scratch}${path.sep}`) });
    world.server = await modelServer(() => world.nextReply);
    const model = { model: 'gpt-4o', baseUrl: world.server.baseUrl, format };
    const preferences = { model, models: [], toolMode: 'readOnly', alwaysAllow: [], hold: 'every', roundLimit: 20 };
    // The editor keeps the redacted values in its secret storage, so they outlast a reload.
    world.environment = { ...environment, preferences: () => preferences, redacted: new Set() };
    // One tool is enough, and every other would be counted at every step.
    const onlyReading = [
      { kind: 'switch', target: layerTarget('tools'), on: false },
      { kind: 'switch', target: toolKey('read_file'), on: true },
    ];
    const state = new Map([['toolSwitches', onlyReading]]);
    world.state = { get: (key) => state.get(key), update: async (key, value) => void state.set(key, value) };
    world.proxy = await startProxy({
      onEvent: () => undefined,
      onlyWatches: () => world.capture.onlyWatches,
      onCall: (call) => world.running.push(world.capture.take(call)),
    });
    await world.openWindow();
    return world;
  }

  get session() {
    return this.chats.session;
  }

  get expected() {
    const { file } = this.session.chat;
    if (!this.expectedByFile.has(file)) this.expectedByFile.set(file, new Expected());
    return this.expectedByFile.get(file);
  }

  canary(kind) {
    return `canary${kind}${this.serial++}x`;
  }

  typed() {
    const canary = this.canary('typed');
    this.written.add(canary);
    return canary;
  }

  said() {
    const canary = this.canary('reply');
    this.replied.add(canary);
    return canary;
  }

  unusedFile() {
    return `files/${this.filesUsed++}.txt`;
  }

  /** Once it is redacted, the value comes without the name by which it was found. */
  secretText() {
    return this.isRedacted ? `\nTry ${secret}` : `\nDB_PASSWORD=${secret}`;
  }

  async openWindow() {
    const { environment, state } = this;
    const onChange = () => undefined;
    const onError = (error) => {
      throw error;
    };
    this.chats = await OwnChats.restore({
      directory: path.join(this.root, 'chats'),
      environment,
      state,
      onChange,
      onError,
    });
    const directory = path.join(this.root, 'captured');
    const logFor = () => new Chat(newChatFile(directory));
    this.capture = new Capture({ environment, directory, hold: () => 'every', logFor, onChange, onEvent: onChange });
  }

  async closeWindow() {
    for (const hold of this.capture.waiting) hold.decline('stopped');
    await this.chats.close();
    await Promise.all(this.running.splice(0));
  }

  /** A window that is killed writes nothing more, so all that closing it writes is taken back. */
  async killWindow() {
    const copy = `${this.root}-copy`;
    cpSync(this.root, copy, { recursive: true, preserveTimestamps: true });
    await this.closeWindow();
    rmSync(this.root, { recursive: true });
    renameSync(copy, this.root);
  }

  /** Waits until nothing more will happen without the user, and saves, as the editor does after every change. */
  async settle() {
    const { runner, next, side, chat } = this.session;
    const waitsForUser = ({ kind, progress }) =>
      kind === 'idle' || kind === 'held' || (kind === 'replying' && this.nextReply.hang && canariesIn(progress).length);
    await until(() => waitsForUser(runner.phase) && !side.working, 'the chat waits for the user');
    await next.settled();
    await chat.flushed();
    await this.chats.save();
  }

  async end() {
    await this.closeWindow();
    await this.proxy.close();
    this.server.close();
    rmSync(this.root, { recursive: true });
  }
}
