import { expect, test } from 'vitest';
import { recordedSubject } from '../../src/views/inspector/recorded-subject';
import { captureWith, chatBody } from '../support/capture';

test.each([
  ['through the proxy', {}, { label: 'Never hold', action: 'pickCaptureHold' }],
  ['to one of the user’s own models', { hold: 'every' }, { label: 'Hold the first round', action: 'pickHold' }],
  ['of a debug run that holds', { holdsEvery: true }, { label: 'Hold every round of this debug run' }],
])('for a request %s, the control names the setting that applies', async (_, incoming, control) => {
  const { capture, post, logged } = await captureWith();
  const take = capture.take.bind(capture);
  capture.take = (call) => take(Object.assign(call, incoming));
  await post(chatBody('Hello'));
  await logged();
  expect(recordedSubject(capture.chats[0], { capture, hold: 'never', chatHold: 'first' }).hold).toEqual(control);
});
