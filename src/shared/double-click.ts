/** How long after a decision no other is taken. It is the time of a double click on Windows and macOS. */
export const restMilliseconds = 500;
