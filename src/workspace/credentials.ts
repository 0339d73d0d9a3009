/** Which values are credentials, and which of those can be masked without harm to the text around them. */

const standIn =
  /your|example|placeholder|change.?(me|this)|replace|dummy|redacted|masked|x{4}|\*{3}|\.{3}|^[<[{%]|\$[{(]|^\$\w+$|^\w{2,10}:\/\/|^(~|\.{1,2})?\/[\w.-]+\/[\w./-]*\.\w+$/i;
const stockPassword =
  /^(my|db|some)?[_-]?(pass(word|wd)?|pwd|secret|postgres|mysql|root|admin|test|guest|token|user)\d{0,3}$/i;
/** What people type, and manuals give, where a client demands a key that the server does not check. */
const stockKey =
  /^(?:(?:sk|ant|api|key|token|auth|value|is|here|no|not|none|null|undefined|empty|needed|required|necessary|used|unused|ignored|set|any|anything|whatever|fake|mock|test|abc|local|localai|o?llama|cpp|lm|studio|vllm|litellm|true|false)[-_. ]?)+(?:\d{1,6}|0+|1+)?$/i;

export const isPlaceholder = (value: string): boolean =>
  standIn.test(value) || stockPassword.test(value) || (value.length < 60 && stockKey.test(value));

/** Words and small numbers, joined as a person would name something. */
export const isWords = (value: string): boolean =>
  value
    .split(/[-_./: ]+/)
    .every((word) => /^([A-Z]?[a-z]{2,20}([A-Z][a-z]{2,20})*\d{0,3}|[A-Z]{0,16}\d{0,4}|[a-z]\d{0,3})$/.test(word));

/** From this length on, no word or number is in a text by chance. */
export const unmistakableLength = 12;

/**
 * Whether a credential may be replaced wherever it stands. A placeholder such as `ollama` keeps nothing secret, and
 * a short word or number would take ordinary text with it.
 */
export function isWorthMasking(value: string): boolean {
  // A long random key may spell "your" by chance.
  const isGenerated = value.split(/[^A-Za-z\d]/).some((run) => run.length >= 16 && new Set(run).size >= 12);
  if (isGenerated) return true;
  if (value.length < 6 || isPlaceholder(value)) return false;
  const isOrdinary = !/[a-z]/i.test(value) || (isWords(value) && !/\d/.test(value));
  return value.length >= unmistakableLength || !isOrdinary;
}

/** Of a header or of a field in a URL's query. Azure calls its keys `sig` and `code`. */
export const isCredentialName = (name: string): boolean =>
  /auth|key|token|secret|cookie|credential|signature|password|^(sig|code)$/i.test(name);

/** Such as `Bearer`, before the credential itself. */
const scheme = /^[\w-]+ +(?=\S+$)/;

/** The values to mask for a call with these headers or query fields. A server may quote one as a URL has it. */
export function credentialsAmong(fields: Iterable<readonly [name: string, value: string]>): string[] {
  const values = [...fields]
    .filter(([name]) => isCredentialName(name))
    .map(([, value]) => value.replace(scheme, ''))
    .filter(isWorthMasking);
  return [...new Set(values.flatMap((value) => [value, encodeURIComponent(value.toWellFormed())]))];
}

export const keyMark = '[key]';

/** An error may quote a URL as it is, or escaped for JSON or HTML. */
const queryField = /(?<=[?&]|&amp;|\\u0026)([\w.-]{1,40})=[^\s&#"'`<>\\)]+/g;

/** A text without the credentials in the URLs that it quotes. Their place tells them, so their length does not matter. */
export const withoutKeysInUrls = (text: string): string =>
  text.replace(queryField, (field, name: string) => (isCredentialName(name) ? `${name}=${keyMark}` : field));
