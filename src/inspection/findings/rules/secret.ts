/** A provider may keep what it is sent, and a model may repeat it. */
import { fingerprint } from '../../../request/redact';
import { leaveOut } from '../fixes';
import type { Body, Found, Rule } from '../rule';
import { nameOf, opening } from '../words';

const mostListed = 100;

const masked = (value: string) => `${value.length >= 24 ? value.slice(0, 4) : ''}••••••`;

export const secret: Rule<Body> = {
  id: 'secret',
  severity: 'error',
  find({ parts, straySecrets }) {
    const found = new Map<string, Found>();
    const all = [
      ...parts
        .filter(({ secrets }) => secrets.length)
        .flatMap((part) => part.secrets.map((each) => ({ ...each, part }))),
      ...straySecrets.map((each) => ({ ...each, part: undefined })),
    ];
    const again = new Map<string, string[]>();
    for (const { value, kind, part } of all) {
      const about = fingerprint(value);
      const otherPlaces = again.get(about);
      if (otherPlaces) {
        otherPlaces.push(part ? nameOf(part) : 'another field');
        continue;
      }
      again.set(about, []);
      if (found.size >= mostListed) {
        const message = `${part ? opening(part) : 'A field beside the prompt'} holds more secrets than can be listed.`;
        found.set(`more/${part?.key}`, { message, part, about: `more/${part?.key}`, fixes: part && [leaveOut(part)] });
        continue;
      }
      found.set(about, {
        message: `${part ? opening(part) : 'A field beside the prompt'} holds ${kind}, ${masked(value)}.`,
        part,
        at: part?.text.indexOf(value),
        about,
        fixes: part && [
          { kind: 'choice', label: 'Redact', choice: { kind: 'redact', fingerprint: about } },
          ...(part.layer === 'message' ? [] : [leaveOut(part)]),
        ],
      });
    }
    return [...found].map(([about, each]) => {
      const others = again.get(about) ?? [];
      return others.length
        ? {
            ...each,
            message: `${each.message} It is also in ${others.slice(0, 3).join(', ')}${others.length > 3 ? ` and ${others.length - 3} more` : ''}.`,
          }
        : each;
    });
  },
};
