import { createHash } from 'node:crypto';
import { eachInTurns } from '../threads/in-turns';

/** The SHA-256 and the size of a text that comes in pieces. For megabytes, hashing at one go would stall the editor. */
export class Hashing {
  private readonly hash = createHash('sha256');
  private piecesDone = 0;
  private bytes = 0;

  constructor(private readonly pieces: readonly string[]) {}

  runInTurns(): Promise<void> {
    return eachInTurns(this.pieces, () => this.takeNextPiece());
  }

  /** Does at once whatever is left to do. */
  result(): { digest: string; bytes: number } {
    while (this.piecesDone < this.pieces.length) this.takeNextPiece();
    return { digest: this.hash.copy().digest('hex'), bytes: this.bytes };
  }

  private takeNextPiece(): void {
    const piece = this.pieces[this.piecesDone];
    if (piece === undefined) return;
    this.hash.update(piece);
    this.bytes += Buffer.byteLength(piece);
    this.piecesDone++;
  }
}
