import * as z from 'zod';
import { splitFrontMatter } from '../../../workspace/front-matter';
import { readTextFile } from '../../../workspace/text-file';
import { confine } from '../../../workspace/workspace';
import { skillTool } from '../../prompt/context/skills';
import { defineTool, Refusal } from '../tool';

export const readSkill = defineTool({
  name: skillTool,
  description: 'Get the full instructions of a listed skill. Call it first when a task fits a skill’s description.',
  input: z.object({ name: z.string().describe('The skill’s name') }),
  async run({ name }, { workspace, skills }) {
    const { source } = skills.find(({ skill }) => skill === name) ?? {};
    if (!source) {
      const names = skills.map(({ skill }) => skill);
      throw new Refusal(`there is no skill ${name}`, `Choose one of ${names.join(', ')}`, skillTool, {
        name: names[0],
      });
    }
    const { text } = await readTextFile(workspace, await confine(workspace, source.file));
    return `Skill ${name}, from ${source.path}:\n\n${splitFrontMatter(text).body.trim()}`;
  },
});
