/** Providers refuse a call that has no result, and a result that has no call. */
import { isMadeUpCallId } from '../../../../formats/call-ids';
import { formatOf } from '../../../../formats/formats';
import type { Body, ExaminedPart, Found, Rule } from '../../rule';

export const unpairedCall: Rule<Body> = {
  id: 'unpaired-call',
  severity: 'error',
  find({ parts, reading, format }) {
    const onServer =
      reading.storedTurns !== undefined ||
      parts.some(({ item }) => item.kind === 'opaque' && item.type === 'item_reference');
    if (onServer || formatOf(format)?.takesUnpairedCalls) return [];
    const calls = new Set<string>();
    const open = new Map<string, ExaminedPart>();
    const found: Found[] = [];
    for (const part of parts) {
      const { item } = part;
      if (item.kind === 'call') {
        calls.add(item.callId);
        open.set(item.callId, part);
      } else if (item.kind === 'opaque' && item.callId) calls.add(item.callId);
      else if (item.kind === 'result' && !open.delete(item.callId) && !calls.has(item.callId))
        found.push({
          message: `A result for the call “${item.callId}” follows no such call. Remove it, or add the call.`,
          part,
        });
    }
    for (const [id, part] of open) {
      const name = isMadeUpCallId(id) ? part.label : `${part.label} (${id})`;
      found.push({ message: `The call ${name} has no result. Add one, or remove the call.`, part });
    }
    return found;
  },
};
