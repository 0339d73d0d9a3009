import type { ModelOptions } from '../../models/options';
import { argumentsOf } from '../content';
import {
  encodeTools,
  isSystem,
  isUsersTurn,
  joinTexts,
  messageRuns,
  shareResult,
  turnsOf,
  type BodyWriter,
  type Encodable,
  type Run,
} from '../encoding';
import { generationOf } from './models';

/** Google documents this value for a call that no Gemini model made, and so has no signature. */
const noSignature = 'skip_thought_signature_validator';

/** Gemini 2.5 takes a number of tokens in place of a level. These are the ones that Google maps the levels to. */
const thinkingBudgets: Record<string, number | undefined> = {
  none: 0,
  minimal: 1024,
  low: 1024,
  medium: 8192,
  high: 24_576,
};

export function encodeGemini(parts: readonly Encodable[], settings: ModelOptions, writer: BodyWriter): object {
  const system = parts.filter(isSystem);
  const functionDeclarations = encodeTools(
    parts,
    writer,
    // `parameters` takes only a small part of JSON Schema.
    ({ parameters, ...tool }) => ({ ...tool, parametersJsonSchema: parameters }),
    'tools[0].functionDeclarations',
  );
  // A result names its tool, and has an id only if the model gave its call one.
  const calls = new Map(
    parts.flatMap(({ content }) =>
      content.kind === 'call' ? [[content.callId, { id: content.native?.id, name: content.name }]] : [],
    ),
  );
  const needsSignatures = generationOf(settings.model) >= 3;

  function part(run: Run, path: string, isFirstCall: boolean): object | undefined {
    const { key, content } = run[0];
    writer.place(key, { path });
    switch (content.kind) {
      case 'user':
        return { text: joinTexts(run, `${path}.text`, writer) };
      case 'text':
        return { text: joinTexts(run, `${path}.text`, writer), ...content.native };
      case 'image':
        return { inlineData: { mimeType: content.mediaType, data: writer.text([content.base64]) } };
      case 'call':
        return {
          functionCall: { ...calls.get(content.callId), args: argumentsOf(content) },
          thoughtSignature:
            content.native?.thoughtSignature ?? (isFirstCall && needsSignatures ? noSignature : undefined),
        };
      case 'result': {
        const field = content.failed ? 'error' : 'output';
        const text = joinTexts(run, `${path}.functionResponse.response.${field}`, writer);
        return { functionResponse: { ...calls.get(content.callId), response: { [field]: text } } };
      }
      default:
        return 'native' in content ? content.native : undefined;
    }
  }

  // Vertex wants a turn of results to have as many parts as there were calls, so a note gets a turn of its own.
  const turns = turnsOf(parts).flatMap((turn) => messageRuns(turn, (a, b) => isResult(a) === isResult(b)));
  return {
    tools: functionDeclarations && [{ functionDeclarations }],
    systemInstruction: system.length
      ? { parts: [{ text: joinTexts(system, 'systemInstruction.parts[0].text', writer) }] }
      : undefined,
    contents: turns.map((turn, at) => {
      const firstCall = turn.find(({ content }) => content.kind === 'call');
      return {
        role: isUsersTurn(turn[0]) ? 'user' : 'model',
        parts: messageRuns(turn, shareResult).map((run, index) =>
          part(run, `contents[${at}].parts[${index}]`, run[0] === firstCall),
        ),
      };
    }),
    generationConfig: {
      maxOutputTokens: settings.maxOutputTokens,
      temperature: settings.temperature,
      thinkingConfig: thinkingConfigFor(settings),
    },
  };
}

const isResult = ({ content }: Encodable) => content.kind === 'result';

/** From 2.5 on the models think, and show it only when they are asked to. */
function thinkingConfigFor({ model, reasoningEffort: effort }: ModelOptions): object | undefined {
  const generation = generationOf(model);
  if (generation < 2.5 || /image|tts/.test(model)) return undefined;
  if (effort === 'none') return { thinkingBudget: 0 };
  if (generation >= 3) return { includeThoughts: true, thinkingLevel: effort };
  // Flash-Lite does not think unless it is given a budget, and Vertex then refuses to show thoughts.
  if (!effort && model.includes('lite')) return undefined;
  return { includeThoughts: true, thinkingBudget: thinkingBudgets[effort ?? ''] };
}
