import type { Choice } from '../../request/choices';
import { approvalOf, type Request } from '../../request/request';
import { newId } from '../../rounds/log/entries';
import type { Conversation } from '../conversation';
import type { CapturedChat, Examined } from './captured-chat';
import type { Call } from './incoming';

export type Decision = Examined | 'refused' | 'left' | 'stopped';

/** Another agent's request on hold. As with ours, only an approval that names what is offered lets it go. */
export class Waiting {
  readonly id = newId();
  readonly since = Date.now();
  /** Set once an approval has come for an earlier state of it. */
  changedSinceSeen = false;
  private version = 0;
  private offeredVersion = 0;
  private resolve: (decision: Decision) => void = () => undefined;
  readonly decision = new Promise<Decision>((resolve) => (this.resolve = resolve));

  constructor(
    readonly call: Call,
    readonly chat: CapturedChat,
    readonly conversation: Conversation,
    private readonly original: Request,
    public offered: Examined,
    /** Set when it holds text that the user has refused before. */
    readonly hasRefusedText: boolean,
  ) {
    if (call.left.aborted) this.resolve('left');
    call.left.addEventListener('abort', () => this.resolve('left'));
  }

  /** Two requests with the same bytes need an approval each. */
  get approval(): string {
    return `${approvalOf(this.offered.request)} ${this.id}`;
  }

  approve(approval: string): void {
    if (approval === this.approval && this.version === this.offeredVersion) this.resolve(this.offered);
    else this.changedSinceSeen ||= approval.endsWith(this.id);
  }

  refuse(why: 'refused' | 'stopped' = 'refused'): void {
    this.resolve(why);
  }

  /** Nothing can be approved until the newest change is worked in. */
  async rebuild(shared: readonly Choice[]): Promise<void> {
    const own = ++this.version;
    const examined = await this.chat.examine(this.original, this.conversation, shared);
    if (own === this.version) [this.offered, this.offeredVersion] = [examined, own];
  }

  /** The choice, made on this request's parts, in terms that will hold for the client's later ones. */
  lasting(choice: Choice): Choice {
    const { targets, prompt = [] } = this.offered;
    if (choice.kind === 'edit') return { ...choice, target: targets?.get(choice.target) ?? '' };
    if (choice.kind !== 'switch') return choice;
    const ids = new Set(choice.parts ?? [choice.target]);
    return {
      ...choice,
      parts: prompt.flatMap(({ key, layer }) =>
        ids.has(key) || ids.has(`layer:${layer}`) ? (targets?.get(key) ?? []) : [],
      ),
    };
  }
}
