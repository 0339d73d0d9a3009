const pauseMilliseconds = 25;

/**
 * A report holds all of a reply so far, so one for every event would take time with the square of its length. This
 * reports the first change at once and later ones together. `finish` reports what is left, and nothing follows it.
 */
export function pacedReports(report: () => void): { changed(): void; finish(): void } {
  let pause: NodeJS.Timeout | undefined;
  let isUnreported = false;
  function reportChanges(): void {
    pause = undefined;
    if (!isUnreported) return;
    isUnreported = false;
    pause = setTimeout(reportChanges, pauseMilliseconds);
    report();
  }
  return {
    changed() {
      isUnreported = true;
      if (!pause) reportChanges();
    },
    finish() {
      clearTimeout(pause);
      if (isUnreported) report();
    },
  };
}
