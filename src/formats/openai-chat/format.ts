import type { Format, Likelihood } from '../format';
import { listOf, objectOf, type JsonObject } from '../json';
import { refusedOpenAiTool, toolChoiceFields } from '../openai-shared';
import { endsOnReasoning, hasBlocks } from '../refusals';
import { encodeChat } from './encode';
import { readChat } from './read';
import { chatStreamReader } from './stream';

function detect(body: JsonObject): Likelihood {
  if (!Array.isArray(body.messages)) return 'impossible';
  const messages = body.messages.map(objectOf);
  const hasOwnField =
    ['response_format', 'stream_options', 'max_completion_tokens', 'functions'].some((field) => field in body) ||
    listOf(body.tools).some((tool) => 'function' in objectOf(tool)) ||
    messages[0]?.role === 'system' ||
    messages.some(({ role, tool_calls: calls }) => calls || role === 'tool' || role === 'developer') ||
    messages.some(({ content }) => listOf(content).some((block) => objectOf(block).type === 'image_url'));
  return hasOwnField ? 'certain' : 'possible';
}

export const openAiChat: Format = {
  title: 'Chat Completions',
  maker: 'openai',
  path: '/chat/completions',
  sidePaths: [],
  ownHeaders: ['openai-beta'],
  detect,
  read: readChat,
  promptFields: ['messages', 'tools', 'functions', 'system'],
  encode: encodeChat,
  requireCall: { tool_choice: 'required' },
  editing: {
    needsPlaceholder: (messages, index) => endsOnReasoning(messages[index]) || !messages.some(hasBlocks),
    fieldsToDropWith: toolChoiceFields,
  },
  streamReader: chatStreamReader,
  eventsOf: (reply) => [
    {
      ...reply,
      choices: listOf(reply.choices).map((choice) => ({ ...objectOf(choice), delta: objectOf(choice).message })),
    },
  ],
  counting: { kind: 'template' },
  refusedTool: refusedOpenAiTool,
  mostTools: 128,
};
