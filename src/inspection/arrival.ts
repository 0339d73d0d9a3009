/** Did the workspace's instruction files reach a request that someone else assembled? White space is ignored. */
import type { Lines } from '../request/part';
import { firstIndexWhere } from '../shared/lists';
import { remembered } from '../tokens/remembered';
import type { Arrival } from './inspection';
import { gapsBetween, spansIn, type Span } from './overlap';

export interface InstructionFile {
  readonly file: string;
  readonly path: string;
  readonly text: string;
  /** The line of the file at which the text starts. */
  readonly firstLine: number;
  /** Set for a file that is read only with certain files, or by other clients, so that its absence says nothing. */
  readonly optional: boolean;
}

/** Claude Code takes comments out, so they count for nothing on either side. */
function withoutComments(text: string): string {
  const end = text.lastIndexOf('-->') + 3;
  return (
    text.slice(0, end).replace(/<!--[^]*?(?:-->|$)/g, (comment) => comment.replace(/[^\n]/g, '')) + text.slice(end)
  );
}

const squeeze = (text: string) => withoutComments(text).replace(/\s+/g, '');
const squeezed = remembered(squeeze);

/** The strings of any JSON in a text, each on a line of its own. The JSON may be cut short, or stand among other words. */
const withoutJson = (text: string) =>
  text.replace(/\\(?:u[\da-fA-F]{4}|["\\/bfnrt])|",?/g, (found) =>
    found.startsWith('"') ? '\n' : String(JSON.parse(`"${found}"`)),
  );

const withoutLineNumbers = (text: string) => text.replace(/^[ \t]*L?\d+(?:[:.]| *[|│→])?/gm, '');

/** A tool may number a file's lines, and wrap them in JSON, which an agent may wrap again. */
function readingsOf(text: string): string[] {
  const unwrapped = withoutJson(text);
  const forms = new Set([text, unwrapped, text.includes('\\\\') ? withoutJson(unwrapped) : text]);
  return Array.from(new Set([...forms].flatMap((form) => [form, withoutLineNumbers(form)])), squeeze);
}

/** Each round repeats the texts of the one before, so what a text holds of each file is kept. */
const spansByFile = remembered(() => new Map<string, Span[]>());

function spansAmong(sent: readonly string[], wanted: string): Span[] {
  if (sent.some((text) => squeezed(text).includes(wanted))) return [[0, wanted.length]];
  return sent.flatMap((text) => {
    const known = spansByFile(text);
    const spans = known.get(wanted) ?? readingsOf(text).flatMap((reading) => spansIn(reading, wanted));
    known.set(wanted, spans);
    return spans;
  });
}

interface Search {
  readonly file: InstructionFile;
  readonly wanted: string;
  readonly spans: readonly Span[];
  readonly gaps: readonly Span[];
  /** How many of its characters were found. */
  readonly found: number;
}

function search(sent: readonly string[], file: InstructionFile): Search {
  const wanted = squeezed(file.text);
  const spans = spansAmong(sent, wanted);
  const gaps = gapsBetween(spans, wanted.length);
  return { file, wanted, spans, gaps, found: gaps.reduce((rest, [from, to]) => rest - (to - from), wanted.length) };
}

/** A paragraph from the middle may be there for another reason: a README has it too, or the user quoted it. */
const leastShareOfMiddle = 0.25;

function isCut({ file, wanted, spans, found }: Search, all: readonly Search[]): boolean {
  // Two files may share a passage, and only the other one be meant.
  const likelier = all.filter(
    (other) =>
      !other.gaps.length || other.found > found || (other.found === found && file.optional && !other.file.optional),
  );
  const own = spans.filter((span) => !likelier.some((other) => other.wanted.includes(wanted.slice(...span))));
  const reachesAnEnd = own.some(([from, to]) => from === 0 || to === wanted.length);
  return reachesAnEnd || (own.length > 0 && found >= wanted.length * leastShareOfMiddle);
}

function missingLines({ file: { text, firstLine }, gaps }: Search): Lines[] {
  let length = 0;
  const ends = withoutComments(text)
    .split('\n')
    .map((line) => (length += line.replace(/\s+/g, '').length));
  const lineOf = (index: number) => firstLine + firstIndexWhere(ends, (end) => end > index);
  return gaps.map(([from, to]) => [lineOf(from), lineOf(to - 1)]);
}

export function arrivalsIn(sent: readonly string[], files: readonly InstructionFile[]): Arrival[] {
  const searches = files.map((file) => search(sent, file));
  return searches.flatMap((each): Arrival[] => {
    const { file, path, optional } = each.file;
    if (!each.gaps.length) return [{ file, path, state: 'whole' }];
    if (!isCut(each, searches)) return optional ? [] : [{ file, path, state: 'absent' }];
    const [missing, ...alsoMissing] = missingLines(each);
    return [{ file, path, state: 'cut', missing, alsoMissing }];
  });
}
