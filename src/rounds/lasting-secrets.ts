/** A redaction acts in every chat, and so does allowing a value for good. Choices name a value only by its fingerprint. */
import { redactedPrints, type Choice } from '../request/choices';
import { fingerprint } from '../request/redact';
import type { ChatEnvironment, KeptValues } from './environment';

/** The choices that hold in every chat, to go before a chat's own. */
export function lastingChoices({ redacted, allowed = new Set() }: ChatEnvironment): Choice[] {
  return [
    ...Array.from(redacted, (value): Choice => ({ kind: 'redact', fingerprint: fingerprint(value) })),
    ...Array.from(allowed, (value): Choice => ({ kind: 'dismiss', finding: secretFindingKey(value), on: true })),
  ];
}

export const secretFindingKey = (value: string): string => `secret/${fingerprint(value)}`;

/** Makes a chat's redactions last, given the values that they were found to stand for. */
export function keepRedactions(
  environment: ChatEnvironment,
  values: readonly string[],
  inForce: Iterable<Choice>,
): void {
  const prints = redactedPrints(inForce);
  for (const value of values) {
    if (!prints.has(fingerprint(value))) continue;
    environment.redacted.add(value);
    environment.allowed?.delete(value);
  }
}

/** Ends the redaction, or the allowance, that a finding's key or a fingerprint names. */
export function withdraw(values: KeptValues | undefined, name: string): void {
  for (const value of [...(values ?? [])])
    if (name === fingerprint(value) || name === secretFindingKey(value)) values?.delete(value);
}

export function withoutAllowed({ allowed = new Set() }: ChatEnvironment, secrets: readonly string[]): string[] {
  const prints = new Set(Array.from(allowed, fingerprint));
  return secrets.filter((secret) => !prints.has(fingerprint(secret)));
}
