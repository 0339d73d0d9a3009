import * as z from 'zod';
import { newId } from '../../rounds/log/entries';
import type { Permission } from '../tools/tool';

export const callAnswerSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('allow'), forChat: z.boolean() }),
  z.object({ kind: z.literal('deny'), reason: z.string() }),
  z.object({ kind: z.literal('result'), text: z.string() }),
]);
export type CallAnswer = z.infer<typeof callAnswerSchema>;

export interface CallQuestion extends Permission {
  readonly id: string;
  /** False for a tool that has nothing to run. */
  readonly runnable: boolean;
}

/** One call waiting for the user. As with a hold, only an answer that names it lets it go. */
export class CallGate {
  question: CallQuestion | undefined;
  private resolve: (answer: CallAnswer) => void = () => undefined;

  constructor(private readonly onChange: () => void) {}

  /** Throws if the user stops. */
  async ask(question: Omit<CallQuestion, 'id'>, signal: AbortSignal): Promise<CallAnswer> {
    signal.throwIfAborted();
    const stop = () => this.resolve({ kind: 'deny', reason: '' });
    signal.addEventListener('abort', stop);
    const answered = new Promise<CallAnswer>((resolve) => (this.resolve = resolve));
    this.question = { ...question, id: newId() };
    this.onChange();
    const answer = await answered;
    signal.removeEventListener('abort', stop);
    this.question = undefined;
    this.onChange();
    signal.throwIfAborted();
    return answer;
  }

  answer(id: string, answer: CallAnswer): void {
    if (this.question?.id === id && (this.question.runnable || answer.kind !== 'allow')) this.resolve(answer);
  }
}
