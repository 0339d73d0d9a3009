import { calculate } from './calculate';
import { fetchPage } from './fetch-page';
import { listFiles } from './list-files';
import { readFile } from './read-file';
import { runCommand } from './run-command';
import { searchText } from './search-text';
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
