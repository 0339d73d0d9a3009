import { expect, test } from 'vitest';
import { environmentOf } from '../../src/cli/workspace';
import { logText } from '../../src/rounds/log/log-file';
import { chatInText } from '../../src/sources/files/read-chat';
import { RecordedChat } from '../../src/sources/recorded-chat';
import { captureWith, chatBody } from '../support/capture';
import { workspaceWith } from '../support/files';
import { token } from '../support/findings';

const toolNamed = (name) => ({ type: 'function', function: { name, description: 'Does its work on the files.' } });

async function fileChat(...bodies) {
  const environment = environmentOf(workspaceWith());
  const text = bodies.map((body) => JSON.stringify(body)).join('\n');
  return new RecordedChat(await chatInText('r.jsonl', text, environment), environment);
}

test('a copy of a file’s chat that is saved has its notes and keys, and none of its secrets', async () => {
  const recorded = await fileChat(chatBody(`Use ${token}`), chatBody(`Use ${token}`, 'Fine.', 'More'));
  const [first, second] = recorded.chat.transcript.allRounds;
  const { request } = await recorded.inspections.bodyOf(first);
  await recorded.annotate(second.id, 'A note');
  await recorded.choose({ kind: 'edit', target: request.labels[0].key, text: `Still ${token}` });
  const text = logText(await recorded.entriesToSave());
  expect(text).not.toContain(token.slice(0, 12));
  const copy = await chatInText('copy.jsonl', text, recorded.environment);
  const { allRounds } = copy.transcript;
  expect(allRounds.map(({ fidelity, annotation }) => [fidelity, annotation])).toEqual([
    ['masked', undefined],
    ['masked', 'A note'],
  ]);
  expect(copy.requestOf(allRounds[1].request).labels[0].key).toBe(request.labels[0].key);
});

test('a choice on a round that was only watched leaves that round as it was, and acts on the next request', async () => {
  const all = await captureWith();
  const tools = ['search', 'delete_all'].map(toolNamed);
  await all.post({ ...chatBody('Private'), tools }).then(all.logged);
  const [chat] = all.capture.chats;
  const [round] = chat.chat.transcript.allRounds;
  const parts = await chat.changeableParts(chat.chat.requestOf(round.request));
  await chat.choose({ kind: 'switch', target: 'tool/delete_all', on: false }, parts);
  await chat.choose({ kind: 'edit', target: parts.at(-1).key, text: 'Public' }, parts);
  expect(JSON.parse((await chat.editedCopy(round)).request.body)).toEqual({ ...chatBody('Public'), tools: [tools[0]] });
  expect(chat.chat.requestOf(round.request).body).toBe(all.upstream.received[0].body);
  await all.post({ ...chatBody('Private', 'Fine.', 'More'), tools });
  expect(all.upstream.received[1].json).toEqual({ ...chatBody('Public', 'Fine.', 'More'), tools: [tools[0]] });
});
