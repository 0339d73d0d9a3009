/** Where a secret stands in a text. */
export interface Spot {
  readonly from: number;
  readonly to: number;
  /** What it looks like, such as "a GitHub token". */
  readonly kind: string;
}
