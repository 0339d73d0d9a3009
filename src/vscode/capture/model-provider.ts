/** Offers the user's models to Copilot Chat and other extensions. Their requests are captured, and held as the chat's are. */
import * as vscode from 'vscode';
import { argumentsOf, type Content } from '../../formats/content';
import { editorFormatId } from '../../formats/formats';
import type { ModelSettings } from '../../formats/model-settings';
import type { Reply } from '../../formats/reply';
import { familyOf } from '../../models/billing';
import { windowOf } from '../../models/catalogue';
import { modelName } from '../../models/options';
import { plainText } from '../../request/part';
import { credentialsFor, secretsOfCall } from '../../request/sending/credentials';
import { withSetUpAdvice } from '../../request/sending/failure';
import { send, type Progress } from '../../request/sending/send';
import { originOf } from '../../rounds/turns';
import { editorRequest } from '../../sources/editor-models/request';
import { SignedTurns } from '../../sources/editor-models/signed-turns';
import { InputError } from '../../workspace/errors';
import { usableModels } from '../settings/settings';
import type { Capturing } from './capturing';

/** For a model whose window nobody knows. VS Code needs a figure. */
const assumedWindow = 32_000;

/** A model that VS Code offers us is not offered back to it. */
const offeredModels = () => usableModels().filter(({ format }) => format !== editorFormatId);

function contentsOf({ role, content }: vscode.LanguageModelChatRequestMessage): Content[] {
  // The system role is not in the stable API, though Copilot Chat uses it.
  const kind =
    role === vscode.LanguageModelChatMessageRole.User
      ? 'user'
      : role === vscode.LanguageModelChatMessageRole.Assistant
        ? 'text'
        : 'system';
  const textOf = (part: unknown): string[] => {
    if (part instanceof vscode.LanguageModelTextPart) return [part.value];
    if (part instanceof vscode.LanguageModelPromptTsxPart) return [JSON.stringify(part.value)];
    return part instanceof vscode.LanguageModelDataPart && /^text\/|json$/.test(part.mimeType)
      ? [new TextDecoder().decode(part.data)]
      : [];
  };
  const imageOf = (part: unknown): Content[] =>
    part instanceof vscode.LanguageModelDataPart && part.mimeType.startsWith('image/')
      ? [{ kind: 'image', mediaType: part.mimeType, base64: Buffer.from(part.data).toString('base64') }]
      : [];
  return content.flatMap((part): Content[] => {
    if (part instanceof vscode.LanguageModelToolCallPart)
      return [{ kind: 'call', callId: part.callId, name: part.name, arguments: JSON.stringify(part.input) }];
    if (part instanceof vscode.LanguageModelToolResultPart) {
      const texts = part.content.flatMap((each) =>
        imageOf(each).length ? '[An image is left out here.]' : textOf(each),
      );
      return [{ kind: 'result', callId: part.callId, text: texts.join('\n'), failed: false }];
    }
    return [...textOf(part).flatMap((text): Content[] => (text.trim() ? [{ kind, text }] : [])), ...imageOf(part)];
  });
}

export function modelProvider({
  capture,
  environment,
}: Capturing): Omit<vscode.LanguageModelChatProvider, 'onDidChangeLanguageModelChatInformation'> {
  function settingsOf({ id }: vscode.LanguageModelChatInformation): ModelSettings {
    const settings = offeredModels().find((each) => modelName(each) === id);
    if (!settings) throw vscode.LanguageModelError.NotFound(`No model named “${id}” is set up in Context Inspector.`);
    return settings;
  }
  async function informationOn(settings: ModelSettings): Promise<vscode.LanguageModelChatInformation> {
    const loaded = settings.window ?? (await environment.localServer(settings))?.window;
    const size = loaded ?? windowOf(settings).size ?? assumedWindow;
    const { reserve } = windowOf({ ...settings, window: size });
    const id = modelName(settings);
    const information = {
      id,
      name: `${id} (inspected)`,
      family: settings.model,
      version: '1',
      maxInputTokens: Math.min(size - reserve, familyOf(settings.model).mostInput ?? Infinity),
      maxOutputTokens: reserve,
      capabilities: { toolCalling: true, imageInput: true },
      isUserSelectable: true,
    };
    return information;
  }
  const signedTurns = new SignedTurns();
  return {
    provideLanguageModelChatInformation: () => Promise.all(offeredModels().map(informationOn)),

    async provideTokenCount(model, input) {
      const texts = typeof input === 'string' ? [input] : contentsOf(input).map(plainText);
      return (await environment.analyst.countTexts(settingsOf(model).model, texts)).reduce(
        (sum, count) => sum + count,
        0,
      );
    },

    async provideLanguageModelChatResponse(model, messages, options, progress, cancellation) {
      if (!vscode.workspace.isTrusted)
        throw new InputError('This workspace is not trusted, so nothing is sent from it.');
      const settings = settingsOf(model);
      const mustCallTool = options.toolMode === vscode.LanguageModelChatToolMode.Required;
      const origin = originOf(settings.baseUrl, settings.model);
      const contents = messages.map((message) => signedTurns.restored(origin, contentsOf(message)));
      const request = editorRequest({ messages: contents, tools: options.tools ?? [], mustCallTool }, settings);
      const credentials = await credentialsFor(settings, environment.keyFor);
      const leaving = new AbortController();
      const listener = cancellation.onCancellationRequested(() => leaving.abort());
      let reported = 0;
      let refusal = '';
      let sending: Promise<Reply> | undefined;
      const onProgress = ({ outputs }: Progress) => {
        const text = outputs.map((output) => (output.kind === 'text' ? output.text : '')).join('');
        if (text.length > reported) progress.report(new vscode.LanguageModelTextPart(text.slice(reported)));
        reported = Math.max(reported, text.length);
      };
      await capture.take({
        format: settings.format,
        url: request.url,
        headers: request.headers,
        bytes: Buffer.from(request.body),
        credentials: secretsOfCall(request.url, credentials),
        hold: environment.preferences().hold,
        left: leaving.signal,
        forward: (changed = request) => {
          sending = send(changed, { ...credentials, signal: leaving.signal, onProgress });
          return sending;
        },
        refuse: (_, message) => {
          refusal = message;
        },
      });
      const reply = await sending;
      listener.dispose();
      if (refusal) throw vscode.LanguageModelError.Blocked(refusal);
      if (reply?.error) throw new InputError(withSetUpAdvice(reply.error, reply.needsSetUp));
      signedTurns.keep(origin, reply?.outputs ?? []);
      for (const output of reply?.stop === 'toolCalls' ? reply.outputs : [])
        if (output.kind === 'call')
          progress.report(new vscode.LanguageModelToolCallPart(output.callId, output.name, argumentsOf(output) ?? {}));
    },
  };
}
