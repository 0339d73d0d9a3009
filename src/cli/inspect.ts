import { forecastCache } from '../inspection/cache';
import { inspect } from '../inspection/inspect';
import { moneyOf } from '../views/money';
import { inputsOf, type InputOptions } from './inputs';
import { reportOf } from './report';
import { printable, table } from './table';

interface Options extends InputOptions {
  readonly json?: boolean;
  readonly body?: boolean;
}

export async function inspectCommand(question: string, options: Options): Promise<void> {
  const inputs = await inputsOf(question, options);
  for (const [index, { request, model, window }] of inputs.entries()) {
    if (options.body) {
      for (const { label, leftOut } of request.labels)
        if (leftOut) console.error(printable(`left out: ${label}: ${leftOut}`));
      process.stdout.write(request.body);
      continue;
    }
    const inspection = await inspect(request, window);
    const money = moneyOf({ inspection, forecast: forecastCache(inspection, undefined) }, model, 0);
    if (inputs.length > 1 && !options.json) console.log(`${index ? '\n' : ''}Request ${index + 1} of ${inputs.length}`);
    const assumed = options.model === undefined && options.request === undefined;
    console.log(
      options.json ? JSON.stringify(reportOf(inspection, request, money)) : table(inspection, money, assumed),
    );
  }
}
