/** How a count stands to the window, and to what earlier rounds were really billed. */
import { familyOf } from '../models/billing';
import { figure, type Finding, type Inspection } from './inspection';

/** Works out what is free from the expected bill, where there is one, and otherwise from the count. */
export function fitted(inspection: Inspection): Inspection {
  const { size, reserve } = inspection.window;
  if (size === undefined) return inspection;
  const free = size - reserve - (inspection.expected ?? inspection.tokens);
  const message = `The prompt and the ${figure(reserve)} tokens reserved for the reply exceed the window of ${figure(size)} by ${figure(-free)}. Leave something out${-free < reserve ? ', or lower the output limit' : ''}.`;
  const overflow: Finding[] = free < 0 ? [{ rule: 'overflow', severity: 'error', message }] : [];
  const { mostInput = Infinity } = familyOf(inspection.model);
  if (free >= 0 && size - reserve - free > mostInput) {
    overflow.push({
      rule: 'overflow',
      severity: 'error',
      message: `The prompt exceeds the ${figure(mostInput)} tokens of input that ${inspection.model} takes. Leave something out.`,
    });
  }
  const others = inspection.findings.filter(({ rule }) => rule !== 'overflow');
  return { ...inspection, window: { size, reserve, free }, findings: [...overflow, ...others] };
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
