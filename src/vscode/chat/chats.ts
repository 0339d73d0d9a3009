import { rm } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { draftSchema, emptyDraft, type Draft } from '../../chat/draft';
import { Session } from '../../chat/session';
import { choiceSchema, toolSwitches } from '../../request/choices';
import { Chat } from '../../rounds/chat';
import { forkAt, importedEntries, importedFrom } from '../../rounds/copies';
import { newChatFile } from '../../rounds/log/chat-list';
import { newId } from '../../rounds/log/entries';
import { upgraded } from '../../rounds/log/version-1';
import type { OpenChat } from '../../rounds/open-chat';
import { holdsSecret } from '../../rounds/withhold';
import { RecordedChat, withKeys } from '../../sources/recorded-chat';
import { InputError, reasonOf } from '../../workspace/errors';
import type { EditorEnvironment } from '../environment';
import { reportError } from '../report-errors';
import { throttled } from '../throttled';

const stateKey = 'openChat';
const stateSchema = z.object({
  file: z.string().optional(),
  draft: draftSchema.optional(),
  choices: z.array(z.preprocess(upgraded, choiceSchema)).optional(),
});

const switchesKey = 'toolSwitches';
const switchesOf = (chat: Chat) => toolSwitches([...chat.transcript.choices.values()]);
const rememberedSwitches = ({ workspaceState }: vscode.ExtensionContext) =>
  z.array(choiceSchema).catch([]).parse(workspaceState.get(switchesKey));

/** This window's open chat. Which one it is, and its draft, are remembered over a reload. */
export class Chats {
  readonly directory: string;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private current: Session;
  private remembered = '';
  private lastSwitches = '';
  private expiry: NodeJS.Timeout | undefined;

  private constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly environment: EditorEnvironment,
    chat?: Chat,
    draft?: Draft,
  ) {
    this.directory = path.join((context.storageUri ?? context.globalStorageUri).fsPath, 'chats');
    this.current = this.begin(chat, draft);
    this.onDidChange(throttled(250, () => this.remember()));
    this.onDidChange(() => this.wakeWhenCacheExpires());
  }

  static async restore(context: vscode.ExtensionContext, environment: EditorEnvironment): Promise<Chats> {
    const {
      file,
      draft,
      choices = file ? [] : rememberedSwitches(context),
    } = stateSchema.catch({}).parse(context.workspaceState.get(stateKey));
    const chat = file ? await openChat(file).catch(reportError) : undefined;
    // The window may have closed after the draft reached the log and before that was remembered.
    const sent = chat?.transcript.turns.some(({ id }) => id === draft?.id);
    const chats = new Chats(context, environment, chat, sent || !draft ? undefined : { ...draft, id: newId() });
    for (const choice of choices) await chats.session.choose(choice);
    return chats;
  }

  get session(): Session {
    return this.current;
  }

  startNew(): Promise<void> {
    return this.replace(() => undefined);
  }

  open(file: string): Promise<void> {
    return this.replace(() => openChat(file));
  }

  /** Opens the fork with that round held. */
  async fork({ chat }: OpenChat, round: string): Promise<void> {
    // Any chat but the open one may be someone else's, and is only data.
    const isOpen = chat === this.session.chat;
    const entries = () => (isOpen ? chat.written : importedEntries(chat, this.environment.sources()));
    await this.replace(() => forkAt(chat, round, newChatFile(this.directory), entries()));
    void this.session.runner.resume({ forked: true });
  }

  /** Opens a copy, and leaves the file as it is. */
  async import(chat: Chat): Promise<void> {
    await this.replace(() => importedFrom(chat, this.environment.sources(), newChatFile(this.directory)));
  }

  /** A saved chat as it is on the disk, which is without any secret that is still held. */
  async stored(file: string, onChange?: () => void): Promise<RecordedChat> {
    const chat = await withKeys(await openChat(file), this.environment.analyst);
    return new RecordedChat(chat, this.environment, onChange);
  }

  async rename(file: string, title: string): Promise<void> {
    const chat = file === this.session.chat.file ? this.session.chat : await openChat(file);
    await chat.record({ type: 'title', id: newId(), title });
    this.changed.fire();
  }

  async delete(file: string): Promise<void> {
    if (file === this.session.chat.file) await this.startNew();
    await rm(file, { force: true });
  }

  dispose(): void {
    void this.session.runner.stop();
    clearTimeout(this.expiry);
    this.changed.dispose();
  }

  /** Text in the message box comes along. Attachments do not, as the choices made on them stay with their chat. */
  private async replace(load: () => Promise<Chat> | undefined): Promise<void> {
    const { text } = this.session.composer.draft;
    await this.session.runner.stop();
    await this.remember();
    const chat = await load();
    this.current = this.begin(chat, { ...emptyDraft(), text });
    for (const choice of chat ? [] : rememberedSwitches(this.context)) await this.session.choose(choice);
    this.changed.fire();
  }

  private begin(chat = new Chat(newChatFile(this.directory)), draft?: Draft): Session {
    this.lastSwitches = JSON.stringify(switchesOf(chat));
    return new Session(chat, this.environment, () => this.changed.fire(), draft);
  }

  /** The cache forecast, and with it the cost, changes when nothing else does. */
  private wakeWhenCacheExpires(): void {
    clearTimeout(this.expiry);
    const left = (this.session.live?.inspection.forecast?.expiresAt ?? 0) - Date.now();
    if (left > 0) this.expiry = setTimeout(() => this.changed.fire(), left);
  }

  /** Only a change that the user makes counts: opening an old chat must not bring back its switches for all. */
  private async rememberSwitches(): Promise<void> {
    const switches = switchesOf(this.session.chat);
    if (JSON.stringify(switches) === this.lastSwitches) return;
    this.lastSwitches = JSON.stringify(switches);
    await this.context.workspaceState.update(switchesKey, switches);
  }

  private async remember(): Promise<void> {
    const { chat, composer, environment } = this.session;
    const { unsent } = composer;
    await this.rememberSwitches();
    const storable = async <T extends Draft>(draft: T): Promise<T> => ({
      ...draft,
      text: draft.text && (await holdsSecret(environment, draft.text)) ? '' : draft.text,
      attachments: draft.attachments.filter(({ kind }) => kind !== 'image'),
    });
    const rewriting = unsent.rewriting && { ...unsent.rewriting, setAside: await storable(unsent.rewriting.setAside) };
    const draft = { ...(await storable(unsent)), rewriting };
    const choices = await this.session.unsavedChoices();
    const state = { file: chat.saved ? chat.file : undefined, draft, choices };
    if (JSON.stringify(state) === this.remembered) return;
    this.remembered = JSON.stringify(state);
    await this.context.workspaceState.update(stateKey, state);
  }
}

function openChat(file: string): Promise<Chat> {
  return Chat.open(file).catch((error: unknown) => {
    throw new InputError(`The chat in ${file} cannot be opened: ${reasonOf(error)}.`);
  });
}
