import { asInJson } from '../../formats/json';
import { redactedRequest, stringsIn } from '../../request/redact';
import type { Entry } from '../../rounds/log/entries';
import { RequestStore } from '../../rounds/log/request-store';
import { withoutSecretsIn } from '../../rounds/withhold';

/** A log only grows, so it still has a value that was sent before the user redacted it. This gives a copy without. */
export function withoutRedacted(entries: Entry[], redacted: Iterable<string>): Entry[] {
  const texts = stringsIn(entries);
  // A stored body is JSON, where a value has its escapes.
  const values = [...redacted].filter((value) =>
    [value, asInJson(value)].some((form) => texts.some((text) => text.includes(form))),
  );
  if (!values.length) return entries;
  const originals = new RequestStore();
  const copies = new RequestStore();
  return entries.map((entry) => {
    if (!('digest' in entry)) return withoutSecretsIn(entry, values);
    originals.add(entry);
    try {
      const request = redactedRequest(originals.rebuild(entry), values, 'log');
      return copies.repacked({ ...entry, ...(request.digest !== entry.digest && { masked: true }) }, request);
    } catch {
      // A damaged round keeps its place and its reply, and is reported where it is shown.
      return { ...entry, body: [], labels: [] };
    }
  });
}
