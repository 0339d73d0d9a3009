/** Secrets that secretlint's rules miss or take too much of. */
import { isPlaceholder, isSecretEntry, isWords } from '../../workspace/env-secrets';

export interface Spot {
  readonly from: number;
  readonly to: number;
  readonly kind: string;
}

/** A tool may put a number or a sign before each line of a key, and a passage may end before the key does. */
const privateKey =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[^A-Za-z]{1,24}(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{1,80}(?=\n)){0,3}(?:[^A-Za-z]{1,24}?[A-Za-z\d+/]{40,4000}={0,2}){1,200}(?:[^A-Za-z]{1,24}?[A-Za-z\d+/=]{1,40}(?=[^A-Za-z]{1,24}-----END))?(?:[^A-Za-z]{0,24}-----END [A-Z ]{11,40}-----)?/g;

const tokens: [RegExp, string][] = [
  [/\bAKIA[A-Z2-7]{16}\b/g, 'an AWS key id'],
  [/\b[sr]k_live_[A-Za-z\d]{20,200}/g, 'a Stripe key'],
  [/\bAIza[\w-]{35}\b/g, 'a Google key'],
  [/\bsk-(?:proj-|ant-|or-)?(?=[\w-]{0,60}[A-Za-z\d]{20})[\w-]{32,300}/g, 'an API key'],
  [/\bBearer (eyJ[\w-]{10,2000}\.[\w-]{10,8000}\.[\w-]{20,2000})/g, 'a bearer token'],
];

const login = /:\/\/([^\s:/@"'`]{0,100}):([^\s/@"'`]{4,200})@[\w[]/g;
const stockPassword =
  /^(my|db|some)?[_-]?(pass(word|wd)?|pwd|secret|postgres|mysql|root|admin|test|guest|token|user)\d{0,3}$/i;

const assignment =
  /(?:key|token|secret|pass(?:word|wd|phrase)?|pwd|credentials?|salt)(?:_\w{1,10})?( *["']? ?[=:] {0,2})(?:"([^"\n]{12,500})"|'([^'\n]{12,500})'|([^\s"'`]{12,500}))/gi;
/** A name in a program, such as `settings.API_KEY` or `getKey()`. */
const isCode = (value: string) =>
  /^[A-Z_]+$|^(([a-z_][a-z\d_]*|[A-Z_][A-Z\d_]*)\.)+([a-z_][a-z\d_]*|[A-Z_][A-Z\d_]*)$|^[a-z_.]+[([]/.test(value) ||
  (/^[\w.]+[([]/.test(value) && isWords(value.replace(/[([].*/, '')));

function* entries(text: string): Generator<Spot> {
  for (const { 0: whole, 1: sign = '', 2: double, 3: single, 4: bare, index } of text.matchAll(assignment)) {
    const written = double ?? single ?? bare ?? '';
    const value = bare ? written.replace(/[,;.)}]+$/, '') : written.trimEnd();
    const from = index + whole.length - written.length - (bare ? 0 : 1);
    const nameEnd = from - sign.length - (bare ? 0 : 1);
    const name = /[A-Za-z_][\w.-]*$/.exec(text.slice(Math.max(0, nameEnd - 60), nameEnd))?.[0] ?? '';
    // Outside the form of a .env line, most values are code or prose, and only a random one is believed.
    const isLine = sign.trim() === '=' && !sign.startsWith(' ') && name === name.toUpperCase();
    const isRandom =
      /^[\w+/=~!@#%^&*-]{16,}$/.test(value) &&
      /\d/.test(value) &&
      /[a-z]/i.test(value) &&
      !isWords(value) &&
      !/^key$|[^i_]_key$/.test(name.replace(/(access|secret|private)_/, 'api_'));
    if ((isLine || isRandom) && isSecretEntry(name.replace(/[.-]/g, '_'), value) && !isCode(value))
      yield { from, to: from + value.length, kind: `the value of ${name}` };
  }
}

export function* spotsIn(text: string): Generator<Spot> {
  for (const { 0: key, index } of text.matchAll(privateKey))
    yield { from: index, to: index + key.length, kind: 'a private key' };
  for (const [pattern, kind] of tokens)
    for (const { 0: whole, 1: value = whole, index } of text.matchAll(pattern))
      if (!isPlaceholder(value)) yield { from: index + whole.length - value.length, to: index + whole.length, kind };
  for (const { 1: user = '', 2: password = '', index } of text.matchAll(login)) {
    if (password === user || stockPassword.test(password) || isPlaceholder(password)) continue;
    // By itself, a short password may be an ordinary word elsewhere.
    const to = index + user.length + password.length + 4;
    yield { from: password.length < 10 ? index + 3 : to - password.length, to, kind: 'a password in a URL' };
  }
  yield* entries(text);
}
