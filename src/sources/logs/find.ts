/** Finds the logs in the user's home, and in any files and folders that the user names. */
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { digestOf } from '../../request/request';
import { codeOf, reasonOf } from '../../workspace/errors';
import { isWithin, type User } from '../../workspace/workspace';
import { agentNamed } from '../agents/agents';
import type { Log, LogFolder } from './log';
import { readers } from './readers';

export interface Places {
  /** Without one, no home is looked in. */
  readonly user?: User;
  /** Files and folders. One that is a home, such as that of a WSL user, is searched only where agents keep logs. */
  readonly paths: readonly string[];
}

export interface Found {
  readonly logs: Log[];
  /** Where logs were looked for, whether or not those places exist. */
  readonly lookedIn: string[];
  /** A sentence for each file or folder that could not be read. */
  readonly problems: string[];
}

/** What is known of files from an earlier search, so that one which has not changed need not be opened. */
export interface KnownFiles {
  logsIn(file: string, stamp: string): readonly Log[] | undefined;
  remember(file: string, stamp: string, logs: readonly Log[]): void;
}

const foldersOf = (user: User) => readers.flatMap(({ reader }) => reader.folders(user));

function readersFor(file: string) {
  const withSlashes = file.replaceAll('\\', '/');
  return readers.filter(({ reader }) => reader.paths.test(withSlashes));
}

function foldersAt(given: string): LogFolder[] {
  const inHome = foldersOf({ home: given, variables: {} }).filter(({ folder }) => existsSync(folder));
  return inHome.length ? inHome : [{ folder: given }];
}

/** Links are followed, and each folder is entered once. */
function filesIn(folders: readonly LogFolder[], onProblem: (place: string, error: unknown) => void): string[] {
  const files = new Set<string>();
  const seen = new Set<string>();

  /** For a place that may be a link, or a file. */
  function visit(place: string, withinEach?: string): void {
    try {
      const real = realpathSync.native(place);
      const stats = statSync(place);
      if (stats.isDirectory()) enter(place, real, withinEach);
      else if (stats.isFile() && !seen.has(real)) files.add(place);
      seen.add(real);
    } catch (error) {
      onProblem(place, error);
    }
  }

  function enter(folder: string, real: string, withinEach?: string): void {
    if (seen.has(real)) return;
    seen.add(real);
    try {
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        if (entry.name === 'node_modules' || entry.name === '.git') continue;
        const inner = path.join(folder, entry.name, withinEach ?? '');
        if (withinEach && !existsSync(inner)) continue;
        if (entry.isFile()) files.add(inner);
        else if (entry.isDirectory() && !withinEach) enter(inner, path.join(real, entry.name));
        else visit(inner);
      }
    } catch (error) {
      onProblem(folder, error);
    }
  }

  for (const { folder, withinEach } of folders) visit(folder, withinEach);
  return [...files];
}

function stampOfOne(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.mtimeMs}` : '';
}

/** Changes whenever the file does, or another that its logs are read from. */
function stampOf(file: string, tried: typeof readers): string {
  let stamp = stampOfOne(file);
  for (const { reader } of tried)
    for (const companion of reader.companionsOf?.(file) ?? []) stamp += `,${stampOfOne(companion)}`;
  return stamp;
}

/** The chats in one file. It gives none for a file that is no agent's log. */
export async function logsIn(file: string, known?: KnownFiles, tried = readersFor(file)): Promise<readonly Log[]> {
  const stamp = stampOf(file, tried);
  const remembered = known?.logsIn(file, stamp);
  if (remembered) return remembered;
  const { size: bytes, birthtimeMs, mtimeMs: changedAt } = statSync(file);
  const fileCreatedAt = Math.min(birthtimeMs, changedAt) || changedAt;
  let logs: Log[] = [];
  for (const { reader, agent } of tried) {
    logs = (await reader.chatsIn(file)).map((head) => ({
      ...head,
      file,
      agent: head.agent ?? agent,
      createdAt: head.createdAt ?? fileCreatedAt,
      fileCreatedAt,
      changedAt: head.changedAt ?? changedAt,
      bytes: head.bytes ?? bytes,
      version: head.version ?? stamp,
    }));
    if (logs.length) break;
  }
  known?.remember(file, stamp, logs);
  return logs;
}

/** The chats in a file that another agent wrote, with the one that changed last first. */
export async function agentLogsIn(file: string): Promise<Log[]> {
  const ofAgents = readersFor(file).filter(({ agent }) => agentNamed(agent));
  return (await logsIn(file, undefined, ofAgents)).toSorted((a, b) => b.changedAt - a.changedAt);
}

export async function findLogs({ user, paths }: Places, known?: KnownFiles): Promise<Found> {
  const usual = user ? foldersOf(user) : [];
  const folders = [...usual, ...paths.flatMap(foldersAt)];
  const problems: string[] = [];
  const onProblem = (place: string, error: unknown) => {
    // Most people have only some of the agents.
    const isExpected = /^ENOENT|ENOTDIR$/.test(codeOf(error)) && usual.some(({ folder }) => folder === place);
    if (!isExpected) problems.push(`${place} was not read: ${reasonOf(error)}.`);
  };
  const logs: Log[] = [];
  for (const file of filesIn(folders, onProblem)) {
    const tried = readersFor(file);
    if (!tried.length) continue;
    try {
      for (const log of await logsIn(file, known, tried)) logs.push(log);
    } catch (error) {
      onProblem(file, error);
    }
  }
  for (const given of paths) {
    const isUnread = !logs.some(({ file }) => file === given) && !problems.some((each) => each.startsWith(given));
    if (isUnread && statSync(given, { throwIfNoEntry: false })?.isFile())
      problems.push(
        `${given} is neither a chat file, nor a log as one of the known agents writes it, nor a trace or a HAR file with the call of a model.`,
      );
  }
  return { logs, problems, lookedIn: [...new Set(folders.map(({ folder }) => folder))] };
}

/** A test for the chats that were held in one of these folders, or below it. Ours are stored by workspace already,
 * and a recording names no folder. */
export function heldIn(folders: readonly string[]): (log: Log) => boolean {
  const all = [
    ...folders,
    ...folders.filter((folder) => existsSync(folder)).map((folder) => realpathSync.native(folder)),
  ];
  const hashes = new Set(all.map(digestOf));
  return ({ workspace, workspaceHash = '', isOurs, isRecording }) =>
    isOurs === true ||
    isRecording === true ||
    hashes.has(workspaceHash) ||
    (workspace !== undefined && path.isAbsolute(workspace) && all.some((folder) => isWithin(folder, workspace)));
}

/** For each log, the chat that it is a part of: itself, or for a sub-agent's the topmost parent that was found. */
export function topChats(logs: readonly Log[]): Map<Log, Log> {
  // A sub-agent in a trace has a name of its own, and is in its parent's file.
  const familyOf = ({ isRecording, file, agent }: Log) => (isRecording ? file : agent);
  const byId = new Map(logs.map((log) => [`${familyOf(log)} ${log.id}`, log]));
  const topOf = (log: Log, seen: Set<Log>): Log => {
    const parent = byId.get(`${familyOf(log)} ${log.parent}`);
    return parent && !seen.has(parent) ? topOf(parent, seen.add(parent)) : log;
  };
  return new Map(logs.map((log) => [log, topOf(log, new Set([log]))]));
}
