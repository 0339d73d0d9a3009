import { expect, test } from 'vitest';
import { renderMarkdown } from '../../webview/chat/render-markdown';

test.each([
  '<script>alert(1)</script>',
  '<img src=x onerror=alert(1)>',
  '![x](http://127.0.0.1/leak)',
  '`<img src=x>`',
  '```"><img src=x>\n<script>\n```',
  '[x](command:workbench.action.quit)',
  '[x](javascript:alert(1))',
])('%j stays text', (text) => {
  expect(renderMarkdown(text)).not.toMatch(/<script|<img|href="(command|javascript)/);
});

test.each([
  ['See src/retry.ts:41.', ['src/retry.ts:41']],
  ['In `retry.ts` and été.py:1-3', ['retry.ts', 'été.py:1-3']],
  ['[here](src/a%20b.ts#L4)', ['src/a b.ts#L4']],
  ['Node.js, `console.log(x)`, `res.json()` and http://127.0.0.1/a.js', []],
])('the file references in %j', (text, references) => {
  expect(Array.from(renderMarkdown(text).matchAll(/data-reference="([^"]*)"/g), (match) => match[1])).toEqual(
    references,
  );
});

test('code is highlighted', () => {
  expect(renderMarkdown('```ts\nconst a = 1;\n```')).toContain('<span class="hljs-keyword">const</span>');
});
