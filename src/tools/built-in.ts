import { calculate } from './calculate';
import { listFiles } from './list-files';
import { readFile } from './read-file';
import { searchText } from './search-text';
import { fetchPage } from './fetch-page';
import { runCommand } from './run-command';
import type { Tool } from './tool';
import { createFile, editFile } from './write-files';

export const builtInTools: readonly Tool[] = [
  readFile,
  listFiles,
  searchText,
  calculate,
  editFile,
  createFile,
  runCommand,
  fetchPage,
];
