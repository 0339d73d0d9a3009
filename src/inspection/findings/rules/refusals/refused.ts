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
  find({ parts, format, candidate, isOurs }) {
    const all = [...(formatOf(format)?.refusals?.(candidate) ?? [])];
    const refusals = all.filter(({ lacksQuestion }) => !(isOurs && lacksQuestion));
    const partAt = partsByPath(refusals.length ? parts : []);
    return refusals.map(({ path, rule, fix, isRemovable }): Found => {
      const part = partAt.get(path);
      // An image can be left out only where the user attached it.
      const canLeaveOut = part?.item.path === path && (isRemovable ?? isAttachedImage(part));
      return {
        message: `This request will be refused, at ${path}. ${rule} ${fix}`,
        part,
        about: `${part?.key ?? path}/${markOf(rule)}`,
        bodyPath: path,
        fixes: canLeaveOut ? [leaveOut(part)] : [],
      };
    });
  },
};

const isAttachedImage = ({ item, author }: ExaminedPart) =>
  item.kind === 'image' && (author === 'you' || author === 'workspace');
