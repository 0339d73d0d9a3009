import * as z from 'zod';
import type { Snapshot, ToolDefinition } from '../../request/part';
import type { FileChange, ToolResult } from '../../rounds/turns';
import { describeIssues, InputError } from '../../workspace/errors';
import type { Workspace } from '../../workspace/workspace';
import type { Hit } from '../retrieval/rank';

export type Input = Record<string, unknown>;

/** What a tool must have the user's permission for. */
export interface Permission {
  readonly title: string;
  /** The exact command, address or arguments. */
  readonly subject: string;
  /** What "allow for this chat", and the setting that allows always, name. Without one the user is asked each time. */
  readonly scope?: string;
  /** Shown as a diff. */
  readonly change?: { readonly file: string; readonly before: string; readonly after: string };
}

/** Changes files as the user's editor would, so that their encoding and line ends stay. Offsets count `\n` line ends. */
export interface FileEditor {
  replace(file: string, text: string, offset: number, length: number, replacement: string): Promise<void>;
  create(file: string, text: string): Promise<void>;
  remove(file: string): Promise<void>;
}

export interface ToolContext {
  readonly workspace: Workspace;
  readonly signal: AbortSignal;
  readonly editor: FileEditor;
  /** Returns only if the user allows it. */
  readonly permit: (permission: Permission) => Promise<void>;
  readonly onOutput: (piece: string) => void;
  /** The digest of a file's text as the model last saw it in this chat. */
  readonly lastSeen: (file: string) => string | undefined;
  readonly search: (query: string, top: number) => Promise<Hit[]>;
  /** The descriptions of skills in this chat's context. */
  readonly skills: readonly Snapshot[];
  readonly personalMemory: string;
}

export interface Outcome extends Pick<ToolResult, 'text' | 'saw' | 'quoted'> {
  readonly failed?: boolean;
  readonly change?: FileChange;
}

export interface Tool extends ToolDefinition {
  /** Whether read-only mode leaves it out. */
  readonly acts: boolean;
  /** Absent for a tool that the user answers. It throws a reason for the model when it cannot do its work. */
  readonly run?: (input: Input, context: ToolContext) => Promise<Outcome | string>;
}

export const callText = (name: string, input: Input): string => `${name}(${JSON.stringify(input)})`;

/** An error that teaches: the rule that was broken, the remedy, and the very call to make next. */
export class Refusal extends InputError {
  constructor(rule: string, remedy: string, name: string, input: Input) {
    super(`${rule}. ${remedy}: ${callText(name, input)}`);
  }
}

/** One schema gives both the definition that the model reads and the check of what it sends. */
export function defineTool<Schema extends z.ZodObject>(tool: {
  name: string;
  description: string;
  acts?: boolean;
  input: Schema;
  run: (input: z.infer<Schema>, context: ToolContext) => Promise<Outcome | string> | string;
}): Tool {
  // Bounds are checked here and need no tokens in the prompt.
  const { $schema: _dialect, ...parameters } = z.toJSONSchema(tool.input, {
    io: 'input',
    override: ({ jsonSchema }) => {
      delete jsonSchema.minimum;
      delete jsonSchema.maximum;
    },
  });
  const { name, description, acts = false } = tool;
  return {
    name,
    description,
    parameters,
    acts,
    author: 'extension',
    async run(input, context) {
      const parsed = tool.input.safeParse(input);
      if (!parsed.success)
        throw new InputError(`the arguments do not fit the schema (${describeIssues(parsed.error)})`);
      return tool.run(parsed.data, context);
    },
  };
}
