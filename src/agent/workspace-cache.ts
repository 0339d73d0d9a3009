import path from 'node:path';
import type { Chat } from '../history/chat';
import type { Entry } from '../history/entries';
import type { Transcript } from '../history/transcript';
import { gatherContext } from '../prompt/context';
import type { Sources } from '../prompt/documents';
import { instructionPaths } from '../prompt/instructions';
import { findStaleness, type Staleness } from '../prompt/staleness';
import { systemPath, today } from '../prompt/system';
import { mcpPaths } from '../tools/mcp/config';
import { configPath } from '../workspace/config';
import { isEmpty, messageOf, type Draft } from './draft';

/** What was last read from the workspace for the live view, so that a keystroke in the chat reads no document again. */
export class WorkspaceCache {
  private readonly context = lastValue<Awaited<ReturnType<typeof gatherContext>>>();
  private readonly message = lastValue<Awaited<ReturnType<typeof messageOf>>>();
  private readonly stale = lastValue<Staleness>();
  private generation = 0;

  constructor(private readonly sources: () => Sources) {}

  forget(): void {
    this.generation++;
  }

  /** The entries that sending the draft would add to the chat. */
  async entriesFor(draft: Draft, transcript: Transcript): Promise<Entry[]> {
    const entries: Entry[] = [];
    if (!transcript.context) {
      const context = await this.context([this.generation, today()], () => gatherContext(this.sources()));
      entries.push({ type: 'context', id: `${draft.id}-context`, context });
    }
    if (!isEmpty(draft)) {
      const message = await this.message([this.generation, draft.id, draft.attachments], () =>
        messageOf(draft, this.sources()),
      );
      entries.push({ ...message, text: draft.text });
    }
    return entries;
  }

  staleness(chat: Chat): Promise<Staleness> {
    const { context, turns } = chat.transcript;
    const messages = turns.flatMap((turn) =>
      turn.kind === 'user' ? [{ ...turn, heldAttachments: chat.isHeld(turn.id) ? turn.attachments : undefined }] : [],
    );
    const key = [
      this.generation,
      context,
      ...messages.flatMap(({ documents, heldAttachments }) => [heldAttachments, ...documents]),
    ];
    return this.stale(key, () => findStaleness(this.sources(), context, messages));
  }
}

const shapingNames = new Set(
  [...instructionPaths, ...mcpPaths, systemPath, configPath, '.gitignore'].flatMap((each) =>
    each.toLowerCase().split('/'),
  ),
);

/** Whether changes to these files, or whole directories, could change the next request or make it stale. */
export function bearsOn(files: readonly string[], unsent: Draft, { turns }: Transcript): boolean {
  if (unsent.attachments.some(({ kind }) => kind === 'diff')) return true;
  const attached = new Set(unsent.attachments.flatMap((each) => ('file' in each ? [each.file] : [])));
  const frozen = turns.flatMap((turn) =>
    turn.kind === 'user' ? turn.documents.flatMap(({ source }) => source?.file ?? []) : [],
  );
  const holding = new Set([...attached, ...frozen].flatMap(withAncestors));
  return files.some(
    (file) =>
      shapingNames.has(path.basename(file).toLowerCase()) ||
      /\.context-inspector/i.test(file) ||
      holding.has(file) ||
      withAncestors(file).some((each) => attached.has(each)),
  );
}

const withAncestors = (file: string): string[] =>
  path.dirname(file) === file ? [file] : [file, ...withAncestors(path.dirname(file))];

function lastValue<T>(): (key: readonly unknown[], compute: () => Promise<T>) => Promise<T> {
  let last: { key: readonly unknown[]; value: Promise<T> } | undefined;
  return (key, compute) => {
    const same = last?.key.length === key.length && last.key.every((each, index) => each === key[index]);
    if (!last || !same) last = { key, value: compute() };
    return last.value;
  };
}
