import path from 'node:path';
import type { Entry } from '../history/entries';
import type { Transcript } from '../history/transcript';
import { gatherContext } from '../prompt/context';
import type { Sources } from '../prompt/documents';
import { instructionPaths } from '../prompt/instructions';
import { findStaleness, type Staleness } from '../prompt/staleness';
import { systemPath, today } from '../prompt/system';
import { configPath } from '../workspace/config';
import { isWithin } from '../workspace/workspace';
import { isEmpty, messageOf, type Draft } from './draft';

/** What was last read from the workspace for the live view, so that a keystroke in the chat reads no file. */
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

  staleness({ context, turns }: Transcript): Promise<Staleness> {
    const documents = turns.flatMap((turn) => (turn.kind === 'user' ? turn.documents : []));
    return this.stale([this.generation, context, ...documents], () => findStaleness(this.sources(), context, turns));
  }
}

const shapingNames = new Set(
  [...instructionPaths, systemPath, configPath, '.gitignore'].flatMap((each) => each.toLowerCase().split('/')),
);

/** Whether a change to a file, or to a whole directory, could change the next request or make it stale. */
export function bearsOn(file: string, draft: Draft, { turns }: Transcript): boolean {
  if (shapingNames.has(path.basename(file).toLowerCase())) return true;
  const touches = (other: string) => isWithin(other, file) || isWithin(file, other);
  return (
    draft.attachments.some((attachment) =>
      'file' in attachment ? touches(attachment.file) : attachment.kind === 'diff',
    ) ||
    turns.some((turn) => turn.kind === 'user' && turn.documents.some(({ source }) => source && touches(source.file)))
  );
}

function lastValue<T>(): (key: readonly unknown[], compute: () => Promise<T>) => Promise<T> {
  let last: { key: readonly unknown[]; value: Promise<T> } | undefined;
  return (key, compute) => {
    const same = last?.key.length === key.length && last.key.every((each, index) => each === key[index]);
    if (!last || !same) last = { key, value: compute() };
    return last.value;
  };
}
