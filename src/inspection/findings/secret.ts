/** A provider may keep what it is sent, and a model may repeat it. */
import { fingerprint } from '../../prompt/redaction';
import { leaveOut } from './fixes';
import type { Body, Found, Rule } from './rule';
import { opening } from './words';

const masked = (value: string) => `${value.length >= 24 ? value.slice(0, 4) : ''}••••••`;

export const secret: Rule<Body> = {
  id: 'secret',
  severity: 'error',
  find({ pieces, straySecrets }) {
    const found = new Map<string, Found>();
    const all = [
      ...pieces.flatMap((part) => part.secrets.map((each) => ({ ...each, part }))),
      ...straySecrets.map((each) => ({ ...each, part: undefined })),
    ];
    for (const { value, kind, part } of all) {
      if (found.has(value)) continue;
      const about = fingerprint(value);
      found.set(value, {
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
    return [...found.values()];
  },
};
