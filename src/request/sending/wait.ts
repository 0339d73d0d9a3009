import { figure } from '../../shared/numbers';

/** A wait in words. It is rounded up, so that waiting this long is enough. */
export function duration(seconds: number): string {
  const minutes = Math.ceil(seconds / 60);
  const hours = Math.ceil(minutes / 60);
  if (seconds < 120) return seconds === 1 ? '1 second' : `${seconds} seconds`;
  if (minutes < 120) return `${minutes} minutes`;
  return hours <= 72 ? `${hours} hours` : `${figure(Math.ceil(hours / 24))} days`;
}
