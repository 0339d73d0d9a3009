import type { FormatId } from '../formats/formats';

/** The options that `inspect` and `check` share. */
export interface InputOptions {
  readonly root: string;
  readonly file?: readonly string[];
  readonly request?: string;
  readonly model?: string;
  readonly format?: FormatId;
  readonly window?: number;
  readonly mcp?: boolean;
  readonly meaning?: string;
  readonly maxTokens?: number;
}
