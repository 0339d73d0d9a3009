import { asBroken, asSpare, because, excerpt, placeLabel, type Snapshot } from '../../../request/part';
import { readConfig } from '../../../workspace/config';
import { filesIn } from '../../../workspace/files-in';
import { replacementMark } from '../../../workspace/text-file';
import type { Folder, Workspace } from '../../../workspace/workspace';
import { snapshotFile } from '../file-snapshot';
import { examplesIn } from './example-file';

export const examplesPath = '.context-inspector/examples';
const extension = /\.(ya?ml|jsonl)$/i;
const mostExamples = 200;
const identity = { layer: 'examples', author: 'your team' } as const;

/** A set is named after its file. The configuration may name it with or without the extension. */
export async function exampleSets(workspace: Workspace, folder: Folder) {
  const { examples: named = [] } = await readConfig(workspace, folder).catch(() => ({ examples: [] }));
  const plain = (name: string) => name.replace(extension, '').normalize().toLowerCase();
  const sets = (await filesIn(folder, examplesPath, extension)).map(({ file, name }) => ({
    file,
    name: name.replace(extension, ''),
    on: named.some((each) => plain(each) === plain(name)),
  }));
  return { sets, missing: named.filter((each) => !sets.some(({ name }) => plain(name) === plain(each))) };
}

export async function gatherExamples(workspace: Workspace): Promise<Snapshot[]> {
  const parts: Snapshot[] = [];
  for (const folder of workspace.folders) {
    const { sets, missing } = await exampleSets(workspace, folder);
    for (const { file, name, on } of sets) {
      const key = `examples/${folder.name}/${file.slice(folder.path.length + 1)}`;
      const set = await snapshotFile(workspace, { ...identity, key, file, confined: true });
      const made = set.leftOut ? [asBroken(set)] : partsOfSet(set, file, name);
      parts.push(
        ...made.map((part) => (on || part.leftOut ? part : asSpare(part, 'the configuration does not name its set'))),
      );
    }
    for (const name of new Set(missing))
      parts.push({
        ...identity,
        key: `examples/${folder.name}?${name}`,
        label: name,
        text: '',
        leftOut: because(`${examplesPath} has no set of that name`, 'broken'),
      });
  }
  return parts;
}

function partsOfSet(set: Snapshot, file: string, name: string): Snapshot[] {
  const examples = examplesIn(file, set.text);
  const parts = examples.slice(0, mostExamples).flatMap((example, index): Snapshot[] => {
    const lines: [number, number] = [example.line, example.line];
    const source = set.source && { ...set.source, lines };
    const key = `${set.key}/${index}`;
    if ('problem' in example)
      return [
        {
          ...identity,
          key,
          source,
          label: placeLabel(set.label, lines),
          text: '',
          leftOut: because(example.problem, 'broken'),
        },
      ];
    return example.pairs.flatMap((pair, at) =>
      pair.map((text, side) => ({
        ...identity,
        key: `${key}/${at}/${side}`,
        source,
        label: excerpt(text),
        ...(text.includes(replacementMark) && { notes: set.notes }),
        group: { id: set.key, label: name },
        example: { answer: side === 1, other: `${key}/${at}/${1 - side}` },
        text: text.replace(/\n$/, ''),
      })),
    );
  });
  const reason =
    examples.length > mostExamples
      ? `only the first ${mostExamples} of its ${examples.length} examples are used`
      : 'it is empty';
  return parts.length && examples.length <= mostExamples
    ? parts
    : [...parts, { ...set, key: `${set.key}/rest`, text: '', leftOut: because(reason) }];
}
