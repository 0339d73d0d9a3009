/** Offers the user's models to Copilot Chat and other extensions. Their requests are captured, and held as the chat's are. */
import * as vscode from 'vscode';
import { argumentsOf, type Content } from '../../formats/content';
import type { ModelSettings } from '../../formats/model-settings';
import type { Reply } from '../../formats/reply';
import { windowOf } from '../../models/catalogue';
import { modelName } from '../../models/options';
import { plainText } from '../../request/part';
import { send, type Progress } from '../../request/sending/send';
import { editorRequest } from '../../sources/editor-models/request';
import { credentialsOfCall } from '../../workspace/credentials';
import { InputError } from '../../workspace/errors';
import { usableModels } from '../settings/settings';
import type { Capturing } from './capturing';

/** For a model whose window nobody knows. VS Code needs a figure. */
const assumedWindow = 32_000;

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
    const settings = usableModels().find((each) => modelName(each) === id);
    if (!settings) throw vscode.LanguageModelError.NotFound(`No model named “${id}” is set up in Context Inspector.`);
    return settings;
  }
  return {
    provideLanguageModelChatInformation: () =>
      usableModels().map((settings) => {
        const { size, reserve } = windowOf({ ...settings, window: windowOf(settings).size ?? assumedWindow });
        const id = modelName(settings);
        const capabilities = { toolCalling: true, imageInput: true };
        return {
          id,
          name: `${id} (inspected)`,
          family: settings.model,
          version: '1',
          maxInputTokens: (size ?? 0) - reserve,
          maxOutputTokens: reserve,
          capabilities,
          isUserSelectable: true,
        };
      }),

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
      const request = editorRequest(
        { messages: messages.map(contentsOf), tools: options.tools ?? [], mustCallTool },
        settings,
      );
      const key = await environment.keyFor(settings.baseUrl);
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
        credentials: credentialsOfCall(request.url, key),
        hold: environment.preferences().hold,
        left: leaving.signal,
        forward: (changed = request) => {
          sending = send(changed, { key, signal: leaving.signal, onProgress });
          return sending;
        },
        refuse: (_, message) => {
          refusal = message;
        },
      });
      const reply = await sending;
      listener.dispose();
      if (refusal) throw vscode.LanguageModelError.Blocked(refusal);
      if (reply?.error) throw new InputError(reply.error);
      for (const output of reply?.stop === 'toolCalls' ? reply.outputs : [])
        if (output.kind === 'call')
          progress.report(new vscode.LanguageModelToolCallPart(output.callId, output.name, argumentsOf(output) ?? {}));
    },
  };
}
