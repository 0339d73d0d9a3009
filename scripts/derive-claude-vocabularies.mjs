/**
 * Writes src/tokens/claude/data/ from the lists of pieces in Sander Land's ctok, without the evidence for each.
 *
 *     pip download --no-deps --only-binary :all: --python-version 3.13 ctok==1.3.0
 *     node scripts/derive-claude-vocabularies.mjs ctok-1.3.0-py3-none-any.whl
 */
import { createHash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { strFromU8, unzipSync } from 'fflate';

const pinnedDigest = '84442682eeb2013ecb86861f9477b4ad3e19cc174099df98e9b5016450013217';
const folder = 'src/tokens/claude/data';
/** As in src/tokens/claude/markers.ts. */
const markers = new Map([
  ['⟨bow⟩', '\x01'],
  ['⟨eow⟩', '\x02'],
  ['⟨shift⟩', '\x03'],
  ['⟨caps⟩', '\x04'],
]);

const [wheelFile] = process.argv.slice(2);
if (!wheelFile) throw new Error('Name the wheel of ctok 1.3.0. The top of this script says how to get it.');
const wheel = await readFile(wheelFile);
if (createHash('sha256').update(wheel).digest('hex') !== pinnedDigest)
  throw new Error(`${wheelFile} is not the wheel of ctok 1.3.0.`);
const files = unzipSync(wheel);
const read = (/** @type {string} */ name) => strFromU8(files[name] ?? new Uint8Array());

for (const [theirs, ours] of Object.entries({ pieces_v3: 'claude-3', pieces_v4_7: 'claude-4-7' })) {
  const { meta, tokens } = /** @type {{ meta: { fold_quotes: boolean }, tokens: Record<string, object> }} */ (
    JSON.parse(read(`ctok/data/${theirs}.json`))
  );
  const { bytes_fallback: bytePrefixes = {}, ...groups } = tokens;
  const pieces = [
    ...Object.values(groups).flatMap((group) => Object.keys(group)),
    ...Object.keys(groups.contractions ?? {}).map((contraction) => `${contraction}⟨eow⟩`),
  ].map((piece) => piece.replace(/⟨\w+⟩/g, (name) => markers.get(name) ?? name));
  const vocabulary = {
    straightensQuotes: meta.fold_quotes,
    bytePrefixes: Object.keys(bytePrefixes).sort(),
    pieces: [...new Set(pieces)].sort().join('\r'),
  };
  await writeFile(`${folder}/${ours}.json`, `${JSON.stringify(vocabulary)}\n`);
}
await writeFile(`${folder}/LICENSE`, read('ctok-1.3.0.dist-info/licenses/LICENSE'));
