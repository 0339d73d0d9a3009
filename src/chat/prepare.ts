import { formats } from '../formats/formats';
import type { ModelSettings } from '../formats/model-settings';
import { assumedModel } from '../formats/presets';
import type { Analyst } from '../inspection/analyst';
import type { Inspected } from '../inspection/inspection';
import { windowOf, type Window } from '../models/catalogue';
import { chosenForRedaction, redactedPrints } from '../request/choices';
import { isSwitchedOff, plainText, type Prompt } from '../request/part';
import { requestUrl, seal, sealInTurns } from '../request/seal';
import type { LocalServer } from '../request/sending/local-server';
import { lastingChoices } from '../rounds/lasting-secrets';
import type { RoundInspections } from '../rounds/round-inspections';
import type { Transcript } from '../rounds/transcript';
import { secretsInData } from '../rounds/withhold';
import { giveWay } from '../threads/in-turns';
import { configuredReserve } from '../workspace/config';
import { reasonOf } from '../workspace/errors';
import { toolboxOf, type Environment } from './environment';
import { assemble } from './prompt/assemble';
import type { Staleness } from './prompt/staleness';
import type { Toolbox } from './tools/toolbox';

/** Why a request cannot be sent as it is. */
export interface Obstacle {
  readonly kind: 'noModel' | 'settings' | 'config' | 'untrusted' | 'empty' | 'secret' | 'finding';
  readonly message: string;
}

/** A request that has not been sent, with all that the user needs to decide on it. */
export interface Prepared extends Inspected {
  /** The chat that it is made from, with the draft. */
  readonly transcript: Transcript;
  readonly settings: ModelSettings;
  readonly server?: LocalServer;
  readonly window: Window;
  readonly toolbox: Toolbox;
  readonly prompt: Prompt;
  /** The secrets that were redacted from it. */
  readonly redacted: readonly string[];
  /** What each part that is switched off or locked would add, by its key. */
  readonly spared: ReadonlyMap<string, number>;
  readonly obstacles: readonly Obstacle[];
}

export function promptOf(
  { context = { date: '', parts: [] }, turns, choices }: Transcript,
  tools: Toolbox,
  settings: ModelSettings,
  secrets: readonly string[] = [],
): Prompt {
  return assemble(
    { context, tools, turns, choices: [...choices.values()], secrets },
    requestUrl(settings),
    settings.model,
  );
}

/** A redaction names its secret by a fingerprint, so the secret is found again in each prompt. */
async function redactedPrompt(
  transcript: Transcript,
  tools: Toolbox,
  settings: ModelSettings,
  environment: Environment,
): Promise<Pick<Prepared, 'prompt' | 'redacted'>> {
  const whole = promptOf(transcript, tools, settings);
  const choices = [...lastingChoices(environment), ...transcript.choices.values()];
  if (!redactedPrints(choices).size) return { prompt: whole, redacted: [] };
  const found = await secretsInData(
    environment,
    whole.map(({ content }) => [content, plainText(content)]),
  );
  const redacted = chosenForRedaction(found, choices);
  return { prompt: redacted.length ? promptOf(transcript, tools, settings, redacted) : whole, redacted };
}

export async function prepare(
  transcript: Transcript,
  environment: Environment,
  inspections: RoundInspections,
): Promise<Prepared> {
  const { analyst } = environment;
  const { model, modelProblem } = environment.preferences();
  const sources = environment.sources();
  const settings = model ?? assumedModel;
  const [toolbox, checks, server, configured] = await Promise.all([
    toolboxOf(environment),
    inspections.checks(),
    environment.localServer(settings),
    configuredReserve(sources).then(
      (reserve) => ({ reserve, problem: undefined }),
      (error: unknown) => ({ reserve: undefined, problem: reasonOf(error) }),
    ),
  ]);
  // For a large chat that has just been opened, assembling, sealing and handing it to the worker are each a long step.
  await giveWay();
  const { prompt, redacted } = await redactedPrompt(transcript, toolbox, settings, environment);
  const obstacles: Obstacle[] = [];

  if (modelProblem) obstacles.push({ kind: 'settings', message: modelProblem });
  else if (!model)
    obstacles.push({ kind: 'noModel', message: `No model is set up, so this assumes OpenAI’s ${settings.model}.` });
  const refused = formats[settings.format].refusedOptions?.(settings);
  if (refused) obstacles.push({ kind: 'settings', message: refused });
  if (!sources.trusted) {
    obstacles.push({
      kind: 'untrusted',
      message: 'This workspace is not trusted. You can inspect, but nothing is sent or run.',
    });
  }
  if (configured.problem) obstacles.push({ kind: 'config', message: configured.problem });

  const window = windowOf({ ...settings, window: settings.window ?? server?.window }, configured.reserve);
  await giveWay();
  const request = await sealInTurns(prompt, settings, window.reserve);
  await giveWay();
  const [{ inspection }, spared] = await Promise.all([
    inspections.ofUnsent(request, window, { transcript, checks }),
    sparedBy(prompt, settings, analyst),
  ]);

  const last = prompt.findLast((part) => !part.leftOut)?.content.kind;
  if (last !== 'user' && last !== 'image' && last !== 'result') {
    obstacles.push({
      kind: 'empty',
      message: 'There is nothing for the model to answer. Write a message, or switch one on.',
    });
  }
  for (const { rule, severity, message } of inspection.findings)
    if (severity === 'error') obstacles.push({ kind: rule === 'secret' ? rule : 'finding', message });
  return { inspection, transcript, settings, server, window, toolbox, prompt, redacted, request, spared, obstacles };
}

/** Tools are counted as the provider would render them, in a request of their own. Other parts are counted as text. */
async function sparedBy(prompt: Prompt, settings: ModelSettings, analyst: Analyst): Promise<Map<string, number>> {
  const tools = prompt
    .filter(({ content, leftOut }) => content.kind === 'tool' && leftOut)
    .map((part) => ({ ...part, leftOut: undefined }));
  const texts = prompt.filter(
    (part) => isSwitchedOff(part) && part.content.kind !== 'tool' && part.content.kind !== 'image',
  );
  const [inspection, counts] = await Promise.all([
    tools.length ? analyst.inspect(seal(tools, settings, 1), { reserve: 0 }) : undefined,
    analyst.countTexts(
      settings.model,
      texts.map(({ content }) => plainText(content)),
    ),
  ]);
  const ofTools = inspection?.layers.find(({ layer }) => layer === 'tools')?.parts ?? [];
  return new Map([
    ...ofTools.map(({ key, tokens }) => [key, tokens] as const),
    ...texts.map(({ key }, index) => [key, counts[index] ?? 0] as const),
  ]);
}

/** Our chat's next request, with what has changed in the workspace since the chat read it. */
export interface Live extends Prepared {
  readonly staleness: Staleness;
}
