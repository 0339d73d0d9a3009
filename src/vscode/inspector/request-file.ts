import path from 'node:path';
import * as vscode from 'vscode';
import { excerpt } from '../../request/part';
import type { OpenChat } from '../../rounds/open-chat';
import { isFromFile } from '../../rounds/transcript';
import { counted } from '../../shared/numbers';
import type { SourceEnvironment } from '../../sources/analyst';
import type { Input } from '../../sources/files/labelled';
import { lineFinder, readChats, type ChatsInFile } from '../../sources/files/read-chat';
import { LoggedChat } from '../../sources/logs/logged-chat';
import { RecordedChat } from '../../sources/recorded-chat';
import { sampleHar, sampleNotice } from '../../sources/sample-chat';
import { recordedSubject } from '../../views/inspector/recorded-subject';
import type { Subject } from '../../views/inspector/subject';
import { InputError, reasonOf } from '../../workspace/errors';
import { withoutIcons } from '../report-errors';
import { fileOf } from '../sources';
import { createPanel, type InspectorPanel } from './inspector-panel';
import type { Inspectors } from './inspectors';
import type { Problem } from './problems';

interface Source {
  readonly uri?: vscode.Uri;
  readonly input: () => Thenable<Input> | Input;
  readonly isSample?: boolean;
}

/** Opens an inspector of its own on the requests, or the chat, in a file, a selection or the clipboard. */
export class RequestFiles {
  /** The file that each open chat was read from. */
  private readonly files = new WeakMap<OpenChat, vscode.Uri>();

  constructor(
    private readonly inspectors: Inspectors,
    private readonly environment: SourceEnvironment,
    /** Gives whether the file is an agent's log, which it has then opened. */
    private readonly showIfLog: (file: string) => Promise<boolean>,
  ) {}

  /** Menus pass the file. */
  async inspectFile(clicked: unknown): Promise<void> {
    const source = clicked instanceof vscode.Uri ? fromFile(clicked) : await askSource();
    if (source) await this.inspect(source);
  }

  inspectClipboard(): Promise<void> {
    return this.inspect(fromClipboard);
  }

  inspectSample(): Promise<void> {
    return this.inspect({ isSample: true, input: () => ({ name: 'Sample Chat', contents: sampleHar() }) });
  }

  async inspectSelection(): Promise<void> {
    const source = fromSelection();
    if (!source) throw new InputError('Select a request in an editor first.');
    await this.inspect(source);
  }

  /** The findings of the request that an inspector shows. Those that point into no workspace file point into its own. */
  findingsIn({ drawn }: InspectorPanel): readonly Problem[] {
    const { open, shown } = drawn ?? {};
    const uri = open && this.files.get(open);
    const file = uri && fileOf(uri);
    const findings = shown?.inspection.findings ?? [];
    if (!findings.length || !shown?.round) return findings;
    const { sentAt } = shown.round;
    if (!isFromFile(shown.round))
      return findings.map((each) => (shown.origins?.has(each.part ?? '') ? each : { ...each, sentAt }));
    if (!file) return findings;
    const lineOf = lineFinder(shown.round, shown);
    return findings.map((each) => ({ ...each, place: each.place ?? { file, path: file, line: lineOf(each) } }));
  }

  /** The file that a chat was read from. */
  fileOfChat(open: OpenChat): string | undefined {
    return open instanceof LoggedChat ? open.log.file : this.files.get(open)?.fsPath;
  }

  private async inspect({ uri, input: read, isSample }: Source): Promise<void> {
    if (uri?.scheme === 'file' && (await this.showIfLog(uri.fsPath))) return;
    const input = await read();
    const { chats } = await chatsFrom(input, this.environment);
    // The sample is about a project of its own, so the instruction files of this workspace are not missed in it.
    const sources = () => ({ ...this.environment.sources(), folders: [] });
    const environment = isSample ? { ...this.environment, sources } : this.environment;
    const all = chats.map(({ chat, parent }) => {
      const recorded: RecordedChat = new RecordedChat(chat, environment, () => inspector.update());
      if (uri) this.files.set(recorded, uri);
      return {
        recorded,
        label: `$(${parent ? 'type-hierarchy-sub' : 'comment-discussion'}) ${withoutIcons(chat.title)}`,
        description:
          counted(chat.transcript.allRounds.length, 'round') +
          (parent ? `, a sub-agent of “${withoutIcons(excerpt(parent.title, 40))}”` : ''),
      };
    });
    let shown = 0;
    function subject(): Subject {
      const own = recordedSubject(all[shown]?.recorded);
      if (isSample) return { ...own, notices: [{ severity: 'hint', message: sampleNotice }] };
      const heading = own.heading && { ...own.heading, chats: `Chat ${shown + 1} of ${all.length}` };
      return all.length > 1 ? { ...own, heading } : own;
    }
    const inspector: InspectorPanel = this.inspectors.open(
      createPanel('contextInspector.requestFile', isSample ? input.name : `Request: ${input.name}`),
      {
        subject,
        async receive({ type }) {
          const picked =
            type === 'pickChat' && (await vscode.window.showQuickPick(all, { title: `Chats in ${input.name}` }));
          if (!picked) return;
          shown = all.indexOf(picked);
          inspector.show({});
        },
      },
    );
    // Its problems have piled up by the last round.
    if (isSample) inspector.show({ round: all[0]?.recorded.chat.transcript.allRounds.at(-1)?.id });
  }
}

export async function chatsFrom(input: Input, environment: SourceEnvironment): Promise<ChatsInFile> {
  try {
    const progress = { location: vscode.ProgressLocation.Window, title: 'Reading requests' };
    return await vscode.window.withProgress(progress, () => readChats(input, environment));
  } catch (error) {
    const failure =
      input.name === clipboardName
        ? 'Copy a request first. The clipboard’s text cannot be used'
        : `${input.name} cannot be opened`;
    throw new InputError(`${failure}: ${reasonOf(error)}.`);
  }
}

/** A file is read from the disk unless the editor has other text for it. Only its bytes can tell a bad one, or protobuf. */
function fromFile(uri: vscode.Uri): Source {
  const name = path.basename(uri.fsPath);
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
  const isSavedAsUtf8 = uri.scheme === 'file' && !open?.isDirty && open?.encoding.startsWith('utf8');
  return {
    uri,
    input: () => (open && !isSavedAsUtf8 ? { name, contents: open.getText() } : { name, file: uri.fsPath }),
  };
}

function fromSelection(): Source | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && !editor.selection.isEmpty
    ? { input: () => ({ name: 'Selection', contents: editor.document.getText(editor.selection) }) }
    : undefined;
}

const clipboardName = 'Clipboard';

const fromClipboard: Source = {
  input: async () => ({ name: clipboardName, contents: await vscode.env.clipboard.readText() }),
};

async function askSource(): Promise<Source | undefined> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const items = [
    { label: '$(selection) The selection', source: fromSelection() },
    { label: '$(file) The active file', source: active && fromFile(active) },
    { label: '$(clippy) The clipboard', source: fromClipboard },
  ].filter(({ source }) => source);
  const picked = await vscode.window.showQuickPick(
    [...items, { label: '$(folder-opened) Choose a file…', source: undefined }],
    {
      title: 'Inspect Request File',
      placeHolder: 'JSON bodies, a curl command, a HAR file, a log, a trace or a chat file',
    },
  );
  if (!picked || picked.source) return picked?.source;
  const [file] = (await vscode.window.showOpenDialog({ title: 'Inspect Request File' })) ?? [];
  return file && fromFile(file);
}
