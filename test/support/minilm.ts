import path from 'node:path';
import { cacheDirectory } from '../../scripts/programs.mjs';
import { downloadMiniLm, isDownloaded } from '../../src/chat/retrieval/minilm-files';

/** The real model, downloaded once by the product's own code. */
export async function miniLm() {
  const folder = path.join(cacheDirectory, 'all-MiniLM-L6-v2');
  if (!isDownloaded(folder)) await downloadMiniLm(folder, new AbortController().signal, () => undefined);
  return { kind: 'local', folder };
}

/** Fifty notes, none of them on an animal. */
export const otherNotes = ['Anna', 'Ben', 'Chloe', 'Dev', 'Elif'].flatMap((name, index) =>
  [
    `commutes by ${['tram', 'bicycle', 'ferry', 'bus', 'train'][index]} on weekdays`,
    `drinks ${['espresso', 'green tea', 'cocoa', 'lemonade', 'mate'][index]} after lunch`,
    `plays the ${['cello', 'drums', 'flute', 'banjo', 'organ'][index]} in a band`,
    `grew up in ${['Porto', 'Leeds', 'Lyon', 'Pune', 'Izmir'][index]}`,
    `maintains the ${['billing', 'login', 'export', 'search', 'mail'][index]} service`,
    `is allergic to ${['peanuts', 'pollen', 'latex', 'gluten', 'penicillin'][index]}`,
    `has a ${['brother', 'daughter', 'twin', 'nephew', 'stepson'][index]} who studies law`,
    `owns a ${['kayak', 'telescope', 'camper van', 'loom', 'kiln'][index]}`,
    `takes holidays in ${['March', 'June', 'August', 'October', 'December'][index]}`,
    `prefers ${['tabs', 'short functions', 'dark themes', 'rebasing', 'pair programming'][index]} at work`,
  ].map((fact) => `${name} ${fact}.`),
);
