import { expect, test } from 'vitest';
import { captureHoldPolicies, chatHoldPolicies, mustHold } from '../../src/rounds/hold-policy';

const warning = { key: 'large-part/a', severity: 'warning' };
const error = { key: 'secret/a', severity: 'error' };
const cases = {
  question: { bringsQuestion: true },
  answer: {},
  hint: { findings: [{ key: 'vague-tool/a', severity: 'hint' }] },
  newWarning: { findings: [warning] },
  oldWarning: { findings: [warning], earlierFindings: [warning] },
  oldError: { findings: [error], earlierFindings: [error] },
  concern: { concerns: [{ kind: 'refusedText' }] },
};

test.each([
  ['hold: finding', chatHoldPolicies.finding, ['question', 'newWarning', 'oldError', 'concern']],
  ['hold: every', chatHoldPolicies.every, Object.keys(cases)],
  ['hold: first', chatHoldPolicies.first, ['question', 'oldError', 'concern']],
  ['hold: never', chatHoldPolicies.never, ['oldError', 'concern']],
  ['capture.hold: never', captureHoldPolicies.never, ['concern']],
  ['capture.hold: finding', captureHoldPolicies.finding, ['newWarning', 'concern']],
  ['capture.hold: every', captureHoldPolicies.every, Object.keys(cases)],
])('%s holds what it says', (_, policy, held) => {
  expect(Object.keys(cases).filter((name) => mustHold({ policy, bringsQuestion: false, ...cases[name] }))).toEqual(
    held,
  );
});
