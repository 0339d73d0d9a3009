import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { isMainThread } from 'node:worker_threads';
import { version } from '../../package.json';
import { formatIds } from '../formats/formats';
import { assumedModel } from '../formats/presets';
import { serve } from '../threads/serve';
import { codeOf, reasonOf } from '../workspace/errors';
import { captureCommand } from './capture';
import { checkCommand } from './check';
import { inspectCommand } from './inspect';
import { searchCommand } from './search';
import { printable } from './table';
import { watcher } from './watcher';

function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError('It must be a whole number above zero.');
  return Number(text);
}

function portNumber(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(text);
}

const meaning = new Option('--meaning <dir>', 'search by meaning too, with all-MiniLM-L6-v2 from this folder');

const program = new Command('context-inspector')
  .description('See what a model would read, and what each piece of it costs in tokens. It asks no model itself.')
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
        'inspect a JSON request body, JSON Lines of them, or a chat file; - reads standard input',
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
  .action(inspectCommand);

withInputs(program.command('check'))
  .description('print what is wrong with a prompt or a saved request, and exit with 1 on an error')
  .option('--max-tokens <count>', 'the most tokens that a request may have', positiveInteger)
  .action(checkCommand);

program
  .command('search')
  .description('find the passages of a workspace that fit a question')
  .argument('<query>', 'the question; - reads one a line from standard input')
  .option('--root <dir>', 'the workspace folder', '.')
  .option('--top <count>', 'how many passages to give', positiveInteger, 10)
  .addOption(meaning)
  .option('--json', 'print one line of JSON for each query')
  .action(searchCommand);

program
  .command('capture')
  .description('pass another agent’s requests on to a provider, and print a line for each round')
  .argument('[command...]', 'a program to run with its requests captured; put -- before it')
  .requiredOption('--upstream <url>', 'the base URL that the requests go to')
  .option('--port <number>', 'the port on 127.0.0.1 (default: a free one)', portNumber)
  .option('--root <dir>', 'the workspace folder', '.')
  .option('--out <file>', 'save the rounds as a chat, for Import Chat')
  .option('--json', 'print one line of JSON for each round')
  .action(captureCommand);

// A reader such as `head` may close the pipe before the end, and a terminal may be closed.
process.stdout.on('error', (error) => {
  if (!['EPIPE', 'EIO'].includes(codeOf(error))) throw error;
});

// `capture` starts this same file again as its worker.
if (!isMainThread) serve(watcher);
else
  program.parseAsync().catch((error: unknown) => {
    if (!(error instanceof CommanderError)) console.error(`error: ${printable(reasonOf(error))}`);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  });
