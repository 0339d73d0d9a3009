import type { Request } from '../request';
import { keyHeader } from './http';

export const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/**
 * A POSIX shell command that sends the same bytes, with the key taken from `$API_KEY`. The body goes through the
 * shell's own `printf`, because one argument to a program may not pass 128 kB on Linux.
 */
export function curlCommand(request: Request): string {
  const { url, headers, body } = request;
  return [
    `printf %s ${quoted(body)} | curl --no-buffer --globoff ${quoted(url)}`,
    ...Object.entries(headers).map(([name, value]) => `-H ${quoted(`${name}: ${value}`)}`),
    ...Object.entries(keyHeader(request, '$API_KEY')).map(([name, value]) => `-H "${name}: ${value}"`),
    '--data-binary @-',
  ].join(' \\\n  ');
}
