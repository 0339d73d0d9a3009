import type { Content } from '../../formats/content';
import { formats } from '../../formats/formats';
import type { ModelSettings } from '../../formats/model-settings';
import { familyOf } from '../../models/billing';
import { windowOf } from '../../models/catalogue';
import type { Part } from '../../request/part';
import type { Request } from '../../request/request';
import { seal } from '../../request/seal';

/** What another extension asks of one of the user's models through `vscode.lm`, without VS Code's own types. */
export interface EditorQuestion {
  readonly messages: readonly (readonly Content[])[];
  readonly tools: readonly { readonly name: string; readonly description: string; readonly inputSchema?: object }[];
  readonly mustCallTool: boolean;
}

export function editorRequest({ messages, tools, mustCallTool }: EditorQuestion, settings: ModelSettings): Request {
  const definitions = tools.map(({ name, description, inputSchema }): Content => ({
    kind: 'tool',
    name,
    description,
    parameters: { type: 'object', properties: {}, ...inputSchema },
  }));
  const needsCall = mustCallTool && tools.length > 0;
  const forced = needsCall ? formats[settings.format].requireCall?.(settings.model) : undefined;
  // A model that cannot be made to call a tool is asked to.
  const asking: Content[] = needsCall && !forced ? [{ kind: 'user', text: 'Reply by calling one of the tools.' }] : [];
  // Capture labels the body as it does any other program's, so these parts only carry the content.
  const { rules, bindsThinking } = familyOf(settings.model);
  const parts = [definitions, ...messages, asking].flat().map((content, index): Part => {
    // The caller may have changed what came before the thinking.
    const unbound = content.kind === 'reasoning' && bindsThinking;
    return { key: String(index), layer: 'conversation', label: '', author: '', content, unbound };
  });
  const extraBody = { ...settings.extraBody, ...forced } as ModelSettings['extraBody'];
  // Claude cannot be made to call a tool while it thinks.
  const reasoningEffort = forced && rules.maker === 'anthropic' ? undefined : settings.reasoningEffort;
  const sealed = seal(parts, { ...settings, extraBody, reasoningEffort }, windowOf(settings).reserve);
  return { ...sealed, headers: { ...sealed.headers, 'user-agent': 'VS Code' } };
}
