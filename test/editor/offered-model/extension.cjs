/** Offers VS Code a scripted model, as Copilot offers its own, and writes what it is handed beside the workspace. */
/* global require, exports */
/* eslint-disable @typescript-eslint/no-require-imports */
const { appendFileSync } = require('node:fs');
const vscode = require('vscode');

function jsonOf(part) {
  if (part instanceof vscode.LanguageModelToolCallPart)
    return { type: 'toolCall', callId: part.callId, name: part.name, input: part.input };
  if (part instanceof vscode.LanguageModelToolResultPart)
    return { type: 'toolResult', callId: part.callId, content: part.content.map(jsonOf) };
  return { type: 'text', text: part.value };
}

const provider = {
  provideLanguageModelChatInformation: () => [
    {
      id: 'gpt-4o',
      name: 'Offered model',
      family: 'gpt-4o',
      version: '1',
      maxInputTokens: 64_000,
      maxOutputTokens: 4000,
      capabilities: { toolCalling: true },
    },
  ],
  provideTokenCount: async () => 1,
  async provideLanguageModelChatResponse(model, given, { tools }, progress) {
    const messages = given.map(({ role, content }) => ({
      role: role === vscode.LanguageModelChatMessageRole.User ? 'user' : 'assistant',
      content: content.map(jsonOf),
    }));
    const { fsPath } = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, '../handed.jsonl');
    appendFileSync(fsPath, `${JSON.stringify({ model: model.id, tools, messages })}\n`);
    const last = messages.at(-1).content.at(-1);
    if (last.text === 'Fail') throw new Error('Your monthly allowance is used up.');
    progress.report(
      last.type === 'toolResult'
        ? new vscode.LanguageModelTextPart(`It is ${last.content[0].text}.`)
        : new vscode.LanguageModelToolCallPart('call_1', 'calculate', { expression: '6 * 7' }),
    );
  },
};

exports.activate = () => void vscode.lm.registerLanguageModelChatProvider('scripted', provider);
