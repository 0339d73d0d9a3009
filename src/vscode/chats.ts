import { rm } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { draftSchema, emptyDraft, type Draft } from '../agent/draft';
import type { Environment } from '../agent/environment';
import { RoundInspections } from '../agent/round-inspections';
import { Session } from '../agent/session';
import { Chat } from '../history/chat';
import { newChatFile } from '../history/chat-list';
import { newId } from '../history/entries';
import { InputError, reasonOf } from '../workspace/errors';
import { reportingErrors } from './report-errors';
import { throttled } from './throttled';

const stateKey = 'openChat';
const stateSchema = z.object({ file: z.string().optional(), draft: draftSchema.optional() });

/** This window's open chat. Which one it is, and its draft, are remembered over a reload. */
export class Chats {
  readonly directory: string;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private current: { session: Session; inspections: RoundInspections };
  private remembered = '';

  private constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly environment: Environment,
    chat?: Chat,
    draft?: Draft,
  ) {
    this.directory = path.join((context.storageUri ?? context.globalStorageUri).fsPath, 'chats');
    this.onDidChange(throttled(100, () => this.remember()));
    this.current = this.begin(chat, draft);
  }

  static async restore(context: vscode.ExtensionContext, environment: Environment): Promise<Chats> {
    const { file, draft } = stateSchema.catch({}).parse(context.workspaceState.get(stateKey));
    let chat: Chat | undefined;
    if (file) await reportingErrors(async () => (chat = await openChat(file)));
    // The window may have closed after the draft reached the log and before that was remembered.
    const sent = chat?.transcript.turns.some(({ id }) => id === draft?.id);
    return new Chats(context, environment, chat, sent ? undefined : draft);
  }

  get session(): Session {
    return this.current.session;
  }

  get inspections(): RoundInspections {
    return this.current.inspections;
  }

  startNew(): Promise<void> {
    return this.replace(() => undefined);
  }

  open(file: string): Promise<void> {
    return this.replace(() => openChat(file));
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
    this.changed.dispose();
  }

  /** What the user has typed comes along to the other chat. */
  private async replace(load: () => Promise<Chat> | undefined): Promise<void> {
    await this.session.stop();
    const { text, attachments } = this.session.draft;
    this.current = this.begin(await load(), { ...emptyDraft(), text, attachments });
    this.changed.fire();
  }

  private begin(chat = new Chat(newChatFile(this.directory)), draft?: Draft) {
    const session = new Session(chat, this.environment, () => this.changed.fire(), draft);
    return { session, inspections: new RoundInspections(chat, this.environment.analyst) };
  }

  private async remember(): Promise<void> {
    const { chat, unsent } = this.session;
    const state = { file: chat.saved ? chat.file : undefined, draft: unsent };
    const json = JSON.stringify(state);
    if (json === this.remembered) return;
    this.remembered = json;
    const secret = unsent.text !== '' && (await this.environment.analyst.holdsSecret(unsent.text));
    await this.context.workspaceState.update(stateKey, secret ? { ...state, draft: { ...unsent, text: '' } } : state);
  }
}

function openChat(file: string): Promise<Chat> {
  return Chat.open(file).catch((error: unknown) => {
    throw new InputError(`The chat in ${file} cannot be opened: ${reasonOf(error)}.`);
  });
}
