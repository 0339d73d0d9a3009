import { expect, test } from 'vitest';
import * as z from 'zod';
import { configSchema, configuredReserve } from '../../src/workspace/config';
import { workspaceWith } from '../support/files';

const reserveIn = (text) => configuredReserve(workspaceWith({ '.Context-Inspector/Config.json': text }));

test('comments, trailing commas, a BOM and an empty file are accepted', async () => {
  expect(await reserveIn('\ufeff// ours\r\n{ "replyReserve": 7, }')).toBe(7);
  expect(await reserveIn('')).toBeUndefined();
});

test.each([
  ['{\n\n"exclude" []}', /colon expected on line 3/],
  ['{"exclude": "dist"}', /exclude: .*expected array/],
  ['{"baseUrl": "http://localhost"}', /Unrecognized key: "baseUrl"/],
])('%j is refused with its cause', (text, cause) => expect(reserveIn(text)).rejects.toThrow(cause));

test('the schema that the editor completes from is the one that is enforced', async () => {
  const schema = {
    ...z.toJSONSchema(configSchema, { target: 'draft-7' }),
    allowComments: true,
    allowTrailingCommas: true,
  };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../../media/config.schema.json');
});
