/** The configuration's tool rules and groups. */
import * as z from 'zod';

function isPattern(source: string): boolean {
  try {
    new RegExp(source);
    return true;
  } catch {
    return false;
  }
}

const callPattern = {
  tool: z.string().describe('The tool’s name, as the Tools tab shows it.'),
  arguments: z
    .record(z.string(), z.string().refine(isPattern, 'must be a regular expression'))
    .optional()
    .describe('A regular expression for each argument that must match.'),
};

export const ruleSchema = z
  .strictObject({
    ...callPattern,
    after: z
      .strictObject({ ...callPattern, withinHours: z.number().positive().optional() })
      .optional()
      .describe('An earlier call, in any chat of this workspace. The rule fires only if that has not happened.'),
    level: z
      .enum(['hint', 'suggestion', 'requirement', 'stop'])
      .describe(
        'A hint or suggestion is added to the result. A requirement blocks the call until it is met, and a stop always does.',
      ),
    text: z.string().min(1).describe('What the model reads when the rule fires.'),
  })
  .refine(({ level, after }) => level !== 'requirement' || after, 'a requirement needs `after`, the call that meets it')
  .refine(({ level, after }) => level !== 'stop' || !after, 'a stop always blocks, so it takes no `after`');
export type Rule = z.infer<typeof ruleSchema>;

export const groupSchema = z
  .strictObject({
    unlockedBy: z
      .string()
      .regex(/^[\w-]{1,64}$/, 'must be a tool’s name')
      .describe('The gateway. If no tool has this name, one is made.'),
    tools: z.array(z.string()).optional().describe('Tools that stay out of the payload until the gateway is called.'),
    server: z.string().optional().describe('An MCP server whose tools all do.'),
    description: z.string().optional().describe('For a gateway that is made: what it unlocks, and when to call it.'),
  })
  .refine(({ tools, server }) => tools ?? server, 'a group needs `tools` or `server`');
export type Group = z.infer<typeof groupSchema>;
