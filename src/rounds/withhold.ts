/** Keeps secrets off the disk until the user has chosen to send them. */
import type { Environment } from '../chat/environment';
import type { Prompt } from '../request/part';
import { redacted, stringsIn } from '../request/redact';
import type { Request } from '../request/request';
import { envSecrets } from '../workspace/env-secrets';
import type { Chat } from './chat';
import type { Entry } from './log/entries';

export type SecretScanner = Pick<Environment, 'analyst' | 'sources' | 'redacted'>;

export const knownSecrets = async (scanner: SecretScanner): Promise<string[]> => [
  ...(await envSecrets(scanner.sources())),
  ...scanner.redacted,
];

/** In any plain data. */
export async function secretsIn(scanner: SecretScanner, data: unknown): Promise<string[]> {
  return scanner.analyst.secretsIn([...new Set(stringsIn(data))], await knownSecrets(scanner));
}

export const holdsSecret = async (scanner: SecretScanner, data: unknown): Promise<boolean> =>
  (await secretsIn(scanner, data)).length > 0;

async function unsentIn(scanner: SecretScanner, data: unknown, prompt: Prompt): Promise<string[]> {
  const secrets = await secretsIn(scanner, data);
  const sent = secrets.length ? stringsIn(prompt.flatMap(({ leftOut, content }) => (leftOut ? [] : content))) : [];
  return secrets.filter((secret) => !sent.some((text) => text.includes(secret)));
}

export function withoutSecretsIn<T extends Entry>(entry: T, secrets: readonly string[]): T {
  const holds = (data: unknown) => stringsIn(data).some((text) => secrets.some((secret) => text.includes(secret)));
  if (!holds(entry)) return entry;
  // Neither a write nor signed reasoning can be taken back from a text that has changed.
  if (entry.type === 'result' && holds(entry.change)) return redacted({ ...entry, change: undefined }, secrets);
  if (entry.type !== 'reply') return redacted(entry, secrets);
  const outputs = entry.reply.outputs.map((output) =>
    holds(output.native) ? { ...output, native: undefined } : output,
  );
  return redacted({ ...entry, reply: { ...entry.reply, outputs } }, secrets);
}

/**
 * Approval writes all that the chat holds, but the user approved only what is in the request. A secret that was
 * redacted, edited away or switched off is replaced, in the chat and in the labels of the request to log.
 */
export async function withholdUnsentSecrets(
  chat: Chat,
  prompt: Prompt,
  request: Request,
  scanner: SecretScanner,
): Promise<Request> {
  const leftOut = prompt.flatMap(({ leftOut, content }) => (leftOut ? content : []));
  const secrets = await unsentIn(scanner, [chat.heldEntries, leftOut], prompt);
  if (secrets.length) chat.amendHeld((entry) => withoutSecretsIn(entry, secrets));
  return { ...request, labels: redacted(request.labels, secrets) };
}

/** A reply is written at once, so a secret that the model was not sent is left out of the disk's copy. */
export async function recordReply(
  chat: Chat,
  entry: Extract<Entry, { type: 'reply' | 'sideReply' }>,
  prompt: Prompt,
  scanner: SecretScanner,
): Promise<void> {
  await chat.record(entry, withoutSecretsIn(entry, await unsentIn(scanner, entry.reply, prompt)));
}
