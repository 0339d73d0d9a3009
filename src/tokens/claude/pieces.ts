/** Covers a marked fragment with the fewest of a vocabulary's pieces. */

/** The larger trie fills less than half of them. */
const slotBits = 18;
const slots = 2 ** slotBits;
const root = slots;

export class Pieces {
  /**
   * A trie kept as a hash table, which is several times faster than a Map of its edges. A node is the slot that holds
   * its parent and its character. No piece has the character 0, which marks an empty slot.
   */
  private readonly parents = new Int32Array(slots);
  private readonly characters = new Uint16Array(slots);
  private readonly endsPiece = new Uint8Array(slots);
  private readonly bytePrefixes: ReadonlySet<string>;

  /** `bytePrefixes` are the first bytes of a character that make one token, in hexadecimal. */
  constructor(pieces: readonly string[], bytePrefixes: readonly string[]) {
    this.bytePrefixes = new Set(bytePrefixes);
    for (const piece of pieces) {
      let node = root;
      for (let at = 0; at < piece.length; at++) {
        const child = this.slotOf(node, piece.charCodeAt(at));
        this.parents[child] = node;
        this.characters[child] = piece.charCodeAt(at);
        node = child;
      }
      this.endsPiece[node] = 1;
    }
  }

  /** The slot of a node's child, or the empty one where it would go. */
  private slotOf(parent: number, character: number): number {
    let slot = Math.imul((parent << 12) + character, 0x9e3779b1) >>> (32 - slotBits);
    while (this.characters[slot] !== 0 && (this.characters[slot] !== character || this.parents[slot] !== parent))
      slot = (slot + 1) % slots;
    return slot;
  }

  /** Where each token begins. A character that takes several tokens is given once for each. */
  cover(text: string): number[] {
    // For each index, the fewest tokens that cover the rest, and where the first of them ends.
    // Most fragments are short, and a short typed array is several times slower to make than a plain one.
    const fewest = new Array<number>(text.length + 1).fill(0);
    const firstEnd = new Array<number>(text.length).fill(0);
    for (let start = text.length - 1; start >= 0; start--) {
      const character = text.codePointAt(start) ?? 0;
      let bestEnd = start + (character > 0xffff ? 2 : 1);
      let best = this.tokensOfBytes(character) + (fewest[bestEnd] ?? 0);
      let node = root;
      for (let end = start + 1; end <= text.length; end++) {
        node = this.slotOf(node, text.charCodeAt(end - 1));
        if (this.characters[node] === 0) break;
        const tokens = 1 + (fewest[end] ?? 0);
        if (this.endsPiece[node] && tokens <= best) {
          best = tokens;
          bestEnd = end;
        }
      }
      fewest[start] = best;
      firstEnd[start] = bestEnd;
    }

    const starts: number[] = [];
    for (let start = 0; start < text.length; start = firstEnd[start] ?? text.length) {
      const tokens = (fewest[start] ?? 0) - (fewest[firstEnd[start] ?? 0] ?? 0);
      for (let token = 0; token < tokens; token++) starts.push(start);
    }
    return starts;
  }

  private readonly knownTokensOfBytes = new Map<number, number>();

  /** A character that is no piece costs a token for its longest listed prefix, and one for each byte after that. */
  private tokensOfBytes(character: number): number {
    if (character < 0x80) return 1;
    let tokens = this.knownTokensOfBytes.get(character);
    if (tokens === undefined) {
      const bytes = Buffer.from(String.fromCodePoint(character));
      let prefix = bytes.length;
      while (prefix > 1 && !this.bytePrefixes.has(bytes.toString('hex', 0, prefix))) prefix--;
      tokens = 1 + bytes.length - prefix;
      this.knownTokensOfBytes.set(character, tokens);
    }
    return tokens;
  }
}
