import type { ModelSettings } from '../../formats/model-settings';
import type { Analyst } from '../../inspection/analyst';
import { inputLimitOf } from '../../inspection/fit';
import type { Inspection } from '../../inspection/inspection';
import type { Window } from '../../models/catalogue';
import { plainText, type Part, type Prompt } from '../../request/part';
import { seal } from '../../request/seal';
import { segmented } from '../../request/segments';

/** These are more than any family's rules give. */
const mostTokens = { ofByte: 3, aroundPart: 50, aroundRequest: 2000 };

interface Measured {
  /** The settings that it was sealed with, as JSON. */
  readonly settings: string;
  readonly tokens: number;
  /** What each part that was sent held, by its key. */
  readonly contents: ReadonlyMap<string, string>;
}

const contentOf = ({ content }: Part) => (content.kind === 'image' ? content.base64 : plainText(content));

/**
 * Measures a draft's prompt only if it may pass the window. It cannot have grown by more than what has changed since it
 * was last measured, so a keystroke far from the window costs no second count.
 */
export class SizeGauge {
  private last: Measured | undefined;

  constructor(private readonly analyst: Analyst) {}

  async measureIfNear(prompt: Prompt, settings: ModelSettings, window: Window): Promise<Inspection | undefined> {
    const limit = inputLimitOf({ model: settings.model, window });
    const sent = prompt.filter(({ leftOut }) => !leftOut);
    const sealedWith = JSON.stringify(settings);
    if (!limit || mostTokensOf(sent, sealedWith, this.last) <= limit.tokens) return undefined;
    const inspection = await this.analyst.inspectUnsent(segmented(seal(prompt, settings, window.reserve)), window);
    const contents = new Map(sent.map((part) => [part.key, contentOf(part)]));
    this.last = { settings: sealedWith, tokens: inspection.tokens, contents };
    return inspection;
  }
}

function mostTokensOf(sent: Prompt, settings: string, last: Measured | undefined): number {
  const known = last?.settings === settings ? last : undefined;
  // The settings may add to the body, as a response format does.
  let tokens = mostTokens.aroundRequest + (known?.tokens ?? settings.length * mostTokens.ofByte);
  for (const part of sent) {
    const content = contentOf(part);
    if (known?.contents.get(part.key) === content) continue;
    // An image's bytes say nothing of its tokens.
    if (part.content.kind === 'image') return Infinity;
    tokens += mostTokens.aroundPart + Buffer.byteLength(content) * mostTokens.ofByte;
  }
  return tokens;
}
