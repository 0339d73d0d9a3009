/** A second copy costs as much as the first, and an outdated one misleads. */
import { argumentsOf } from '../../../formats/content';
import { textOf } from '../../../formats/json';
import { digestOf } from '../../../request/request';
import { figure } from '../../../shared/numbers';
import { remembered } from '../../../tokens/remembered';
import type { Fix } from '../../inspection';
import type { Body, ExaminedPart, Found, Rule } from '../rule';
import { nameOf, opening } from '../words';

const leastTokens = 100;

/** Without the frame that names a file, and the line numbers that a tool adds. */
const essenceOf = remembered((text) =>
  digestOf(
    text
      .replace(/^[^\n]{0,300}:\n(`{3,}\n|\n)|\n`{3,}$/g, '')
      .replace(/^ *\d+[\t→]/gm, '')
      .trim(),
  ),
);

/** What a call reads, if it reads a file: the path, and its other arguments. */
function fileReadBy({ name, text }: { name: string; text: string }): string | undefined {
  if (!/^(read|view|open|cat)(_?(text_?)?file)?$/i.test(name.split('__').at(-1) ?? '')) return undefined;
  const { path, file_path: snake, filePath: camel, ...others } = argumentsOf({ arguments: text }) ?? {};
  const file = textOf(path ?? snake ?? camel);
  if (!file) return undefined;
  // With no other argument it reads the whole file, as an attachment does.
  return Object.keys(others).length ? file + JSON.stringify(others) : file;
}

function withdraw({ key, layer }: ExaminedPart, note: string): Fix {
  const copy = { target: key, thisCopyOnly: true };
  return layer === 'toolResults'
    ? { kind: 'choice', label: 'Replace with a note', choice: { kind: 'edit', ...copy, text: note } }
    : { kind: 'choice', label: 'Leave out', choice: { kind: 'switch', ...copy, on: false } };
}

export const duplicate: Rule<Body> = {
  id: 'duplicate',
  severity: 'warning',
  find({ parts }) {
    const reads = new Map<string, string | undefined>();
    const byText = new Map<string, ExaminedPart>();
    const byFile = new Map<string | undefined, ExaminedPart>();
    const found: Found[] = [];
    for (const part of parts) {
      const { item, layer, source, tokens } = part;
      if (item.kind === 'call') reads.set(item.callId, fileReadBy(item));
      if (tokens < leastTokens || (item.kind !== 'text' && item.kind !== 'result')) continue;
      const attached = layer === 'documents' && source && !source.lines ? source.path : undefined;
      const file = item.kind === 'result' && layer === 'toolResults' ? reads.get(item.callId) : attached;
      const essence = essenceOf(part.text);
      const twin = byText.get(essence);
      const older = file && byFile.get(file);
      if (twin) {
        const message = `${opening(part)} repeats ${twin.label === part.label ? 'an earlier copy' : nameOf(twin)}, for ${figure(tokens)} tokens a round.`;
        found.push({ message, part, tokens, fixes: [withdraw(part, '[This is the same text as above.]')] });
        continue;
      }
      if (older) {
        const message = `${opening(older)} was read again, and the older copy still costs ${figure(older.tokens)} tokens a round.`;
        found.push({
          message,
          part: older,
          tokens: older.tokens,
          fixes: [withdraw(older, '[This file is read again below.]')],
        });
      }
      byText.set(essence, part);
      byFile.set(file, part);
    }
    return found;
  },
};
