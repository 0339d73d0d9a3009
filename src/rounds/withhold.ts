/** Keeps secrets off the disk until the user has chosen to send them. */
import type { Prompt } from '../request/part';
import { redacted, stringsIn } from '../request/redact';
import type { Request } from '../request/request';
import { parsedBody } from '../request/segments';
import { envSecrets } from '../workspace/env-secrets';
import type { Chat } from './chat';
import type { ChatEnvironment } from './environment';
import { secretFindingKey, withoutAllowed } from './lasting-secrets';
import type { Entry } from './log/entries';

export const knownSecrets = async (environment: ChatEnvironment): Promise<string[]> => [
  ...(await envSecrets(environment.sources())),
  ...environment.redacted,
];

/** In any plain data. */
export async function secretsInData(environment: ChatEnvironment, data: unknown): Promise<string[]> {
  const texts = [...new Set(stringsIn(data))];
  return withoutAllowed(environment, await environment.analyst.secretsIn(texts, await knownSecrets(environment)));
}

export const holdsSecret = async (environment: ChatEnvironment, data: unknown): Promise<boolean> =>
  (await secretsInData(environment, data)).length > 0;

/** A finding names its secret only by a fingerprint, so the value is found again in the request. Gives whether it was. */
export async function allowForGood(environment: ChatEnvironment, finding: string, request: Request): Promise<boolean> {
  const secrets = await secretsInData(environment, parsedBody(request).json);
  const values = secrets.filter((value) => secretFindingKey(value) === finding);
  for (const value of values) environment.allowed?.add(value);
  return values.length > 0;
}

async function unsentIn(environment: ChatEnvironment, data: unknown, prompt: Prompt): Promise<string[]> {
  const secrets = await secretsInData(environment, data);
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
  environment: ChatEnvironment,
): Promise<Request> {
  const leftOut = prompt.flatMap(({ leftOut, content }) => (leftOut ? content : []));
  const secrets = await unsentIn(environment, [chat.pendingEntries, leftOut], prompt);
  if (secrets.length) chat.amendPending((entry) => withoutSecretsIn(entry, secrets));
  return { ...request, labels: redacted(request.labels, secrets) };
}

/** A reply is written at once, so a secret that the model was not sent is left out of the disk's copy. */
export async function recordReply(
  chat: Chat,
  entry: Extract<Entry, { type: 'reply' | 'sideReply' }>,
  prompt: Prompt,
  environment: ChatEnvironment,
): Promise<void> {
  await chat.record(entry, withoutSecretsIn(entry, await unsentIn(environment, entry.reply, prompt)));
}
