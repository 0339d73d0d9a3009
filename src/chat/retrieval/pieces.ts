/** The texts that stand for a passage in a search by meaning. The passage scores as its closest piece does. */
import { isProse } from './passages';
import { spokenForm } from './words';

const longestPiece = 1000;

/** Prose is embedded a paragraph or list item at a time, as one vector would blur unrelated statements together. */
export function piecesOf(path: string, passage: string): string[] {
  if (!isProse(path))
    return [`${spokenForm(path.replace(/\.\w+$/, ''))}: ${spokenForm(passage)}`.slice(0, longestPiece)];
  const blocks = passage.split(/\n\s*\n|\n(?=(?:[-*+]|\d+\.) )/);
  const pieces: string[] = [];
  let carried = '';
  for (const block of blocks) {
    carried += `${block}\n`;
    // A heading or a fragment says too little alone.
    if (/^#+ [^\n]*$/.test(block) || carried.length < 20) continue;
    pieces.push(carried.trim().slice(0, longestPiece));
    carried = '';
  }
  return pieces.length ? pieces : [passage.slice(0, longestPiece)];
}
