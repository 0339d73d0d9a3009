/** Turns what went wrong with a call into a plain message with the next step. */
import { APIConnectionError, APIConnectionTimeoutError, APIError } from 'openai';
import { objectOf, textOf } from '../../formats/json';
import type { Reply } from '../../formats/reply';
import { credentialsOfCall, keyMark, withoutKeysInUrls } from '../../workspace/credentials';
import { codeOf, reasonOf, rootCause } from '../../workspace/errors';
import { excerpt } from '../part';
import { duration } from './wait';

export interface Failure {
  readonly message: string;
  /** Set when sending the same bytes again may work. */
  readonly transient?: boolean;
  readonly needsSetUp?: boolean;
  readonly retryAfterSeconds?: number;
  readonly tooLong?: Reply['tooLong'];
}

const tooLong =
  /context.length.exceeded|exceed_context_size|prompt is too long|maximum context length|context (window|limit|size)/i;

export function failureOf(error: unknown, url: string, key: string | undefined): Failure {
  const credentials = credentialsOfCall(url, key);
  // Servers quote a wrong key back, and the URL that they were asked for.
  const masked = (text: string) =>
    credentials.reduce((rest, credential) => rest.replaceAll(credential, keyMark), withoutKeysInUrls(text));
  return explain(error, new URL(url).host, (text) => excerpt(masked(text), 400));
}

function explain(error: unknown, host: string, quote: (text: string) => string): Failure {
  if (error instanceof APIConnectionTimeoutError) {
    return { message: `${host} did not answer in time. Check the server, then try again.` };
  }
  if (error instanceof APIConnectionError) {
    const cause = rootCause(error);
    const message = `Could not reach ${host} (${codeOf(cause) || quote(reasonOf(cause))}). Check that the server is running and that its address is right.`;
    return { message, transient: ['ECONNRESET', 'UND_ERR_SOCKET'].includes(codeOf(cause)) };
  }
  if (error instanceof SyntaxError) {
    return { message: `${host} sent something that is not JSON. Check the address in Set Up Model.`, needsSetUp: true };
  }
  if (!(error instanceof APIError)) {
    return { message: `The connection to ${host} broke (${quote(reasonOf(rootCause(error)))}). Try again.` };
  }
  const { status = 0, headers, error: body } = error as APIError;
  const said = textOf(body) || textOf(objectOf(body).message) || error.message;
  const retryAfterSeconds = retryAfter(headers);
  const { message, ...rest } = advice(status, `${error.code} ${error.type} ${said}`, host, retryAfterSeconds);
  // The client library writes this in place of an empty body.
  const quotation = said.endsWith('(no body)') ? '' : ` The server said: “${quote(said)}”`;
  return { message: message + quotation, ...rest, retryAfterSeconds };
}

function advice(status: number, details: string, host: string, waitSeconds: number | undefined): Failure {
  const askedWait = waitSeconds ? `It asked you to wait ${duration(waitSeconds)}.` : undefined;
  if (status === 401 || status === 403) {
    return {
      message: `${host} refused the key (HTTP ${status}). Enter a valid one with Set Up Model.`,
      needsSetUp: true,
    };
  }
  if (status === 413 || tooLong.test(details)) {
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
  if (status === 404 || /model_not_found|not a valid model/i.test(details)) {
    return {
      message: `${host} does not know this model or this path. Check the model’s name and address in Set Up Model.`,
      needsSetUp: true,
    };
  }
  if (details.includes('bound to a different conversation')) {
    return {
      message:
        'Earlier thinking no longer matches what came before it. Switch off the Reasoning parts in the inspector, or undo your change.',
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
      message: `${host} redirects elsewhere (HTTP ${status}). Enter the final address in Set Up Model.`,
      needsSetUp: true,
    };
  }
  return { message: `${host} reported an error in the middle of its reply. Try again.` };
}

/** Every provider words it differently. */
function lengthFigures(said: string): Reply['tooLong'] {
  const figureIn = (pattern: RegExp) => {
    const digits = pattern.exec(said)?.slice(1).find(Boolean)?.replaceAll(',', '');
    return digits && digits.length < 10 ? Number(digits) : undefined;
  };
  return {
    limit: figureIn(/(?:length is|limit of|context (?:size|window|length)(?: of)?|>) \(?(\d[\d,]*)/i),
    tokens: figureIn(/(?:resulted in|requested(?: about)?|request(?: has)?|too long:|context limit:) \(?(\d[\d,]*)/i),
  };
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const value = headers?.get('retry-after');
  if (!value) return undefined;
  const seconds = Number.isNaN(Number(value)) ? (Date.parse(value) - Date.now()) / 1000 : Number(value);
  return Number.isNaN(seconds) ? undefined : Math.max(0, Math.ceil(seconds));
}
