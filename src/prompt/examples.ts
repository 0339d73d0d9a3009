import { readConfig } from '../workspace/config';
import { filesIn } from '../workspace/files-in';
import type { Folder, Workspace } from '../workspace/workspace';
import { examplesIn } from './example-file';
import { snapshotFile } from './file-snapshot';
import { excerpt, placeLabel, spared, type Snapshot } from './part';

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
      const id = `examples/${folder.name}/${file.slice(folder.path.length + 1)}`;
      const set = await snapshotFile(workspace, { ...identity, id, file, confined: true });
      const made = set.leftOut ? [{ ...set, broken: true }] : partsOfSet(set, file, name);
      parts.push(
        ...made.map((part) => (on || part.leftOut ? part : spared(part, 'the configuration does not name its set'))),
      );
    }
    for (const name of new Set(missing))
      parts.push({
        ...identity,
        id: `examples/${folder.name}?${name}`,
        label: name,
        text: '',
        leftOut: `${examplesPath} has no set of that name`,
        broken: true,
      });
  }
  return parts;
}

function partsOfSet(set: Snapshot, file: string, name: string): Snapshot[] {
  const examples = examplesIn(file, set.text);
  const parts = examples.slice(0, mostExamples).flatMap((example, index): Snapshot[] => {
    const lines: [number, number] = [example.line, example.line];
    const source = set.source && { ...set.source, lines };
    const id = `${set.id}/${index}`;
    if ('problem' in example)
      return [
        {
          ...identity,
          id,
          source,
          label: placeLabel(set.label, lines),
          text: '',
          leftOut: example.problem,
          broken: true,
        },
      ];
    return example.pairs.flatMap((pair, at) =>
      pair.map((text, side) => ({
        ...identity,
        id: `${id}/${at}/${side}`,
        source,
        label: excerpt(text),
        group: { id: set.id, label: name },
        example: { answer: side === 1, other: `${id}/${at}/${1 - side}` },
        text: text.replace(/\n$/, ''),
      })),
    );
  });
  const leftOut =
    examples.length > mostExamples
      ? `only the first ${mostExamples} of its ${examples.length} examples are used`
      : 'it is empty';
  return parts.length && examples.length <= mostExamples
    ? parts
    : [...parts, { ...set, id: `${set.id}/rest`, text: '', leftOut }];
}
