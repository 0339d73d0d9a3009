/** What a provider is known to refuse. The rules are its format's. */
import { formatOf } from '../../../../formats/formats';
import { markOf } from '../../../../request/request';
import { leaveOut } from '../../fixes';
import type { Body, ExaminedPart, Found, Rule } from '../../rule';

/** The paths of all that holds a place, from the place itself outwards. */
const holdersOf = (path: string) => [path, ...Array.from(path.matchAll(/[.[]/g), ({ index }) => path.slice(0, index))];

/** The first part within each message and block. */
function partsByPath(parts: readonly ExaminedPart[]): Map<string, ExaminedPart> {
  const entries = parts.flatMap((part) => holdersOf(part.item.path).map((path) => [path, part] as const));
  return new Map(entries.filter(([path, { item }]) => path.includes('[') || path === item.path).reverse());
}

export const refused: Rule<Body> = {
  id: 'refused',
  severity: 'error',
  find({ parts, format, candidate }) {
    const refusals = [...(formatOf(format)?.refusals?.(candidate) ?? [])];
    const partAt = partsByPath(refusals.length ? parts : []);
    return refusals.map(({ path, rule, fix }): Found => {
      const part = partAt.get(path);
      // An image can be left out only where the user attached it.
      const isRemovable = part?.item.path === path && (part.item.kind === 'text' || isAttachedImage(part));
      return {
        message: `This request will be refused, at ${path}. ${rule} ${fix}`,
        part,
        about: `${part?.key ?? path}/${markOf(rule)}`,
        fixes: isRemovable ? [leaveOut(part)] : [],
      };
    });
  },
};

const isAttachedImage = ({ item, author }: ExaminedPart) =>
  item.kind === 'image' && (author === 'you' || author === 'workspace');
