/** The models that other extensions, such as Copilot, offer through `vscode.lm`. */
import * as vscode from 'vscode';
import { editorFormatId } from '../formats/formats';
import { objectOf } from '../formats/json';
import type { ModelSettings } from '../formats/model-settings';
import type { EditorBody, EditorEvent, EditorPart } from '../formats/vscode-lm/messages';
import { editorModelUrl } from '../models/options';
import { reasonOf } from '../workspace/errors';

/** Our own models are offered there too, and need no detour. */
const ownVendor = 'context-inspector';

export async function editorModels(): Promise<ModelSettings[]> {
  const models = await vscode.lm.selectChatModels();
  return models
    .filter(({ vendor }) => vendor !== ownVendor)
    .map(({ name, id, vendor, maxInputTokens }) => ({
      name: `${name} (${vendor})`,
      model: id,
      baseUrl: editorModelUrl(vendor),
      format: editorFormatId,
      window: maxInputTokens || undefined,
    }));
}

function partFor(part: EditorPart): vscode.LanguageModelInputPart {
  switch (part.type) {
    case 'text':
      return new vscode.LanguageModelTextPart(part.text);
    case 'data':
      return vscode.LanguageModelDataPart.image(Buffer.from(part.base64, 'base64'), part.mimeType);
    case 'toolCall':
      return new vscode.LanguageModelToolCallPart(part.callId, part.name, part.input);
    case 'toolResult':
      return new vscode.LanguageModelToolResultPart(part.callId, part.content.map(partFor));
  }
}

function messageFor({ role, content }: EditorBody['messages'][number]): vscode.LanguageModelChatMessage {
  const { User, Assistant } = vscode.LanguageModelChatMessageRole;
  return new vscode.LanguageModelChatMessage(role === 'user' ? User : Assistant, content.map(partFor));
}

const justification = 'To send the request that you have approved in Context Inspector.';

export async function* askEditorModel(
  vendor: string,
  body: EditorBody,
  signal: AbortSignal,
): AsyncGenerator<EditorEvent> {
  const { model: id, messages, tools, modelOptions } = body;
  const [model] = await vscode.lm.selectChatModels({ vendor, id });
  signal.throwIfAborted();
  const cancellation = new vscode.CancellationTokenSource();
  const cancel = () => cancellation.cancel();
  signal.addEventListener('abort', cancel);
  try {
    if (!model) throw new Error(`VS Code does not offer ${id} now. Sign in to ${vendor}, or pick another model.`);
    const { stream } = await model.sendRequest(
      messages.map(messageFor),
      { tools, modelOptions, justification },
      cancellation.token,
    );
    for await (const part of stream) {
      if (part instanceof vscode.LanguageModelTextPart) yield { type: 'text', text: part.value };
      else if (part instanceof vscode.LanguageModelToolCallPart)
        yield { type: 'toolCall', callId: part.callId, name: part.name, input: objectOf(part.input) };
    }
    // A provider that is cancelled ends its stream as if the reply were whole.
    if (!signal.aborted) yield { type: 'end' };
  } catch (error) {
    yield { error: reasonOf(error) };
  } finally {
    signal.removeEventListener('abort', cancel);
    cancellation.dispose();
  }
}
