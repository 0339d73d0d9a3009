/** Credentials as HTTP carries them, in the forms that logs, commands, code and recordings give to a call. */
import { isPlaceholder, isWords, isWorthMasking } from '../../workspace/credentials';
import type { Spot } from './spot';

interface Shape {
  /** Its one group is the secret, and ends the match. */
  readonly pattern: RegExp;
  /** The lines or commands in which alone the pattern counts. */
  readonly within?: RegExp;
  readonly kind: string;
  readonly isSecret: (value: string) => boolean;
}

/** Between a header's name and its value: `: `, `": "`, `"] = "`, `' => '`, `', b'`, `:[`, or HAR's `", "value": "`. */
const toValue = String.raw`[ "'\]]{0,4}(?:,\s{0,40}"value ?" ?:|=>|[:=,])[ \t]{0,8}(?:\[ ?)?(?:[bf]?["'\`])?`;
const token = String.raw`([\w.~+/|:-]{10,8000}={0,2})(?<![.:])(?![\w(])`;
const afterHeader = (name: string, scheme = '') => new RegExp(name + toValue + scheme + token, 'gi');

/** Names and prose stand in the same places, so only a value that nobody would have typed is believed. */
function isGenerated(value: string): boolean {
  const isMixed = /\d/.test(value) || (value.match(/[a-z][A-Z]/g) ?? []).length >= 4;
  const isName = isWords(value.replace(/(?<=[a-z]{3}\d{1,3})(?=[A-Z][a-z]{2})/g, '.'));
  return isMixed && /[a-z]/i.test(value) && !isName && isWorthMasking(value);
}

const isLongAndGenerated = (value: string) => value.length >= 16 && isGenerated(value);

function isLogin(login: string): boolean {
  const [, user, password] = /^([^:]*):(.*)$/.exec(login) ?? [];
  if (user === undefined || password === undefined) return false;
  // Some services take their key as the user's name, with no password.
  return password ? password !== user && !isPlaceholder(password) : isGenerated(user);
}

/** The `user:password` that a value spells in Base64, if it spells one. */
function decodedLogin(value: string): string | undefined {
  const decoded = Buffer.from(value, 'base64').toString();
  return decoded.includes(':') && !/[\p{Cc}\uFFFD]/u.test(decoded) ? decoded : undefined;
}

const shapes: readonly Shape[] = [
  {
    pattern: /\bBasic ([A-Za-z\d+/]{8,2000}={0,2})/gi,
    kind: 'a Basic login',
    isSecret: (value) => isLogin(decodedLogin(value) ?? ''),
  },
  { pattern: new RegExp(String.raw`\bBearer ${token}`, 'gi'), kind: 'a bearer token', isSecret: isLongAndGenerated },
  {
    pattern: afterHeader('authorization', String.raw`(?:[a-z][\w-]{1,30} {1,4})?`),
    kind: 'the value of an Authorization header',
    isSecret: (value) => {
      const login = decodedLogin(value);
      return login === undefined ? isGenerated(value) : isLogin(login);
    },
  },
  {
    pattern: afterHeader(
      String.raw`(?:\bapi-?key|-(?:auth|access|secret|subscription|functions|master|admin|license)-key|(?:\bx-(?:\w{1,20}-){0,3}|private-|job-)(?<!(?:page|next|continuation|sync)-)(?:token|secret|auth))`,
    ),
    kind: 'a key in a header',
    isSecret: isGenerated,
  },
  {
    pattern: /(?:sess(?:ion)?(?:_?id)?|sid|auth|token|jwt)=([\w.~+/%:-]{16,4000}={0,2})/gi,
    within: /cookie\b.*/gi,
    kind: 'a session cookie',
    isSecret: isGenerated,
  },
  {
    pattern:
      /[?&](?:key|(?:api|subscription)[-_]?key|(?:access_|auth_|private_)?token|(?:client_)?secret|password)=([\w.~+/%-]{16,4000}={0,2})/gi,
    kind: 'a key in a URL',
    isSecret: isGenerated,
  },
  {
    pattern: / (?:-u|-U|--user|--proxy-user)[ =]["']?([^\s"'`\\:$]{1,200}:[^\s"'`\\]{0,200})/g,
    within: /\bcurl\b.*(?:(?<=\\)\r?\n.*){0,100}/g,
    kind: 'a login for curl',
    isSecret: isLogin,
  },
];

const loginInUrl = /:\/\/([^\s:/@"'`]{0,100}):([^\s/@"'`]{4,200})@[\w[]/g;

function* spotsOf({ pattern, within, kind, isSecret }: Shape, text: string): Generator<Spot> {
  for (const { 0: stretch, index: start } of within ? text.matchAll(within) : [{ 0: text, index: 0 }]) {
    for (const { 0: whole, 1: value = '', index } of stretch.matchAll(pattern)) {
      const to = start + index + whole.length;
      if (isSecret(value)) yield { from: to - value.length, to, kind };
    }
  }
}

export function* httpCredentialsIn(text: string): Generator<Spot> {
  for (const shape of shapes) yield* spotsOf(shape, text);
  for (const { 1: user = '', 2: password = '', index } of text.matchAll(loginInUrl)) {
    if (!isLogin(`${user}:${password}`)) continue;
    // By itself, a short password may be an ordinary word elsewhere.
    const to = index + user.length + password.length + 4;
    yield { from: password.length < 10 ? index + 3 : to - password.length, to, kind: 'a password in a URL' };
  }
}
