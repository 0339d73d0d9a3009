/** What an inspector shows. Sent rounds look the same in any chat, so a subject says only what lies beyond them. */
import type { Live } from '../../chat/prepare';
import type { Money } from '../../inspection/cost';
import type { Inspected } from '../../inspection/inspection';
import type { Origins } from '../../inspection/origins/origin';
import type { Prompt } from '../../request/part';
import type { OpenChat } from '../../rounds/open-chat';
import type { Round } from '../../rounds/transcript';
import type { InspectorView, RequestView, RoundVerb } from '../screens/inspector';

/** The request that an inspector has on the screen. Texts are read from this, and never from a later one. */
export interface Shown extends Inspected {
  readonly money: Money;
  /** Set for one that was sent. */
  readonly round?: Round;
  /** The request that Changes compares it with. */
  readonly earlier?: Inspected & { readonly name: string };
  /** The parts that can be switched or edited. Absent when none can. */
  readonly prompt?: Prompt;
  /** Absent until the workspace has been searched. */
  readonly origins?: Origins;
  /** Set for our own chat's next request. */
  readonly live?: Live;
}

/** The request after the last round: a draft, one that is held, or an edited copy of a round. */
export interface Unsent extends Pick<InspectorView, 'notices' | 'decision' | 'files' | 'copyOf'> {
  readonly title: string;
  readonly detail: string;
  readonly shown?: Shown;
  readonly providerCount?: RequestView['providerCount'];
  /** The message that is being typed, which is edited where it is typed. */
  readonly typedPart?: string;
}

export interface Subject extends Pick<InspectorView, 'heading' | 'hold' | 'notices' | 'running'> {
  /** Absent while nothing has been captured. */
  readonly open?: OpenChat;
  /** The ids of the rounds whose replies are on their way. */
  readonly replying: ReadonlySet<string>;
  /** In place of those that a chat has. */
  readonly verbs?: readonly RoundVerb[];
  /** In place of a round's number. */
  titleOf?(round: Round): string;
  unsent(): Promise<Unsent | undefined>;
  /** For a chat in which a choice can be made on a round that was sent, the parts that it can be made on. */
  changeableParts?(round: Round): Promise<Prompt>;
  /** What only this kind of chat has beside the request, which is the unsent one unless a round is given. */
  extras?(round: Round | undefined): Promise<Pick<InspectorView, 'tools' | 'review' | 'experiment' | 'batchProgress'>>;
}
