import { calculate } from './calculate';
import { listFiles } from './list-files';
import { readFile } from './read-file';
import { searchText } from './search-text';
import type { Tool } from './tool';

export const builtInTools: readonly Tool[] = [readFile, listFiles, searchText, calculate];
