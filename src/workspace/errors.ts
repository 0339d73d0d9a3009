import { printParseErrorCode } from 'jsonc-parser';
import type * as z from 'zod';
import { withoutKeysInUrls } from './credentials';

/** A fault in what a user, a file or a model supplied. Its message is shown as it is. */
export class InputError extends Error {}

/** A fault on a known line of a file. */
export class LineError extends InputError {
  constructor(
    message: string,
    readonly line: number,
  ) {
    super(message);
  }
}

const systemReasons: Record<string, string> = {
  ENOENT: 'it does not exist',
  ENOTDIR: 'a file stands where a folder is needed',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  ELOOP: 'its symbolic links form a loop',
  ENOSPC: 'the disk is full',
  EROFS: 'the disk is read-only',
};

export const codeOf = (error: unknown): string =>
  typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : '';

/** Fit to show and to log: a library's or a server's message may quote a URL with its key. */
export function reasonOf(error: unknown): string {
  return systemReasons[codeOf(error)] ?? withoutKeysInUrls(error instanceof Error ? error.message : String(error));
}

export function describeIssues(error: z.ZodError): string {
  return error.issues.map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message)).join('; ');
}

/** A JSON parser's error code, in words. */
export const syntaxProblem = (code: number): string =>
  printParseErrorCode(code)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();

export const rootCause = (error: unknown): unknown =>
  error instanceof Error && error.cause ? rootCause(error.cause) : error;
