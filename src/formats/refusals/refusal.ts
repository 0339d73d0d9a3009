/**
 * A refusal is foreseen only where the provider is known to refuse, from its docs or from a recorded answer. A false
 * alarm stops our own chat and fails a user's build, so in doubt a rule stays silent.
 */
import type { JsonObject } from '../json';
import type { Reading } from '../reading';

/** A request, as its provider would check it. */
export interface Candidate {
  readonly body: JsonObject;
  readonly reading: Reading;
  readonly model: string;
  /** Empty, as the headers are, for a request that was read from a file. */
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
}

export interface Refusal {
  /** The place in the body. */
  readonly path: string;
  /** The provider's rule, and what to do, each as a sentence. */
  readonly rule: string;
  readonly fix: string;
  /** Set when the fix is to leave out the text at `path`. */
  readonly isRemovable?: boolean;
  /** Set when a question at the end would mend it. Our chat's draft has none until it is typed, and is not sent so. */
  readonly lacksQuestion?: boolean;
}
