/** We do not ship Gemini's vocabulary, so this is an estimate from o200k, fitted to recordings up to August 2026. */
import { isObject, objectOf, parsedOrNothing } from '../../../formats/json';
import type { Block, Reading, ToolEntry } from '../../../formats/reading';
import { subschemas } from '../../../formats/refusals/schemas';
import type { GoogleRules } from '../../../models/billing';
import { beyondText } from '../beyond-text';
import { doubt, framingRows, sum, type Bill, type Charge, type Counting, type Doubt } from '../bill';

/** Where tools and calls are billed as they are written out for the model. */
const written = { tool: 6, call: 17 };
/** A signature is the encrypted thinking itself, so its length tells roughly how much there was. */
const tokensPerSignatureCharacter = 0.2;

export function billGoogle(reading: Reading, counting: Counting, { generation }: GoogleRules): Bill {
  const { messages, tools, responseFormat } = reading;
  const isVertex = counting.url.includes('/publishers/');
  // Vertex and the older models bill only the words of a tool or a call, without its JSON.
  const billsWords = isVertex || generation === 2;
  const doubts: Doubt[] = [];
  const other = beyondText(reading, counting, doubts);
  const toolCharges = tools.map((item): Charge =>
    item.type === 'hosted'
      ? { item, uncounted: true }
      : { item, text: billsWords ? wordsOfTool(item) : jsonOfTool(item) },
  );
  const charges = messages.flatMap(({ role, blocks }) =>
    blocks.map(
      (item): Charge => other(item, role) ?? { item, role, text: item.kind === 'call' ? wordsOfCall(item) : item.text },
    ),
  );
  const blocks = messages.flatMap((message) => message.blocks);
  const calls = blocks.filter((block) => block.kind === 'call');
  const signed = generation === 3 ? sum(blocks, ({ signature = '' }) => signature.length) : 0;
  const signatures = isVertex ? 0 : Math.round(signed * tokensPerSignatureCharacter);
  const framing = framingRows({
    messages: generation === 2 ? 0 : Math.max(0, messages.length - (isVertex ? 1 : 0)),
    tools: billsWords ? 0 : written.tool * tools.length,
    // A result repeats its tool's name.
    calls: sum(calls, ({ name }) => counting.count(name) + (billsWords ? 1 : written.call)),
    signatures,
  });

  const ofText = sum(charges, ({ text = '' }) => counting.count(text));
  const ofTools = sum(toolCharges, ({ text = '' }) => counting.count(text)) + sum(calls, () => written.call);
  doubts.push(doubt('Gemini’s text is estimated from another vocabulary.', 2 + ofText * 0.06, 3 + ofText * 0.2));
  if (ofTools)
    doubts.push(
      doubt('What Gemini bills for tools and calls varies by model and host.', ofTools * 0.6, 20 + ofTools * 0.6),
    );
  if (signatures) {
    const reason = 'The thinking behind a signature is estimated from its length. Vertex does not report it.';
    doubts.push(doubt(reason, counting.url ? signatures * 0.3 : signatures, signatures * 0.3));
  }
  return {
    // The recordings show no charge for a response format.
    charges: [...toolCharges, ...(responseFormat ? [{ item: responseFormat, tokens: 0 }] : []), ...charges],
    framing,
    doubts,
    toolText: toolCharges.flatMap(({ text }) => text ?? []).join('\n'),
  };
}

/** What says nothing is left out. */
const jsonOfTool = ({ name, description, schema }: ToolEntry) =>
  JSON.stringify({ name, description: description || undefined, parameters: schema }, (key, value: unknown) =>
    value === false && key === 'additionalProperties' ? undefined : value,
  );

function wordsOfTool({ name, description, schema }: ToolEntry): string {
  return [name, description, ...wordsOfSchema(schema)].join(' ');
}

const wordsOfSchema = (schema: unknown) =>
  [...subschemas(schema)].flatMap(({ schema: each }) => [
    ...Object.keys(objectOf(each.properties)),
    ...wordsOf([each.description, each.enum, each.required, each.type]),
  ]);

const wordsOfCall = ({ name, text }: Extract<Block, { kind: 'call' }>) =>
  [name, ...wordsOf(parsedOrNothing(text))].join(' ');

function wordsOf(json: unknown): string[] {
  if (Array.isArray(json)) return json.flatMap(wordsOf);
  if (isObject(json)) return Object.entries(json).flatMap(([key, value]) => [key, ...wordsOf(value)]);
  if (json === undefined) return [];
  return [typeof json === 'string' ? json : JSON.stringify(json)];
}
