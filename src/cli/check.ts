import { nodeFinder } from '../formats/json';
import type { Finding } from '../inspection/findings/rule';
import { partsOf, type Inspection } from '../inspection/inspection';
import type { AnyRequest } from '../request/request';
import { inputsOf, inspected, type InputOptions } from './inputs';
import { reportOf } from './report';
import { printable } from './table';

export async function checkCommand(question: string, options: InputOptions & { json?: boolean }): Promise<void> {
  for await (const { request, inspection, money } of inspected(await inputsOf(question, options), options)) {
    if (inspection.findings.some(({ severity }) => severity === 'error')) process.exitCode = 1;
    if (options.json) console.log(JSON.stringify(reportOf(inspection, request, money)));
    else {
      const placeOf = placer(request, inspection, options);
      for (const each of inspection.findings)
        console.log(printable(`${placeOf(each)}: ${each.severity} ${each.rule}: ${each.message}`));
    }
  }
}

/** A finding's workspace file, as a path from the root, or else its line in the file of requests. */
function placer({ body, line: first = 1 }: AnyRequest, inspection: Inspection, { request }: InputOptions) {
  const paths = new Map(partsOf(inspection).map(({ key, path }) => [key, path]));
  const nodeAt = request !== undefined && body.includes('\n') ? nodeFinder(body) : undefined;
  return ({ place, part }: Finding): string => {
    if (place) return `${place.path}:${place.line}`;
    const offset = nodeAt?.(paths.get(part ?? '') ?? '')?.offset ?? 0;
    return `${request === '-' ? 'stdin' : (request ?? 'prompt')}:${first + body.slice(0, offset).split('\n').length - 1}`;
  };
}
