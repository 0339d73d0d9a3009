/** Covers a marked fragment with the fewest of a vocabulary's pieces. */

/** More than either trie has. An edge's key is a character times this plus a node, and for ASCII a small integer. */
const mostNodes = 2 ** 18;

export class Pieces {
  /** A trie, whose root is node 0. */
  private readonly edges = new Map<number, number>();
  private readonly endsPiece = new Uint8Array(mostNodes);
  private readonly bytePrefixes: ReadonlySet<string>;

  /** `bytePrefixes` are the first bytes of a character that make one token, in hexadecimal. */
  constructor(pieces: readonly string[], bytePrefixes: readonly string[]) {
    this.bytePrefixes = new Set(bytePrefixes);
    for (const piece of pieces) {
      let node = 0;
      for (let at = 0; at < piece.length; at++) {
        const key = piece.charCodeAt(at) * mostNodes + node;
        node = this.edges.get(key) ?? this.edges.size + 1;
        this.edges.set(key, node);
      }
      this.endsPiece[node] = 1;
    }
  }

  /** Where each token begins. A character that takes several tokens is given once for each. */
  cover(text: string): number[] {
    // For each index, the fewest tokens that cover the rest, and where the first of them ends.
    const fewest = new Uint32Array(text.length + 1);
    const firstEnd = new Uint32Array(text.length);
    for (let start = text.length - 1; start >= 0; start--) {
      const character = text.codePointAt(start) ?? 0;
      let bestEnd = start + (character > 0xffff ? 2 : 1);
      let best = this.tokensOfBytes(character) + (fewest[bestEnd] ?? 0);
      let node: number | undefined = 0;
      for (let end = start + 1; end <= text.length; end++) {
        node = this.edges.get(text.charCodeAt(end - 1) * mostNodes + node);
        if (node === undefined) break;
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
