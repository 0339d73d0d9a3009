import { figure } from '../../shared/numbers';
import type { Fix, InspectedPart } from '../inspection';

export const compact: Fix = { kind: 'compact', label: 'Compact' };

export const leaveOut = ({ key }: InspectedPart): Fix => ({
  kind: 'choice',
  label: 'Leave out',
  choice: { kind: 'switch', target: key, on: false },
});

/** It names no part: the switch lists its own. */
const severalTools = 'several-tools';

export const switchOff = (tools: readonly InspectedPart[]): Fix => ({
  kind: 'choice',
  label: 'Switch off',
  choice: { kind: 'switch', target: severalTools, parts: tools.map(({ key }) => key), on: false },
});

export const rewrite = ({ key }: InspectedPart, label: string, text: string): Fix => ({
  kind: 'choice',
  label,
  choice: { kind: 'edit', target: key, text },
});

const keptLines = 80;
const keptCharacters = 6000;

/** A command's verdict is at its end, and a document's subject at its start. */
export function trim(part: InspectedPart): Fix {
  const { text, layer, label } = part;
  const atEnd = layer === 'toolResults' && !/^(read|view|cat|fetch|search)/i.test(label);
  const lines = (atEnd ? text.slice(-keptCharacters) : text.slice(0, keptCharacters)).split('\n');
  const staying = atEnd ? lines.slice(1).slice(-keptLines) : lines.slice(0, -1).slice(0, keptLines);
  const left = (staying.length ? staying : lines).join('\n');
  const mark = `[${figure(text.length - left.length)} characters are cut here.]`;
  // The code fence or the tag that closes the text stays, so that what follows is not taken to be inside it.
  const [closing = ''] = /\n(`{3,}|<\/[\w-]+>)$/.exec(text.slice(-100)) ?? [];
  const amount = staying.length > 1 ? `${staying.length} lines` : `${figure(left.length)} characters`;
  return atEnd
    ? rewrite(part, `Keep the last ${amount}`, `${mark}\n${left}`)
    : rewrite(part, `Keep the first ${amount}`, `${left}\n${mark}${closing}`);
}
