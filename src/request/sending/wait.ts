import { figure } from '../../shared/numbers';
import type { Failure } from './failure';

/** The message of a failure that is not tried again, with the wait that the server asked for. */
export function withAskedWait({ message, retryAfterSeconds }: Failure): string {
  return retryAfterSeconds ? `${message} It asked you to wait ${duration(retryAfterSeconds)}.` : message;
}

/** Rounded up, so that waiting this long is enough. */
function duration(seconds: number): string {
  const minutes = Math.ceil(seconds / 60);
  const hours = Math.ceil(minutes / 60);
  if (seconds < 120) return seconds === 1 ? '1 second' : `${seconds} seconds`;
  if (minutes < 120) return `${minutes} minutes`;
  return hours <= 72 ? `${hours} hours` : `${figure(Math.ceil(hours / 24))} days`;
}
