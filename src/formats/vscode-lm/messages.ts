/** What our chat hands to `vscode.lm`, as JSON. Each kind of part stands for one of VS Code's classes. */
import * as z from 'zod';

const text = z.object({ type: z.literal('text'), text: z.string() });
const json = z.record(z.string(), z.unknown());

const partSchema = z.discriminatedUnion('type', [
  text,
  z.object({ type: z.literal('data'), mimeType: z.string(), base64: z.string() }),
  z.object({ type: z.literal('toolCall'), callId: z.string(), name: z.string(), input: json }),
  z.object({ type: z.literal('toolResult'), callId: z.string(), content: z.array(text) }),
]);
export type EditorPart = z.infer<typeof partSchema>;

export const editorBodySchema = z.object({
  model: z.string(),
  tools: z.array(z.object({ name: z.string(), description: z.string(), inputSchema: json })).optional(),
  messages: z.array(z.object({ role: z.enum(['user', 'assistant']), content: z.array(partSchema) })),
  modelOptions: json.optional(),
});
export type EditorBody = z.infer<typeof editorBodySchema>;

/** What comes back: the reply's parts, and then its end or an error. */
export type EditorEvent = Extract<EditorPart, { type: 'text' | 'toolCall' }> | { type: 'end' } | { error: string };
