/** For the formats and servers in which a tool call need not have an id. */
import { randomUUID } from 'node:crypto';

const madeUp = 'call_unnamed_';

/** For a call in a reply. Our own chat needs an id to pair it with its result. */
export const madeUpCallId = (): string => madeUp + randomUUID().slice(0, 8);

export const isMadeUpCallId = (id: string): boolean => id.startsWith(madeUp);

/** Gives a request's calls and results the ids that pair them. Tell it of each, in their order. */
export class CallPairing {
  private readonly open: { readonly id: string; readonly name: string }[] = [];
  private count = 0;

  call(name: string, givenId: string): string {
    const id = givenId || `${madeUp}${++this.count}`;
    this.open.push({ id, name });
    return id;
  }

  /** A result answers the open call with its id, or else the first with its name, or else the first of all. */
  result(name: string, givenId: string): string {
    const matches = [
      this.open.findIndex(({ id }) => id === givenId),
      this.open.findIndex((call) => call.name === name),
    ];
    const [answered] = this.open.splice(matches.find((index) => index >= 0) ?? 0, 1);
    return answered?.id ?? (givenId || name);
  }
}
