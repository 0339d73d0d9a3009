import path from 'node:path';
import { expect, test } from 'vitest';
import { rowsOf } from '../../src/sources/logs/rows';
import { jsonLines } from '../support/claude-log';
import { folderWith } from '../support/files';

/** Rows from a few bytes to over two chunks, so that they end at many places within a chunk. */
const rowsWith = (word) =>
  [1, 3000, 7, 40_000, 150_000, 2, 90_000, 11].map((repeats, index) => ({
    index,
    text: `${word} é😀`.repeat(repeats),
  }));

/** One frame of zstd, in blocks that are stored as they are. */
function packed(bytes) {
  const blockBytes = 100_000;
  const blocks = Array.from({ length: Math.ceil(bytes.length / blockBytes) }, (_, index) => {
    const block = bytes.subarray(index * blockBytes, (index + 1) * blockBytes);
    const isLast = (index + 1) * blockBytes >= bytes.length;
    const header = Buffer.alloc(3);
    header.writeUIntLE((block.length << 3) | Number(isLast), 0, 3);
    return [header, block];
  });
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58]), ...blocks.flat()]);
}

test.each([
  ['UTF-8', 'jsonl', (text) => text],
  ['UTF-16', 'jsonl', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['zstd', 'jsonl.zst', (text) => packed(Buffer.from(text))],
])('two long logs in %s that are read in turn each give their own rows', (_, ending, encode) => {
  const words = ['one', 'other'];
  const folder = folderWith(
    Object.fromEntries(words.map((word) => [`${word}.${ending}`, encode(jsonLines(rowsWith(word)))])),
  );
  const files = words.map((word) => path.join(folder, `${word}.${ending}`));
  // A file that has been read leaves its buffer for the next.
  expect([...rowsOf(files[0])]).toEqual(rowsWith('one'));

  const second = rowsOf(files[1]);
  const pairs = Array.from(rowsOf(files[0]), (row) => [row, second.next().value]);
  expect(second.next().done).toBe(true);
  expect(words.map((_, index) => pairs.map((pair) => pair[index]))).toEqual(words.map(rowsWith));
});
