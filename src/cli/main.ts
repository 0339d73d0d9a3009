import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { isMainThread } from 'node:worker_threads';
import { version } from '../../package.json';
import { formatIds } from '../formats/formats';
import { assumedModel } from '../formats/presets';
import { serve } from '../threads/serve';
import { codeOf, reasonOf } from '../workspace/errors';
import { printable } from './terminal';

function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError('It must be a whole number above zero.');
  return Number(text);
}

function portNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(text);
}

function amountOfDollars(text: string): number {
  if (!/^\d*\.?\d+$/.test(text) || !Number(text))
    throw new InvalidArgumentError('It must be an amount above zero, such as 0.50.');
  return Number(text);
}

/** The start of that day where the user is. */
function startOfDay(text: string): number {
  const [, year, month, day] = (/^(\d{4})-?(\d\d)-?(\d\d)$/.exec(text) ?? []).map(Number);
  const start = new Date(year ?? NaN, (month ?? NaN) - 1, day);
  if (start.getDate() !== day || start.getMonth() + 1 !== month)
    throw new InvalidArgumentError('It must be a date, such as 2026-12-01.');
  return start.getTime();
}

/** Only the command that is run is loaded, which saves a short one most of its time. */
const loaded =
  <Args extends unknown[]>(load: () => Promise<(...args: Args) => Promise<void>>) =>
  async (...args: Args) =>
    (await load())(...args);

const meaning = new Option('--meaning <dir>', 'search by meaning too, with all-MiniLM-L6-v2 from this folder');

const program = new Command('context-inspector')
  .description(
    'See what a model would read, and what each piece of it costs in tokens. Only replay, why and test ask a model.',
  )
  .version(version)
  .showSuggestionAfterError(false)
  .exitOverride();

const withInputs = (command: Command) =>
  command
    .argument('[question]', 'the message to the model', '')
    .option('--root <dir>', 'the workspace folder', '.')
    .option(
      '--file <path>',
      'attach a file or folder, relative to the root; repeat for more',
      (file, files: string[] = []) => [...files, file],
    )
    .addOption(
      new Option(
        '--request <file>',
        'inspect the requests in a file: JSON bodies, a curl command, a HAR file, a log, a trace or a chat; - reads standard input',
      ).conflicts(['file', 'body', 'mcp', 'meaning']),
    )
    .option('--model <id>', `the model to count for (default: the request’s, or ${assumedModel.model})`)
    .addOption(
      new Option('--format <format>', 'the request format (default: the request’s, or the model’s own)').choices(
        formatIds,
      ),
    )
    .option('--window <tokens>', 'the model’s context window', positiveInteger)
    .option('--mcp', 'start the workspace’s MCP servers, and include their tools')
    .addOption(meaning)
    .addOption(new Option('--json', 'print one line of JSON for each request').conflicts('body'));

withInputs(program.command('inspect'))
  .description('show the layers of the prompt for a question, or of any saved request')
  .option('--body', 'print the exact request body')
  .action(loaded(async () => (await import('./inspect')).inspectCommand));

withInputs(program.command('check'))
  .description('print what is wrong with a prompt or a saved request, and exit with 1 on an error')
  .option('--max-tokens <count>', 'the most tokens that a request may have', positiveInteger)
  .action(loaded(async () => (await import('./check')).checkCommand));

program
  .command('search')
  .description('find the passages of a workspace that fit a question')
  .argument('<query>', 'the question; - reads one a line from standard input')
  .option('--root <dir>', 'the workspace folder', '.')
  .option('--top <count>', 'how many passages to give', positiveInteger, 10)
  .addOption(meaning)
  .option('--json', 'print one line of JSON for each query')
  .action(loaded(async () => (await import('./search')).searchCommand));

