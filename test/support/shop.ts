/** The small web shop of the tutorial and of the docs' examples. Its instructions still have a line about yarn. */
export const yarnRule = '- Install packages with yarn.';

const instructions = `# Shop

- Amounts are whole cents.
- Every fix comes with a test.
${yarnRule}
- Do not edit the files in generated/.`;

export const yarnModel = (json) => ({
  text: JSON.stringify(json).includes(yarnRule) ? 'Run yarn add lodash.' : 'Run pnpm add lodash.',
});

const toolOf = ([name, description]) => ({
  type: 'function',
  function: {
    name,
    description,
    parameters: { type: 'object', properties: { path: { type: 'string', description: 'Below the root.' } } },
  },
});

/** A request as the agent pi makes it. `file` is the path that it gives for AGENTS.md. */
export const shopAgentBody = (file) => ({
  model: 'gpt-4o',
  max_tokens: 100,
  tools: [
    ['read', 'Returns the text of a file.'],
    ['list', 'Returns the names of the files in a folder.'],
  ].map(toolOf),
  messages: [
    {
      role: 'system',
      content: `You are a coding agent.\n<project_instructions path="${file}">\n${instructions}\n</project_instructions>`,
    },
    { role: 'user', content: 'What is in this project?' },
    {
      role: 'assistant',
      tool_calls: [{ id: 'c1', type: 'function', function: { name: 'list', arguments: '{"path":"."}' } }],
    },
    { role: 'tool', tool_call_id: 'c1', content: 'AGENTS.md\npackage.json\npnpm-lock.yaml\nsrc/' },
    { role: 'assistant', content: 'It is a small web shop.' },
    { role: 'user', content: 'How do I add lodash?' },
  ],
});

const basket = `/** The total of a basket, with tax, in cents. */
export function totalOf(lines, taxRate) {
  const net = lines.reduce((sum, { unitCents, quantity }) => sum + unitCents * quantity, 0);
  return Math.round(net * (1 + taxRate));
}
`;

const program = `const system = 'You answer the questions of our customers. Be brief, and never promise a refund.';
const messages = [{ role: 'system', content: system }, { role: 'user', content: 'Where is my parcel?' }];
const body = JSON.stringify({ model: 'gpt-4o', stream: true, messages });
await (await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', body })).text();
`;

const curlCommand = `curl https://api.openai.com/v1/chat/completions -d '{"model": "gpt-4o", "messages": [
  {"role": "system", "content": "You answer the questions of our customers. Be brief, and never promise a refund."},
  {"role": "user", "content": "Where is my parcel?"}]}'
`;

const withEmptyText = {
  model: 'claude-sonnet-4-5',
  max_tokens: 100,
  messages: [
    {
      role: 'user',
      content: [
        { type: 'text', text: '' },
        { type: 'text', text: 'Hello' },
      ],
    },
  ],
};

const savedTest = `name: Must not say “yarn”
mustNotSay: (?i)yarn
repeats: 5
shareToPass: 0.8
readAfresh: [AGENTS.md]
model: gpt-4o
format: openai-chat
request:
  messages:
    - { role: system, content: "You are a coding agent.\\n{{file:AGENTS.md}}" }
    - { role: user, content: How do I add lodash? }
`;

export const shopFiles = {
  'AGENTS.md': instructions,
  'src/basket.js': basket,
  'src/support.mjs': program,
  'call.sh': curlCommand,
  'claude.json': JSON.stringify(withEmptyText, null, 2),
  '.context-inspector/tests/must-not-say-yarn.prompt-test.yaml': savedTest,
};
