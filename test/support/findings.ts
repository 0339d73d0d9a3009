import { forecastCache } from '../../src/inspection/cache';
import { noChecks, withFindings } from '../../src/inspection/findings/check';
import { inspect } from '../../src/inspection/inspect';
import { seal } from '../../src/request/seal';

export const token = ['ghp', 'Zq3vT8nLw1xYc5RbK7mHs2DfJ9gPa4UeV6oN'].join('_');
export const prose = (words, seed = 'word') =>
  Array.from({ length: words }, (_, index) => `${seed}${index % 97}${index % 9 ? '' : '\n'}`).join(' ');

let next = 0;
const part = (layer, label, content, more = {}) => ({
  key: `p${next++}`,
  layer,
  label,
  author: 'test',
  content,
  ...more,
});
export const system = (text) => part('system', 'System', { kind: 'system', text });
export const rules = (text) =>
  part('instructions', 'AGENTS.md', { kind: 'system', text }, { source: { file: '/w/AGENTS.md', path: 'AGENTS.md' } });
export const doc = (text, path = 'a.md') =>
  part('documents', path, { kind: 'user', text }, { source: { file: `/w/${path}`, path } });
export const user = (text, layer = 'message') => part(layer, text.slice(0, 60), { kind: 'user', text });
export const said = (text, layer = 'conversation') => part(layer, text.slice(0, 60), { kind: 'text', text });
export const tool = (
  name,
  description = 'Look up the forecast for a city, when the user plans a trip.',
  parameters = { type: 'object', properties: {} },
) => part('tools', name, { kind: 'tool', name, description, parameters }, { key: `tool/${name}` });

/** A call and its result. */
export function called(name, input, text) {
  const callId = `call_${next}`;
  return [
    part('conversation', name, { kind: 'call', callId, name, arguments: JSON.stringify(input) }),
    part('toolResults', name, { kind: 'result', callId, text, failed: false }),
  ];
}

export async function findingsOf(format, parts, { before, window = { reserve: 0 }, extraBody, ...given } = {}) {
  const model = /anthropic|bedrock/.test(format) ? 'claude-sonnet-4-5' : 'gpt-4o';
  const checks = { ...noChecks, ...given };
  const inspected = (each) =>
    inspect(seal(each.flat(), { model, format, baseUrl: 'http://127.0.0.1/v1', extraBody }, 100), window, checks);
  const inspection = await inspected(parts);
  const forecast = before && forecastCache(inspection, { inspection: await inspected(before), at: 0, sameModel: true });
  return withFindings({ inspection, forecast }, checks).findings;
}
