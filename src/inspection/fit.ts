/** How a count stands to the window, and to what earlier rounds were really billed. */
import { familyOf } from '../models/billing';
import { figure } from '../shared/numbers';
import type { Inspection } from './inspection';

/** Works out what is free from the expected bill, where there is one, and otherwise from the count. */
export function fitted(inspection: Inspection): Inspection {
  const { size, reserve } = inspection.window;
  if (size === undefined) return inspection;
  const free = size - reserve - (inspection.expected ?? inspection.tokens);
  return { ...inspection, window: { size, reserve, free } };
}

export interface InputLimit {
  readonly kind: 'window' | 'model';
  /** The most that a prompt may have. */
  readonly tokens: number;
  /** For the user. */
  readonly name: string;
}

/** The window less the reply's reserve, or the model's own limit on input if that is lower. */
export function inputLimitOf({ model, window }: Pick<Inspection, 'model' | 'window'>): InputLimit | undefined {
  const { size, reserve } = window;
  const { mostInput } = familyOf(model);
  if (size !== undefined && size - reserve <= (mostInput ?? Infinity))
    return { kind: 'window', tokens: size - reserve, name: `the window of ${figure(size)}` };
  if (mostInput === undefined) return undefined;
  return { kind: 'model', tokens: mostInput, name: `the ${figure(mostInput)} tokens of input that ${model} takes` };
}

type Count = Pick<Inspection, 'tokens' | 'range'>;

/** Some servers, Ollama among them, cut a prompt that is too long and report no error. */
export function looksCut({ tokens, range }: Count, billed: number): boolean {
  return billed < Math.min(range[0], tokens * 0.8) - 20;
}

/** The last bill plus the count of what has changed. It is a figure of its own: no row is scaled to it. */
export function withExpectedBill(inspection: Inspection, last: Count, billed: number): Inspection {
  const expected = billed + inspection.tokens - last.tokens;
  return looksCut(last, billed) || expected <= 0 ? inspection : fitted({ ...inspection, expected });
}

export function cutWarning({ tokens }: Count, billed: number): string {
  return `The server billed ${figure(billed)} tokens for a prompt of about ${figure(tokens)}, so it probably cut the prompt or ignored the tools. Check its context length.`;
}
