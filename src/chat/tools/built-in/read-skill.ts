import * as z from 'zod';
import { checkMayLoad } from '../../../workspace/exclusion/may-load';
import { splitFrontMatter } from '../../../workspace/front-matter';
import { readTextFile } from '../../../workspace/text-file';
import { skillTool } from '../../prompt/context/skills';
import { defineTool, Refusal } from '../tool';
import { notesOn } from './read-file';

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
    await checkMayLoad(workspace, source.file);
    const read = await readTextFile(workspace, source.file);
    return [`Skill ${name}, from ${source.path}:`, splitFrontMatter(read.text).body.trim(), ...notesOn(read)].join(
      '\n\n',
    );
  },
});
