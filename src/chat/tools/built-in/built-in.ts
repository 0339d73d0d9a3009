import type { Tool } from '../tool';
import { calculate } from './calculate';
import { fetchPage } from './fetch-page';
import { listFiles } from './list-files';
import { readFile } from './read-file';
import { readSkill } from './read-skill';
import { runCommand } from './run-command';
import { searchText } from './search-text';
import { searchWorkspace } from './search-workspace';
import { updateMemory } from './update-memory';
import { createFile, editFile } from './write-files';

export const builtInTools: readonly Tool[] = [
  readFile,
  listFiles,
  searchText,
  searchWorkspace,
  readSkill,
  calculate,
  editFile,
  createFile,
  runCommand,
  fetchPage,
  updateMemory,
];
