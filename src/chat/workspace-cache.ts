import path from 'node:path';
import type { ModelSettings } from '../formats/model-settings';
import { assumedModel } from '../formats/presets';
import { windowOf } from '../models/catalogue';
import type { Prompt, Snapshot } from '../request/part';
import { requestUrl } from '../request/seal';
import type { Chat } from '../rounds/chat';
import type { EntryOf } from '../rounds/log/entries';
import { withDraft, type Transcript } from '../rounds/transcript';
import { originOf } from '../rounds/turns';
import { hasSameItems } from '../shared/lists';
import { configPath, configuredReserve } from '../workspace/config';
import { fittedToWindow } from './compaction/give-way';
import { SizeGauge } from './compaction/size-gauge';
import { isEmpty, messageOf, type Draft } from './draft';
import { toolboxOf, type Environment } from './environment';
import { promptOf } from './prepare';
import { gatherContext } from './prompt/context/context';
import { instructionPaths, nestedPattern } from './prompt/context/rule-files';
import { systemPath, today } from './prompt/context/system';
import { candidatesFor, foundFor, searchesOf, type Candidates } from './prompt/question/found';
import { findStaleness, type Staleness } from './prompt/staleness';
import type { Embed } from './retrieval/retriever';
import { mcpPaths } from './tools/mcp/config';

type DraftEntry = EntryOf<'context' | 'message'>;

/** What was last read from the workspace for the live view, so that a keystroke in the chat reads no document again. */
export class WorkspaceCache {
  private readonly context = lastValue<Awaited<ReturnType<typeof gatherContext>>>();
  private readonly message = lastValue<Awaited<ReturnType<typeof messageOf>>>();
  private readonly candidates = lastValue<Candidates>();
  private readonly room = lastValue<Awaited<ReturnType<typeof roomOf>>>();
  private readonly stale = lastValue<Staleness>();
  private readonly gauge: SizeGauge;
  private generation = 0;

  constructor(private readonly environment: Environment) {
    this.gauge = new SizeGauge(environment.analyst);
  }

  forget(): void {
    this.generation++;
  }

  /** The entries that sending the draft would add to the chat. Without `remote`, no endpoint is asked for embeddings. */
  async entriesFor(draft: Draft, transcript: Transcript, remote?: Embed): Promise<DraftEntry[]> {
    const { sources, retriever, analyst, preferences, personalMemory } = this.environment;
    const context =
      transcript.context ??
      (await this.context([this.generation, today()], async () =>
        gatherContext(sources(), await retriever.filesMatching(nestedPattern)),
      ));
    const entries: DraftEntry[] = transcript.context ? [] : [{ type: 'context', id: `${draft.id}-context`, context }];
    if (isEmpty(draft)) return entries;
    const message = {
      ...(await this.message([this.generation, draft.id, draft.attachments], () => messageOf(draft, sources()))),
      text: draft.text,
    };
    const selection = draft.text.trimStart().startsWith('/') ? this.environment.selection() : undefined;
    const settings = preferences().model ?? assumedModel;
    const count = (texts: readonly string[]) => analyst.countTexts(settings.model, texts);
    const choices = [...transcript.choices.values()];
    const searches = searchesOf(choices);
    const turn = { ...message, kind: 'user' } as const;
    const finder = { workspace: sources(), retriever, count, personalMemory, selection, remote };
    const asked = [draft.id, draft.text, selection?.path, selection?.text, searches.notes, searches.passages];
    const candidates = await this.candidates([this.generation, context, remote, ...asked], () =>
      candidatesFor(turn, context, searches, finder),
    );
    const origin = originOf(requestUrl(settings), settings.model);
    const found = await foundFor(turn, candidates, { turns: transcript.turns, choices, origin }, finder);
    const entriesWith = (found: Snapshot[]) => [...entries, { ...message, found }];
    const isFirst = !transcript.turns.length;
    return entriesWith(isFirst ? await this.fitted(found, (each) => withDraft(transcript, entriesWith(each))) : found);
  }

  staleness(chat: Chat): Promise<Staleness> {
    const { context, turns } = chat.transcript;
    const messages = turns.flatMap((turn) =>
      turn.kind === 'user'
        ? [{ ...turn, heldAttachments: chat.isPending(turn.id) ? turn.attachments : undefined }]
        : [],
    );
    const key = [
      this.generation,
      context,
      ...messages.flatMap(({ documents, heldAttachments }) => [heldAttachments, ...documents]),
    ];
    const { sources, retriever } = this.environment;
    return this.stale(key, async () =>
      findStaleness(sources(), context ? await retriever.filesMatching(nestedPattern) : [], context, messages),
    );
  }

  /** What was found for a first question, with the passages marked that the window has no room for. */
  private async fitted(found: Snapshot[], transcriptWith: (found: Snapshot[]) => Transcript): Promise<Snapshot[]> {
    if (!found.some(({ layer, leftOut }) => layer === 'documents' && !leftOut)) return found;
    const { environment } = this;
    const settings = environment.preferences().model ?? assumedModel;
    const { toolbox, window } = await this.room([this.generation], () => roomOf(environment, settings));
    return fittedToWindow(found, {
      choices: [...transcriptWith(found).choices.values()],
      promptWith: (each) => promptOf(transcriptWith(each), toolbox, settings),
      measure: (prompt) => this.gauge.measureIfNear(prompt, settings, window),
    });
  }
}

/** What decides how much room a question has, besides the chat itself. */
async function roomOf(environment: Environment, settings: ModelSettings) {
  const [toolbox, server, reserve] = await Promise.all([
    toolboxOf(environment),
    environment.localServer(settings),
    // A broken configuration is reported with the request.
    configuredReserve(environment.sources()).catch(() => undefined),
  ]);
  return { toolbox, window: windowOf({ ...settings, window: settings.window ?? server?.window }, reserve) };
}

const shapingNames = new Set(
  [...instructionPaths, ...mcpPaths, systemPath, configPath, '.gitignore'].flatMap((each) =>
    each.toLowerCase().split('/'),
  ),
);

/** Whether changes to these files, or whole directories, could change the next request or make it stale. */
export function bearsOn(files: readonly string[], unsent: Draft, prompt: Prompt): boolean {
  if (unsent.attachments.some(({ kind }) => kind === 'diff')) return true;
  const attached = unsent.attachments.flatMap((each) => ('file' in each ? [each.file] : []));
  const frozen = prompt.flatMap(({ source }) => source?.file ?? []);
  const inUse = [...attached, ...frozen];
  const isOrHolds = (outer: string, inner: string) => inner === outer || inner.startsWith(outer + path.sep);
  return files.some(
    (file) =>
      shapingNames.has(path.basename(file).toLowerCase()) ||
      /\.(context-inspector|github|cursor|claude|cline|clinerules|agents)\b|(skill|memory)\.md$|[\\/]\.env\b/i.test(
        file,
      ) ||
      inUse.some((each) => isOrHolds(file, each)) ||
      attached.some((each) => isOrHolds(each, file)),
  );
}

function lastValue<T>(): (key: readonly unknown[], compute: () => Promise<T>) => Promise<T> {
  let last: { key: readonly unknown[]; value: Promise<T> } | undefined;
  return (key, compute) => {
    if (!last || !hasSameItems(last.key, key)) last = { key, value: compute() };
    return last.value;
  };
}
