import type { Transcript } from '../history/transcript';
import type { Inspection } from '../inspection/inspection';
import { assumedModel, type ModelSettings } from '../models/settings';
import { windowOf, type Window } from '../models/window';
import { assemble } from '../prompt/assemble';
import { originOf } from '../prompt/conversation';
import type { Content, Prompt } from '../prompt/part';
import type { Request } from '../wire/request';
import { requestUrl, seal } from '../wire/seal';
import { configuredReserve } from '../workspace/config';
import { reasonOf } from '../workspace/errors';
import type { Environment } from './environment';

/** Why a request cannot be sent as it is. */
export interface Obstacle {
  readonly kind: 'noModel' | 'settings' | 'config' | 'untrusted' | 'empty' | 'finding';
  readonly message: string;
}

/** A request that has not been sent, with all that the user needs to decide on it. */
export interface Prepared {
  readonly settings: ModelSettings;
  readonly window: Window;
  readonly prompt: Prompt;
  readonly request: Request;
  readonly inspection: Inspection;
  /** Roughly what each part that is switched off would add, by its id. */
  readonly spared: ReadonlyMap<string, number>;
  readonly obstacles: readonly Obstacle[];
}

export async function prepare(transcript: Transcript, environment: Environment): Promise<Prepared> {
  const { analyst, tools } = environment;
  const { model, modelProblem } = environment.preferences();
  const sources = environment.sources();
  const settings = model ?? assumedModel;
  const obstacles: Obstacle[] = [];

  if (modelProblem) obstacles.push({ kind: 'settings', message: modelProblem });
  else if (!model)
    obstacles.push({ kind: 'noModel', message: `No model is set up, so this assumes OpenAI’s ${settings.model}.` });
  if (!sources.trusted) {
    obstacles.push({
      kind: 'untrusted',
      message: 'This workspace is not trusted. You can inspect, but nothing is sent or run.',
    });
  }
  const reserve = await configuredReserve(sources).catch((error: unknown) => {
    obstacles.push({ kind: 'config', message: reasonOf(error) });
    return undefined;
  });

  const { context = { date: '', parts: [] }, turns } = transcript;
  const choices = [...transcript.choices.values()];
  const prompt = assemble({ context, tools, turns, choices }, originOf(requestUrl(settings), settings.model));
  const request = seal(prompt, settings);
  const window = windowOf(settings, reserve);
  const switchedOff = prompt.filter((part) => part.switchedOff);
  const [inspection, counts] = await Promise.all([
    analyst.inspect(request, window),
    analyst.countTexts(
      settings.model,
      switchedOff.map(({ content }) => plainText(content)),
    ),
  ]);

  const last = prompt.findLast((part) => !part.leftOut)?.content.kind;
  if (last !== 'user' && last !== 'result') {
    obstacles.push({
      kind: 'empty',
      message: 'There is nothing for the model to answer. Write a message, or switch one on.',
    });
  }
  for (const { severity, message } of inspection.findings)
    if (severity === 'error') obstacles.push({ kind: 'finding', message });
  const spared = new Map(switchedOff.map(({ id }, index) => [id, counts[index] ?? 0]));
  return { settings, window, prompt, request, inspection, spared, obstacles };
}

/** A part's text before any format has shaped it. */
export function plainText(content: Content): string {
  if (content.kind === 'call') return content.arguments;
  if (content.kind !== 'tool') return 'text' in content ? content.text : '';
  return JSON.stringify({ name: content.name, description: content.description, parameters: content.parameters });
}
