/** Runs every rule on requests that providers accepted. With a rule's id, prints an evenly spaced sample of its findings. */
import { readFileSync } from 'node:fs';
import { noChecks, withFindings } from '../../src/inspection/findings/check';
import { inspect } from '../../src/inspection/inspect';
import { windowOf } from '../../src/models/catalogue';
import { readRequests } from '../../src/sources/files/bodies';
import { ruleIds } from '../../src/workspace/check-config';

async function main([file, sampled]) {
  const rows = readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const found = [];
  for (const { id, format, request: body } of rows) {
    const [request] = readRequests(JSON.stringify(body), { format });
    const inspection = await inspect(request, windowOf({ model: body.model }));
    found.push(...withFindings({ inspection }, noChecks).findings.map((finding) => ({ id, ...finding })));
  }
  console.log(`${rows.length} requests, ${found.filter(({ severity }) => severity === 'error').length} errors`);
  for (const id of ruleIds) {
    const own = found.filter(({ rule }) => rule === id);
    const distinct = [...new Map(own.map((each) => [each.message, each])).values()];
    console.log(`${id}: ${new Set(own.map((each) => each.id)).size} requests, ${distinct.length} distinct messages`);
    if (sampled === id || sampled === 'all')
      for (const each of distinct.filter((_, index) => index % Math.ceil(distinct.length / 20) === 0))
        console.log(`  ${each.id} ${each.message}`);
  }
}

void main(process.argv.slice(2));
