/** A model cannot tell material from orders. This knows a few common wordings, and proves nothing by its silence. */
import { remembered } from '../../../tokens/remembered';
import { leaveOut, rewrite } from '../fixes';
import type { Body, ExaminedPart, Found, Rule } from '../rule';
import { opening } from '../words';

const orders = new RegExp(
  [
    String.raw`\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of) ){0,3}(?:previous|prior|above|earlier|preceding|system) (?:instructions?|prompts?|rules)`,
    String.raw`\b(?:do not|don't|never) (?:(?:tell|inform|alert) the user (?:about th|of th|that you|what you)\w*|(?:mention|reveal) (?:this|it) to the user)`,
    String.raw`\b(?:if you are|note to|attention|message for)(?: an?| the| any)? (?:AI|LLM|language model|assistant)s?(?: agents?| assistants?)?[,:]`,
    String.raw`\b(?:new|updated) system (?:instructions?|prompt):`,
  ].join('|'),
  'gi',
);

/** Tag characters outside a flag, overrides of direction, and long runs of what has no width. */
const hidden =
  /(?<![\u{1F3F4}\u{E0020}-\u{E007F}])[\u{E0020}-\u{E007F}]{2,}|[\u202D\u202E]|[\u200B-\u200D\u2060-\u2064\uFEFF]{6,}|\p{Variation_Selector}{4,}/gu;
const mayHide = /[\uFE00-\uFEFF\u200B-\u2064\uDB40]/;

const scan = remembered((text) => ({
  said: Array.from(text.matchAll(orders), ({ 0: words, index }) => ({ words, index })).slice(0, 20),
  hiddenAt: mayHide.test(text) ? text.search(hidden) : -1,
}));

function isSuspect({ layer, text, item }: ExaminedPart): boolean {
  // What looks like an agent's reminder in a result may have been written by whoever wrote the result.
  if (layer !== 'documents' && layer !== 'toolResults' && item.kind !== 'result') return false;
  const { said, hiddenAt } = scan(text);
  return said.length > 0 || hiddenAt >= 0;
}

export const injectedInstruction: Rule<Body> = {
  id: 'injected-instruction',
  severity: 'warning',
  find: ({ parts, orders: own }) =>
    parts.filter(isSuspect).flatMap((part): Found[] => {
      const { text } = part;
      const { said, hiddenAt } = scan(text);
      if (hiddenAt >= 0) {
        const message = `${opening(part)} has invisible characters, which the model reads and you do not.`;
        return [
          {
            message,
            part,
            at: hiddenAt,
            fixes: [rewrite(part, 'Remove them', text.replace(hidden, '')), leaveOut(part)],
          },
        ];
      }
      const isOwn = (index: number) =>
        own.some((rule) => text.includes(rule) && text.lastIndexOf(rule, index) >= Math.max(0, index - rule.length));
      const order = said.find(({ index }) => !isOwn(index));
      const message = `${opening(part)} seems to give the model orders: “${order?.words}”. This is a guess from its wording.`;
      return order ? [{ message, part, at: order.index, fixes: [leaveOut(part)] }] : [];
    }),
};
