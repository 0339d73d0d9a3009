import * as z from 'zod';
import { layerIds } from './layers';
import type { Output } from './output';

export const linesSchema = z.tuple([z.int().positive(), z.int().positive()]);
export type Lines = z.infer<typeof linesSchema>;

/** What is said about a part, as opposed to what it says. */
export const partInfoSchema = z.object({
  /** The same in every round of a chat, so that choices and comparisons can name it. */
  id: z.string(),
  layer: z.enum(layerIds),
  label: z.string(),
  author: z.string(),
  source: z.object({ file: z.string(), path: z.string(), lines: linesSchema.optional() }).optional(),
  notes: z.array(z.string()).optional(),
  /** Why the part is not sent. */
  leftOut: z.string().optional(),
  /** Set when it is left out by the user's choice, and so can be switched on again. */
  switchedOff: z.boolean().optional(),
});
export type PartInfo = z.infer<typeof partInfoSchema>;

/** A part taken from the workspace, in the form in which a chat freezes it. */
export const snapshotSchema = partInfoSchema.extend({ text: z.string() });
export type Snapshot = z.infer<typeof snapshotSchema>;

export interface ToolDefinition {
  readonly name: string;
  readonly description: string;
  readonly parameters: Readonly<Record<string, unknown>>;
}

export type Content =
  | { readonly kind: 'system'; readonly text: string }
  | { readonly kind: 'user'; readonly text: string }
  | ({ readonly kind: 'tool' } & ToolDefinition)
  | { readonly kind: 'result'; readonly callId: string; readonly text: string; readonly failed: boolean }
  | Output;

export interface Part extends PartInfo {
  readonly content: Content;
  /** The id of a part without which a provider refuses this one. */
  readonly needs?: string;
}

/** The parts in order. Those left out keep their place, with the reason. */
export type Prompt = readonly Part[];

export function partOf({ text, ...info }: Snapshot, kind: 'system' | 'user'): Part {
  return { ...info, content: { kind, text } };
}

export const withNote = <T extends PartInfo>(part: T, note: string): T => ({
  ...part,
  notes: [...(part.notes ?? []), note],
});

/** One short line to stand for a longer text. */
export function excerpt(text: string, length = 60): string {
  const characters = Array.from(
    text
      .trimStart()
      .slice(0, length * 4)
      .replace(/\s+/g, ' ')
      .trimEnd(),
  );
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}
