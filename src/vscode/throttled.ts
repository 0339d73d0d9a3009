import { reportingErrors } from './report-errors';

/** Runs the work a moment after it is asked for, once for all who asked meanwhile, and never twice at a time. */
export function throttled(milliseconds: number, work: () => unknown): () => void {
  let wanted = false;
  let busy = false;
  const ask = () => {
    wanted = true;
    if (busy) return;
    busy = true;
    setTimeout(() => void run(), milliseconds);
  };
  const run = async () => {
    wanted = false;
    await reportingErrors(work);
    busy = false;
    if (wanted) ask();
  };
  return ask;
}