program
  .command('capture')
  .description('pass another agent’s requests on to a provider, and print a line for each round')
  .argument('[command...]', 'a program to run with its requests captured; put -- before it')
  .requiredOption('--upstream <url>', 'the base URL that the requests go to')
  .option('--port <number>', 'the port on 127.0.0.1 (default: a free one)', portNumber)
  .option('--root <dir>', 'the workspace folder', '.')
  .option('--out <file>', 'save the rounds as a chat, for Import Chat')
  .option('--json', 'print one line of JSON for each round')
  .action(loaded(async () => (await import('./capture/command')).captureCommand));

program
  .command('report')
  .description('read agents’ logs, and say what their tokens were spent on and what would save some')
  .argument('[path...]', 'logs, chat files or folders of them (default: the agents’ logs in your home)')
  .option('--root <dir>', 'the workspace folder', '.')
  .option('--all', 'take the chats of every workspace')
  .option('--since <date>', 'take only the rounds from this day on', startOfDay)
  .addOption(new Option('--totals', 'give only the totals and the chats, which is much faster').conflicts('patch'))
  .addOption(new Option('--json', 'print one JSON object').conflicts('patch'))
  .option('--patch', 'print the advice’s edits to files under the root as a diff, and change nothing')
  .action(loaded(async () => (await import('./report/command')).reportCommand));

const withSending = (command: Command) =>
  command
    .requiredOption('--upstream <url>', 'the base URL that the requests go to; the key is CONTEXT_INSPECTOR_API_KEY')
    .option('--model <id>', 'the model to ask (default: the request’s)')
    .addOption(new Option('--format <format>', 'the format to send in (default: the request’s)').choices(formatIds))
    .option('--max-requests <count>', 'the most requests to send, with those that fail', positiveInteger)
    .option('--max-cost <dollars>', 'the most to spend', amountOfDollars)
    .option('--root <dir>', 'the workspace folder', '.');

const withRound = (command: Command) =>
  withSending(
    command
      .requiredOption('--request <file>', 'any file that inspect --request reads; - reads standard input')
      .option('--round <number>', 'which of its rounds (default: the last)', positiveInteger),
  );

withRound(program.command('replay'))
  .description('send a round again, as it was or without some text, and print the replies; no tool is run')
  .option('--without <text>', 'take out every occurrence of a text; repeat for more', (text, texts: string[] = []) => [
    ...texts,
    text,
  ])
  .option('--times <count>', 'how many replies to get', positiveInteger, 1)
  .option('--json', 'print one line of JSON for each reply')
  .action(loaded(async () => (await import('./experiments/replay')).replayCommand));

withRound(program.command('why'))
  .description('find the part of a round’s prompt that makes the model say or call something')
  .addOption(
    new Option('--says <regex>', 'the reply matches this; start it with (?i) to ignore case').conflicts('calls'),
  )
  .option('--calls <tool>', 'the reply calls this tool')
  .option('--not', 'ask why the reply does not say or call it')
  .option('--json', 'print one line of JSON')
  .action(loaded(async () => (await import('./experiments/why')).whyCommand));

withSending(program.command('test'))
  .description('run the workspace’s saved tests, and exit with 1 if one fails')
  .option('--json', 'print one line of JSON for each test')
  .action(loaded(async () => (await import('./experiments/test')).testCommand));

program
  .command('export')
  .description('send chats to an OpenTelemetry collector, as spans with their bills, layers and findings')
  .argument('<path...>', 'logs, chat files, traces or HAR files, or folders of them')
  .requiredOption('--otlp <url>', 'the base URL of the collector’s OTLP/HTTP endpoint')
  .option('--content', 'send the text of the messages too, with secrets masked')
  .option('--root <dir>', 'the workspace folder', '.')
  .action(loaded(async () => (await import('./export')).exportCommand));

// A reader such as `head` may close the pipe before the end, and a terminal may be closed.
process.stdout.on('error', (error) => {
  if (!['EPIPE', 'EIO'].includes(codeOf(error))) throw error;
});

// `capture` starts the command line again as its worker.
if (!isMainThread) void import('./capture/watcher').then(({ watcher }) => serve(watcher));
else
  program.parseAsync().catch((error: unknown) => {
    if (!(error instanceof CommanderError)) console.error(`error: ${printable(reasonOf(error))}`);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  });
