import { roundsOf, type Round, type Transcript } from '../history/transcript';
import { windowOf, type Window } from '../models/catalogue';
import { assumedModel, type ModelSettings } from '../models/settings';
import { assemble } from '../prompt/assemble';
import { plainText, type Prompt } from '../prompt/part';
import type { LocalServer } from '../wire/local-server';
import type { Request } from '../wire/request';
import { requestUrl, seal } from '../wire/seal';
import { configuredReserve } from '../workspace/config';
import { reasonOf } from '../workspace/errors';
import type { Environment } from './environment';
import { outlookOf, type Outlook } from './outlook';
import type { RequestInspections } from './request-inspections';

/** Why a request cannot be sent as it is. */
export interface Obstacle {
  readonly kind: 'noModel' | 'settings' | 'config' | 'untrusted' | 'empty' | 'finding';
  readonly message: string;
}

/** A request that has not been sent, with all that the user needs to decide on it. */
export interface Prepared extends Outlook {
  readonly settings: ModelSettings;
  readonly server?: LocalServer;
  readonly window: Window;
  readonly prompt: Prompt;
  readonly request: Request;
  /** Roughly what each part that is switched off would add, by its id. */
  readonly spared: ReadonlyMap<string, number>;
  readonly obstacles: readonly Obstacle[];
}

export function promptOf(
  { context = { date: '', parts: [] }, turns, choices }: Transcript,
  { tools, preferences }: Environment,
): Prompt {
  const settings = preferences().model ?? assumedModel;
  return assemble({ context, tools, turns, choices: [...choices.values()] }, requestUrl(settings), settings.model);
}

export async function prepare(
  transcript: Transcript,
  environment: Environment,
  inspections: RequestInspections<Round>,
): Promise<Prepared> {
  const { analyst } = environment;
  const { model, modelProblem } = environment.preferences();
  const sources = environment.sources();
  const settings = model ?? assumedModel;
  const prompt = promptOf(transcript, environment);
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

  const server = await environment.localServer(settings);
  const window = windowOf({ ...settings, window: settings.window ?? server?.window }, reserve);
  const request = seal(prompt, settings, window.reserve);
  const switchedOff = prompt.filter((part) => part.switchedOff && part.content.kind !== 'image');
  const [inspection, counts] = await Promise.all([
    analyst.inspect(request, window),
    analyst.countTexts(
      settings.model,
      switchedOff.map(({ content }) => plainText(content)),
    ),
  ]);
  const outlook = await outlookOf({ request, inspection }, roundsOf(transcript), inspections);

  const last = prompt.findLast((part) => !part.leftOut)?.content.kind;
  if (last !== 'user' && last !== 'image' && last !== 'result') {
    obstacles.push({
      kind: 'empty',
      message: 'There is nothing for the model to answer. Write a message, or switch one on.',
    });
  }
  for (const { severity, message } of outlook.inspection.findings)
    if (severity === 'error') obstacles.push({ kind: 'finding', message });
  const spared = new Map(switchedOff.map(({ id }, index) => [id, counts[index] ?? 0]));
  return { ...outlook, settings, server, window, prompt, request, spared, obstacles };
}
