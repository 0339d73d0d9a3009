/** Turns what went wrong with a call into a plain message with the next step. */
import { APIConnectionError, APIConnectionTimeoutError, APIError } from 'openai';
import { DamagedStream } from '../../formats/framing/framing';
import { providerError } from '../../formats/provider-error';
import type { Reply } from '../../formats/reply';
import { keyMark, withoutKeysInUrls } from '../../workspace/credentials';
import { codeOf, reasonOf, rootCause } from '../../workspace/errors';
import { excerpt } from '../part';
import { secretsOfCall, type Credentials } from './credentials';
import { lengthFigures, saysTooLong } from './too-long';
import { duration } from './wait';

export interface Failure {
  readonly message: string;
  /** Set when sending the same bytes again may work. */
  readonly transient?: boolean;
  readonly needsSetUp?: boolean;
  /** Set when nothing listens at the address, so that no other request would get through either. */
  readonly isUnreachable?: boolean;
  readonly retryAfterSeconds?: number;
  readonly tooLong?: Reply['tooLong'];
}

export function failureOf(error: unknown, url: string, credentials: Credentials): Failure {
  const secrets = secretsOfCall(url, credentials);
  // Servers quote a wrong key back, and the URL that they were asked for.
  const masked = (text: string) =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, keyMark), withoutKeysInUrls(text));
  return explain(error, new URL(url).host, (text) => excerpt(masked(text), 400));
}

function explain(error: unknown, host: string, quote: (text: string) => string): Failure {
  if (error instanceof APIConnectionTimeoutError) {
    return { message: `${host} did not answer in time. Check the server, then try again.` };
  }
  if (error instanceof APIConnectionError) {
    const cause = rootCause(error);
    const message = `Could not reach ${host} (${codeOf(cause) || quote(reasonOf(cause))}). Check that the server is running and that its address is right.`;
    const transient = ['ECONNRESET', 'UND_ERR_SOCKET'].includes(codeOf(cause));
    return { message, transient, isUnreachable: !transient };
  }
  if (error instanceof DamagedStream) return { message: `${error.message} Try again.` };
  if (error instanceof SyntaxError) {
    return { message: `${host} sent something that is not JSON. Check the address.`, needsSetUp: true };
  }
  if (!(error instanceof APIError)) {
    return { message: `The connection to ${host} broke (${quote(reasonOf(rootCause(error)))}). Try again.` };
  }
  const { status, headers, error: body } = error as APIError;
  const { reason, codes, status: meant = 0 } = providerError(body);
  const retryAfterSeconds = retryAfter(headers);
  const { message, ...rest } = advice(status ?? meant, `${codes} ${reason}`, host, retryAfterSeconds);
  const quotation = reason && ` The server said: “${quote(reason)}”`;
  return { message: message + quotation, ...rest, retryAfterSeconds };
}

function advice(status: number, details: string, host: string, waitSeconds: number | undefined): Failure {
  const askedWait = waitSeconds ? `It asked you to wait ${duration(waitSeconds)}.` : undefined;
  // Google answers a wrong key with 400.
  if (status === 401 || status === 403 || /API key not valid/.test(details)) {
    return {
      message: `${host} refused the key (HTTP ${status}). Use a valid key.`,
      needsSetUp: true,
    };
  }
  if (status === 413 || (status !== 429 && saysTooLong(details))) {
    return {
      message: 'The prompt is too long for this model. Compact the chat or switch parts off, then try again.',
      tooLong: lengthFigures(details),
    };
  }
  if (/does not support tools/i.test(details)) {
    return {
      message: 'This model takes no tools. Switch off the Tools layer in the inspector, or pick another model.',
    };
  }
  if (status === 404 || /model_not_found|not a valid model|model identifier is invalid/i.test(details)) {
    return {
      message: `${host} does not know this model or this path. Check the model’s name and address.`,
      needsSetUp: true,
    };
  }
  if (details.includes('bound to a different conversation')) {
    return {
      message:
        'Earlier thinking no longer matches what came before it. Switch off the Reasoning parts in the inspector, or undo your change.',
    };
  }
  if (/verified to generate reasoning summaries/.test(details)) {
    return {
      message:
        'This account gets no summaries of reasoning. Set the model’s extra body fields to {"reasoning": {"summary": null}}.',
    };
  }
  if (status === 402 || details.includes('credit balance') || details.includes('insufficient_quota')) {
    return { message: `The account at ${host} is out of credit. Add some, or pick another model.` };
  }
  if (status === 429) {
    return {
      message: `${host} is limiting requests (HTTP 429). ${askedWait ?? 'Wait a little, then try again.'}`,
      transient: true,
    };
  }
  if (status >= 500 || status === 408) {
    return {
      message: `${host} had a fault of its own (HTTP ${status}). ${askedWait ?? 'Try again in a moment.'}`,
      transient: true,
    };
  }
  if (status >= 400) {
    return { message: `${host} refused the request (HTTP ${status}). Check the model’s options and the request body.` };
  }
  if (status >= 300) {
    return {
      message: `${host} redirects elsewhere (HTTP ${status}). Use the final address.`,
      needsSetUp: true,
    };
  }
  return { message: `${host} reported an error in the middle of its reply. Try again.` };
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const value = headers?.get('retry-after');
  if (!value) return undefined;
  const seconds = Number.isNaN(Number(value)) ? (Date.parse(value) - Date.now()) / 1000 : Number(value);
  return Number.isNaN(seconds) ? undefined : Math.max(0, Math.ceil(seconds));
}

/** For a place in the editor that shows a failure as text alone, with no button for the command that mends it. */
export const withSetUpAdvice = (message: string, needsSetUp?: boolean, command = 'Set Up Model'): string =>
  needsSetUp ? `${message} Run ${command} to change the address, the model or the key.` : message;
