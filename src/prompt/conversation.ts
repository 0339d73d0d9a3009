import { argumentsOf, type Call, type Output } from './output';
import { excerpt, partOf, withNote, type Part, type Snapshot } from './part';

export interface UserTurn {
  readonly kind: 'user';
  readonly id: string;
  readonly text: string;
  readonly documents: readonly Snapshot[];
  /** Added at a hold, to steer a question that is already being answered. */
  readonly note?: boolean;
}

export interface ToolResult {
  readonly text: string;
  readonly failed: boolean;
}

export interface ModelTurn {
  readonly kind: 'model';
  readonly id: string;
  readonly round: number;
  /** The URL and model that answered. Only they can take the reply's native fields back. */
  readonly origin: string;
  readonly outputs: readonly Output[];
  /** Why none of the outputs goes back to the model. */
  readonly unusable?: string;
  /** By the index of the call among the outputs. */
  readonly results: ReadonlyMap<number, ToolResult>;
}

export type Turn = UserTurn | ModelTurn;

export const originOf = (url: string, model: string): string => `${url} ${model}`;
export const messagePartId = (turnId: string): string => `${turnId}/text`;
export const resultPartId = (turnId: string, index: number): string => `${turnId}/${index}/result`;

export function callLabel(call: Pick<Call, 'name' | 'arguments'>): string {
  const subject = Object.values(argumentsOf(call) ?? {}).find((value) => typeof value === 'string');
  return subject ? `${call.name} “${excerpt(subject, 48)}”` : call.name;
}

/** The latest question and its notes are the user's message. All earlier ones are conversation. */
export function conversationParts(turns: readonly Turn[], origin: string): Part[] {
  const question = turns.findLastIndex((turn) => turn.kind === 'user' && !turn.note);
  return turns.flatMap((turn, index) =>
    turn.kind === 'user' ? userParts(turn, index >= question) : modelParts(turn, turn.origin === origin),
  );
}

function userParts({ id, text, documents, note }: UserTurn, current: boolean): Part[] {
  const parts = documents.map((document) => partOf(document, 'user'));
  if (!text.trim()) return parts;
  const layer = current ? 'message' : 'conversation';
  const message = partOf({ id: messagePartId(id), layer, label: excerpt(text), author: 'you', text }, 'user');
  return [...parts, note ? withNote(message, 'note') : message];
}

const missingResult: ToolResult = { text: 'This call was interrupted and has no result.', failed: true };

function modelParts(turn: ModelTurn, sameOrigin: boolean): Part[] {
  const notes = [`round ${turn.round}`];
  const said: Part[] = [];
  const results: Part[] = [];
  turn.outputs.forEach((output, index) => {
    const id = `${turn.id}/${index}`;
    const content = sameOrigin ? output : { ...output, native: undefined };
    const part = { id, layer: 'conversation', author: 'model', notes, content, leftOut: turn.unusable } as const;
    if (content.kind === 'text') {
      said.push({ ...part, label: excerpt(content.text) });
    } else if (content.kind === 'call') {
      const resultId = resultPartId(turn.id, index);
      const label = callLabel(content);
      said.push(withValidArguments({ ...part, label, needs: resultId }, content));
      if (turn.unusable) return;
      const result = { kind: 'result', callId: content.callId, ...(turn.results.get(index) ?? missingResult) } as const;
      const author = turn.results.has(index) ? 'tool' : 'extension';
      results.push({ id: resultId, layer: 'toolResults', label, author, notes, content: result, needs: id });
    } else {
      const refused = sameOrigin ? 'the provider does not take it back' : 'another model wrote it';
      const leftOut = turn.unusable ?? (content.native ? undefined : refused);
      const label = content.kind === 'other' ? content.type : 'Reasoning';
      said.push({ ...part, label, leftOut, ...(content.kind === 'reasoning' && { needs: `${turn.id}/${index + 1}` }) });
    }
  });
  return [...said, ...results];
}

/** Servers refuse a history whose arguments do not parse. The call's result quotes what the model really wrote. */
function withValidArguments(part: Part, call: Call): Part {
  if (call.arguments.trim() && argumentsOf(call)) return part;
  const emptied = { ...part, content: { ...call, arguments: '{}' } };
  return call.arguments.trim() ? withNote(emptied, 'malformed arguments, sent as {}') : emptied;
}
