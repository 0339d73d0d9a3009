import * as z from 'zod';
import type { ToolResult } from '../prompt/conversation';
import { argumentsOf, type Call } from '../prompt/output';
import { excerpt, type ToolDefinition } from '../prompt/part';
import { describeIssues, InputError, reasonOf } from '../workspace/errors';
import type { Workspace } from '../workspace/workspace';

export interface ToolContext {
  readonly workspace: Workspace;
  readonly signal: AbortSignal;
}

export interface Tool extends ToolDefinition {
  /** Returns the text for the model, or throws a reason for it. */
  readonly run: (input: Record<string, unknown>, context: ToolContext) => Promise<string>;
}

/** One schema gives both the definition that the model reads and the check of what it sends. */
export function defineTool<Schema extends z.ZodObject>(tool: {
  name: string;
  description: string;
  input: Schema;
  run: (input: z.infer<Schema>, context: ToolContext) => Promise<string> | string;
}): Tool {
  // Bounds are checked here and need no tokens in the prompt.
  const { $schema: _dialect, ...parameters } = z.toJSONSchema(tool.input, {
    io: 'input',
    override: ({ jsonSchema }) => {
      delete jsonSchema.minimum;
      delete jsonSchema.maximum;
    },
  });
  return {
    name: tool.name,
    description: tool.description,
    parameters,
    async run(input, context) {
      // Many models write null for an input that they mean to leave out.
      const parsed = tool.input.safeParse(
        Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)),
      );
      if (!parsed.success)
        throw new InputError(`the arguments do not fit the schema (${describeIssues(parsed.error)})`);
      return tool.run(parsed.data, context);
    },
  };
}

/** Never throws: every call gets a result, and a failed one tells the model what to do next. */
export async function runCall(call: Call, offered: readonly Tool[], context: ToolContext): Promise<ToolResult> {
  try {
    const tool = offered.find(({ name }) => name === call.name);
    const names = offered.map(({ name }) => name).join(', ') || 'none';
    if (!tool) throw new InputError(`there is no tool named ${JSON.stringify(call.name)}. The tools are: ${names}`);
    const input = argumentsOf(call);
    if (!input)
      throw new InputError(
        `the arguments must be one JSON object, but were: ${excerpt(call.arguments, 300)}. Call it again`,
      );
    return { text: await tool.run(input, context), failed: false };
  } catch (error) {
    return { text: `Error: ${context.signal.aborted ? 'the user stopped this call' : reasonOf(error)}.`, failed: true };
  }
}
