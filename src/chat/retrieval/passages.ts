/** Cuts a file into passages where its author would: at headings, and between the outermost blocks of code. */

/** The first and last line, counted from 1. */
export type Range = readonly [first: number, last: number];

/** In characters. The longest is about 400 tokens. */
const shortest = 500;
const longest = 1600;

export const isProse = (file: string): boolean => /\.(md|mdx|markdown|rst|adoc|txt)$/i.test(file);

export function passagesOf(file: string, lines: readonly string[]): Range[] {
  const costs = isProse(file) ? proseCosts(lines) : codeCosts(lines);
  const passages: Range[] = [];
  for (let start = 0; start < lines.length;) {
    if (!lines[start]?.trim()) {
      start++;
      continue;
    }
    const next = nextStart(lines, costs, start);
    let last = next;
    while (!lines[last - 1]?.trim()) last--;
    passages.push([start + 1, last]);
    start = next;
  }
  return passages;
}

/** The cheapest cut that leaves a passage of a fair size, and of those the latest. */
function nextStart(lines: readonly string[], costs: readonly number[], start: number): number {
  let best = 0;
  let bestCost = Infinity;
  let size = lines[start]?.length ?? 0;
  for (let line = start + 1; line < lines.length; line++) {
    const cost = costs[line] ?? 0;
    // The tail of a long block does not run on into the next one.
    if (cost === always || (cost < 100 && cost + 1 < (costs[start] ?? 0))) return line;
    if (size >= shortest && cost <= bestCost) {
      best = line;
      bestCost = cost;
    }
    size += (lines[line]?.length ?? 0) + 1;
    if (size > longest) return best || line;
  }
  return lines.length;
}

const always = -1;

/** What it costs to start a passage at each line. A comment stays with the code below it, and a bracket with its block. */
function codeCosts(lines: readonly string[]): number[] {
  return lines.map((line, index) => {
    const indent = line.search(/\S/);
    if (indent < 0 || /^\s*([)\]}*]|end\b|else\b)/.test(line)) return 1000;
    const before = lines[index - 1]?.trim() ?? '';
    const depth = line.slice(0, indent).replaceAll('\t', '  ').length;
    return depth + (before === '' ? 0 : /^[)\]}]+[;,]?$/.test(before) ? 1 : 100);
  });
}

function proseCosts(lines: readonly string[]): number[] {
  let fenced = false;
  let hasBody = false;
  return lines.map((line, index) => {
    const wasFenced = fenced;
    if (/^\s*(```|~~~)/.test(line)) fenced = !fenced;
    if (wasFenced || !line.trim()) return 1000;
    const isHeading = /^#{1,6}\s/.test(line) || /^(={3,}|-{3,})\s*$/.test(lines[index + 1] ?? '');
    const followsBody = hasBody;
    if (!/^[=-]+\s*$/.test(line)) hasBody = !isHeading;
    if (isHeading) return followsBody ? always : 1000;
    if (!followsBody) return 1000;
    return lines[index - 1]?.trim() ? (/^([-*+]|\d+\.)\s/.test(line) ? 1 : 100) : 0;
  });
}

export const textOfRange = (lines: readonly string[], [first, last]: Range): string =>
  lines.slice(first - 1, last).join('\n');
