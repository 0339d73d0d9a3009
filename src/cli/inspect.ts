import { inputsOf, inspected, type InputOptions } from './inputs';
import { reportOf } from './report';
import { printable, table } from './table';

interface Options extends InputOptions {
  readonly json?: boolean;
  readonly body?: boolean;
}

export async function inspectCommand(question: string, options: Options): Promise<void> {
  const inputs = await inputsOf(question, options);
  if (options.body) {
    for (const { request } of inputs) {
      for (const { label, leftOut } of request.labels)
        if (leftOut) console.error(printable(`left out: ${label}: ${leftOut.text}`));
      process.stdout.write(request.body);
    }
    return;
  }
  const assumed = options.model === undefined && options.request === undefined;
  let number = 0;
  for await (const { request, inspection, money } of inspected(inputs, options)) {
    if (inputs.length > 1 && !options.json) console.log(`${number++ ? '\n' : ''}Request ${number} of ${inputs.length}`);
    console.log(
      options.json ? JSON.stringify(reportOf(inspection, request, money)) : table(inspection, money, assumed),
    );
  }
}
