import { APIError } from 'openai';
import { expect, test } from 'vitest';
import { failureOf } from '../../src/request/sending/failure';
import { replyIn } from '../../src/sources/capture/decode';
import { credentialsAmong, isWorthMasking } from '../../src/workspace/credentials';
import { reasonOf } from '../../src/workspace/errors';

const random = 'Xk29fjq8Lm3zQw7p';
const said = (message, url, key) => failureOf(new APIError(404, { message }, message, undefined), url, { key }).message;

test.each([
  ...['', 'x', 'ollama', 'EMPTY', 'lm-studio', 'not-needed', 'sk-no-key-required', 'no_api_key_needed', 'llama.cpp'],
  ...['anything', 'sk-1234', 'token-abc123', 'dummy-key-for-now', 'YOUR_API_KEY', `sk-${'1'.repeat(48)}`, 'localhost'],
])('the key %j masks nothing', (key) => {
  expect([isWorthMasking(key), credentialsAmong([['authorization', `Bearer ${key}`]])]).toEqual([false, []]);
  expect(said(`Start ${key} first`, 'http://host/v1', key)).toContain(`Start ${key} first`.replace('  ', ' '));
});

test.each([random, 'hunter2', 'correct-horse-battery', `sk-${random}YouR${random}`])('the key %j is masked', (key) => {
  expect(credentialsAmong([['authorization', `Bearer ${key}`]])).toEqual([key]);
  expect(said(`Wrong key ${key}.`, 'http://host/v1', key)).toContain('Wrong key [key].');
});

test.each([
  ['Cannot POST /v1/chat?v=1&key=a%2Bb7Qz9', 'Cannot POST /v1/chat?v=1&key=[key]'],
  ['The key a+b7Qz9 is wrong', 'The key [key] is wrong'],
  ['See /login?next=a%2Bb7Qz9', 'See /login?next=[key]'],
  ['<pre>/v1?v=1&amp;api_key=tulip</pre>', '<pre>/v1?v=1&amp;api_key=[key]</pre>'],
  [`${'.'.repeat(394)}a+b7Qz9 and more`, `${'.'.repeat(394)}[key]`],
])('a server’s error loses the key in the URL’s query: %#', (message, shown) => {
  expect(said(message, 'http://host/v1/chat?v=1&key=a%2Bb7Qz9')).toContain(shown);
});

test('so does any other error, and one that passes through the proxy', async () => {
  expect(reasonOf(new Error('POST http://host/mcp?token=tulip&v=2 failed'))).toBe(
    'POST http://host/mcp?token=[key]&v=2 failed',
  );
  const bytes = Buffer.from('{"error":"no route for /v1?v=1\\u0026key=tulip"}');
  expect((await replyIn('openai-chat', { status: 404, bytes })).error).toBe('HTTP 404: no route for /v1?v=1&key=[key]');
});
