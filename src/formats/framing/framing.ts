export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** How a streamed reply is cut into events. Each takes time that grows only with the reply's length. */
export interface Framing {
  readonly mediaType: string;
  /** Gives each event's JSON. An error that the server reports is an event with an `error` field. */
  readonly eventsIn: (chunks: Chunks) => AsyncIterable<unknown>;
}

/** Thrown where the bytes of a reply are not what its framing calls for. The message is for the user. */
export class DamagedStream extends Error {}
