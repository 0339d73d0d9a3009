/** The instruction files that the user keeps for other agents, outside any workspace. */
import path from 'node:path';
import { userInstructionsKey } from '../../../rounds/user-instructions';
import { filesIn } from '../../../workspace/files-in';
import { findInAnyCase } from '../../../workspace/text-file';
import { isWithin, slashedRelative, type User, type Workspace } from '../../../workspace/workspace';
import { claudeRules, clineRules, overrideName, type RuleFile, type RuleKind } from './rule-files';

interface Place {
  readonly directory: string;
  readonly files?: readonly string[];
  readonly rules?: RuleKind;
}

function placesOf({ home, variables }: User): Place[] {
  const inHome = (relative: string) => path.join(home, relative);
  // A relative path would lead into whichever workspace the command line runs in.
  const movedBy = (name: string, otherwise: string) => {
    const given = variables[name] ?? '';
    return path.isAbsolute(given) ? given : inHome(otherwise);
  };
  const agentsFiles = [overrideName, 'AGENTS.md'];
  return [
    { directory: inHome('.agents'), files: ['AGENTS.md'] },
    {
      directory: movedBy('CLAUDE_CONFIG_DIR', '.claude'),
      files: ['CLAUDE.md'],
      rules: { ...claudeRules, directory: 'rules' },
    },
    { directory: movedBy('CODEX_HOME', '.codex'), files: agentsFiles },
    { directory: movedBy('GEMINI_CLI_HOME', '.'), files: ['.gemini/GEMINI.md'] },
    { directory: movedBy('XDG_CONFIG_HOME', '.config'), files: ['opencode/AGENTS.md'] },
    { directory: movedBy('PI_CODING_AGENT_DIR', '.pi/agent'), files: [...agentsFiles, 'CLAUDE.md'] },
    ...['Documents/Cline', 'Cline', '.cline'].map((relative) => ({
      directory: inHome(relative),
      rules: { ...clineRules, directory: 'Rules' },
    })),
  ];
}

/** It starts with `~` where it can, so the user's name is not sent with it. */
export const shownUserPath = ({ home }: User, file: string): string =>
  isWithin(home, file) ? `~/${slashedRelative(home, file)}` : file;

/** A rule's globs are taken from the first folder. */
export async function userRuleFiles({ user, folders }: Workspace): Promise<RuleFile[]> {
  if (!user) return [];
  const found: RuleFile[] = [];
  const add = (file: string, when?: RuleFile['when']) => {
    const key = userInstructionsKey(shownUserPath(user, file));
    found.push({ file, key, directory: folders[0]?.path ?? user.home, isNested: false, when, user });
  };
  for (const { directory, files = [], rules } of placesOf(user)) {
    for (const relative of files) {
      const file = await findInAnyCase(directory, relative);
      if (file) add(file);
    }
    if (!rules) continue;
    for (const { file } of await filesIn({ name: '', path: directory }, rules.directory, rules.names))
      add(file, rules.when);
  }
  return found;
}
