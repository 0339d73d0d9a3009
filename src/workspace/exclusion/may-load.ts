/** The files that go into a prompt because of where they lie: rules, skills, examples, memory and saved prompts. */
import path from 'node:path';
import { configPath } from '../config';
import { confine, folderOf, isWithin, type Workspace } from '../workspace';
import { byConfiguration, checkNotIgnored, excludedAmong, ExcludedError } from './ignore-rules';

/**
 * Throws unless such a file may be read. Git may ignore it, as it often does personal rules, but the configuration
 * must not exclude it. What a link leads to was not put there to be loaded, so it must pass all the rules.
 */
export async function checkMayLoad(workspace: Workspace, file: string): Promise<void> {
  const target = await confine(workspace, file);
  const folder = folderOf(workspace.folders, file);
  // A pattern such as `.*` is there to keep tools out, and must not switch off the configuration's own neighbours.
  const isOurs = folder && isWithin(path.join(folder.path, path.dirname(configPath)).toLowerCase(), file.toLowerCase());
  if (!isOurs && (await excludedAmong(workspace, [file])).length) throw new ExcludedError(byConfiguration);
  if (path.relative(file, target) !== '') await checkNotIgnored(workspace, target, false);
}
