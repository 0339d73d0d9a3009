import type { Chat } from '../history/chat';
import type { Round } from '../history/transcript';
import type { Analyst } from '../inspection/analyst';
import type { Inspection } from '../inspection/inspection';
import type { LayerId } from '../prompt/layers';
import type { Request } from '../wire/request';

export interface Inspected {
  readonly request: Request;
  readonly inspection: Inspection;
}

export interface Size {
  readonly tokens: number;
  readonly layers: readonly { readonly layer: LayerId; readonly tokens: number }[];
}

export const sizeOf = ({ tokens, layers }: Inspection): Size => ({
  tokens,
  layers: layers.map(({ layer, tokens }) => ({ layer, tokens })),
});

const mostKeptWhole = 4;

/** Inspections of a chat's sent rounds, made from the log. Only sizes are kept for all, as the texts add up. */
export class RoundInspections {
  private readonly whole = new Map<string, Promise<Inspected>>();
  /** A round that cannot be rebuilt has an entry with no size. */
  private readonly sizes = new Map<string, Size | undefined>();

  constructor(
    private readonly chat: Chat,
    private readonly analyst: Analyst,
  ) {}

  of(round: Round): Promise<Inspected> {
    const inspected = this.whole.get(round.id) ?? this.inspect(round);
    this.whole.delete(round.id);
    this.whole.set(round.id, inspected);
    for (const id of [...this.whole.keys()].slice(0, -mostKeptWhole)) this.whole.delete(id);
    return inspected;
  }

  sizeOf(round: Round): Size | undefined {
    return this.sizes.get(round.id);
  }

  /** Measures the newest round that has no size yet. False when there is none. */
  async measureNext(rounds: readonly Round[]): Promise<boolean> {
    const round = rounds.findLast(({ id }) => !this.sizes.has(id));
    if (round) await this.inspect(round).catch(() => this.sizes.set(round.id, undefined));
    return round !== undefined;
  }

  private async inspect(round: Round): Promise<Inspected> {
    const request = this.chat.requestOf(round.request);
    const inspection = await this.analyst.inspect(request, round.request.window);
    this.sizes.set(round.id, sizeOf(inspection));
    return { request, inspection };
  }
}
