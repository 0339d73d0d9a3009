import type { FormatId } from '../models/settings';
import type { Format } from './format';
import { encodeChat } from './openai-chat/encode';
import { readChat } from './openai-chat/read';
import { chatStreamReader } from './openai-chat/stream';
import { encodeResponses } from './openai-responses/encode';
import { readResponses } from './openai-responses/read';
import { responsesStreamReader } from './openai-responses/stream';

export const formats: Record<FormatId, Format> = {
  'openai-chat': { path: '/chat/completions', encode: encodeChat, read: readChat, streamReader: chatStreamReader },
  'openai-responses': {
    path: '/responses',
    encode: encodeResponses,
    read: readResponses,
    streamReader: responsesStreamReader,
  },
};
