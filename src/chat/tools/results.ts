/** The words of a result. No result is empty, endless, or an error without a way on. */
import { figure } from '../../shared/numbers';
import { reasonOf } from '../../workspace/errors';
import { exampleFor } from './arguments';
import { callText, Refusal, type Input, type Outcome, type Tool } from './tool';

const keptAtStart = 24_000;
const keptAtEnd = 12_000;

/** Holds the start and the end of a text of any length, where a command's errors and summary are. */
export class Clipped {
  private start = '';
  private end = '';
  private length = 0;

  add(text: string): this {
    const room = keptAtStart - this.start.length;
    this.start += text.slice(0, room);
    this.end = (this.end + text.slice(room)).slice(-keptAtEnd);
    this.length += text.length;
    return this;
  }

  text(): string {
    const cut = this.length - this.start.length - this.end.length;
    const marker = `\n[${figure(cut)} characters are cut here. To see them, make a call that returns less.]\n`;
    return this.start + (cut ? marker : '') + this.end;
  }
}

/** Room for a clipped text and the lines that a tool puts around it. */
const longestResult = keptAtStart + keptAtEnd + 2000;

export function finished(outcome: Outcome | string, name: string): Outcome {
  const { text, ...rest } = typeof outcome === 'string' ? { text: outcome, failed: false } : outcome;
  if (text.trim()) return { ...rest, text: text.length > longestResult ? new Clipped().add(text).text() : text };
  // Models read "no output" as a failure, and try again.
  const silent = rest.failed
    ? `Error: ${name} failed and gave no reason. Check its arguments, or tell the user.`
    : `${name} succeeded. It gave no output, which is normal.`;
  return { ...rest, text: silent };
}

export function failure(error: unknown, call?: { tool: Tool; input: Input }): Outcome {
  const reason = `Error: ${reasonOf(error).replace(/\.$/, '')}`;
  if (error instanceof Refusal) return { text: reason, failed: true };
  const remedy = call
    ? ` Correct that and call again, in the form ${callText(call.tool.name, exampleFor(call.tool))}, or tell the user.`
    : '';
  return { text: `${reason}.${remedy}`, failed: true };
}
