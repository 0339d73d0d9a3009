/** About 6,000 tokens of code. */
const mostCharacters = 24_000;

/** Collects the lines of one result, until it is as long as a result may be. */
export class Page {
  readonly lines: string[] = [];
  private characters = 0;

  constructor(private readonly mostLines: number) {}

  /** False, with the line not added, when the page is full. */
  add(line: string): boolean {
    this.characters += line.length + 1;
    if (this.lines.length && (this.lines.length === this.mostLines || this.characters > mostCharacters)) return false;
    this.lines.push(line);
    return true;
  }

  text(...closingLines: string[]): string {
    return [...this.lines, ...closingLines].join('\n');
  }
}
