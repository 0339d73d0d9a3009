/** What a provider's error says, whichever of the many shapes it has. */
import { countOf, isObject, listOf, objectOf, parsedOrNothing, textOf } from './json';

export interface ProviderError {
  /** In the provider's own words. Empty if it gave none. */
  readonly reason: string;
  /** Its codes and types, for matching. */
  readonly codes: string;
  /** For an error within a stream, the HTTP status that it stands for. */
  readonly status?: number;
}

/** Gemini may put its error in a list, and a gateway may put the JSON of another's error in a string. */
function unwrapped(body: unknown): unknown {
  const json = typeof body === 'string' && /^\s*[{[]/.test(body) ? (parsedOrNothing(body) ?? body) : body;
  const first: unknown = Array.isArray(json) ? json[0] : json;
  const { error, errors } = objectOf(first);
  const inner = isObject(error) ? error : listOf(errors)[0];
  return inner === undefined ? first : unwrapped(inner);
}

function reasonIn(body: unknown): string {
  const error = unwrapped(body);
  if (!isObject(error)) return textOf(error);
  // Mistral and servers built on FastAPI list the fields that they refuse.
  const refusedFields = listOf(objectOf(error.message).detail ?? error.detail)
    .map(objectOf)
    .map(({ loc, msg }) => `${listOf(loc).join('.')}: ${textOf(msg)}`);
  const said = [error.message, error.Message, error.error, error.detail, error.msg].map(textOf).find(Boolean);
  // OpenRouter's own message says only that the provider returned an error.
  const reasons = [said && reasonIn(said), refusedFields.join('; '), reasonIn(objectOf(error.metadata).raw)];
  return reasons.filter(Boolean).join(': ') || (Object.keys(error).length ? JSON.stringify(error) : '');
}

export function providerError(body: unknown): ProviderError {
  const { code, type, status, status_code: statusCode, __type: awsType } = objectOf(unwrapped(body));
  const codes = [code, type, status, awsType].map(textOf).join(' ');
  const stated = [code, statusCode].map(countOf).find((each = 0) => each >= 400 && each < 600);
  return { reason: reasonIn(body), codes, status: stated ?? statusMeantBy(codes) };
}

function statusMeantBy(codes: string): number | undefined {
  if (/rate.?limit|throttl/i.test(codes)) return 429;
  if (/overloaded/i.test(codes)) return 529;
  return /api_error|server.?(error|exception)|unavailable/i.test(codes) ? 500 : undefined;
}
