import * as z from 'zod';
import { InputError } from '../../../workspace/errors';
import { shownPath } from '../../../workspace/workspace';
import { withToolPath } from '../paths';
import { defaultSeconds, runProcess } from '../process';
import { callText, defineTool } from '../tool';

const mostSeconds = 3600;

export const runCommand = defineTool({
  name: 'run_command',
  description: `Run a ${process.platform === 'win32' ? 'cmd.exe' : 'POSIX shell'} command that ends by itself, such as a build or a test. It gets no input. The user approves it first.`,
  acts: true,
  input: z.object({
    command: z.string().describe('The command line'),
    folder: z.string().optional().describe('Where to run it; the workspace root if left out'),
    timeout_seconds: z.int().min(1).max(mostSeconds).optional().describe(`${defaultSeconds} if left out`),
  }),
  async run({ command, folder, timeout_seconds: seconds = defaultSeconds }, context) {
    const { workspace, permit } = context;
    const root = workspace.folders[0]?.path;
    const cwd = folder && folder !== '.' ? await withToolPath(workspace, folder, (target) => target) : root;
    if (!cwd) throw new InputError('no folder is open to run it in');
    if (process.platform === 'win32' && /[\r\n]/.test(command.trim()))
      throw new InputError('cmd.exe runs only the first line of a command; join the lines with &&');
    const place = cwd === root ? '' : ` in ${shownPath(workspace, cwd)}`;
    await permit({ title: `Run this command${place}?`, subject: command, scope: `command${place}:${command}` });
    const { output, problem } = await runProcess({ command, cwd, seconds }, context);
    if (!problem)
      return output.trim()
        ? `The command succeeded.\n\n${output}`
        : 'The command succeeded. It printed nothing, which is normal.';
    const longer = callText('run_command', { command, folder, timeout_seconds: Math.min(mostSeconds, seconds * 4) });
    const remedy = problem.includes('time limit') ? ` If it needs longer, and waits for no input, call ${longer}` : '';
    return {
      failed: true,
      text: `The command ${problem}.${remedy}\n\n${output.trim() ? output : 'It printed nothing.'}`,
    };
  },
});
