import { expect, test } from 'vitest';
import { secretsIn } from '../../src/inspection/secrets/scan';
import { fingerprint, redactedText } from '../../src/request/redact';
import { envSecrets } from '../../src/workspace/env-secrets';
import { workspaceWith } from '../support/files';
import { token } from '../support/findings';

const random = 'Xk29fjq8Lm3zQw7p';
const lines = [
  `-----BEGIN RSA PRIVATE ${'KEY'}-----`,
  ...Array(3).fill(`MIIE${random.repeat(3)}/x+`),
  'Qw7p==',
  '-----END RSA PRIVATE KEY-----',
];
const pem = lines.join('\n');
const after = async (text) => redactedText(text, await secretsIn([text], []));

test.each([
  ['aws_secret_access_key = #', `${random}${random}AbCd1234`],
  ['{"text":"a\\n#\\nb"}', token],
  ['{"url":"postgres://app:#@db.internal/x","path":"src"}', random],
  ['redis://:#@cache:6379', random],
  ['mysql://#@db', 'app:k3y9z'],
  ['-API_KEY=#', random],
  ['3→API_KEY=#', random],
  ['Set `API_KEY=#`.', random],
  ['API_KEY = "#"', random],
  ['{"apiKey": "#"}', random],
  ['{"text":"{\\"api_key\\": \\"#\\"}"}', random],
  ['POSTGRES_PASSWORD: #', random],
  ['db.password=#', random],
  ['//host/:_authToken=#', random],
  ['DB_PASSWORD=#', 'XkTfjqPLmRzQwVpn'],
  ['DB_PASSWORD=#', 'Xk29(fjq8,Lm3z;Qw7p'],
  ['DB_PASSWORD="#"', 'correct-horse-9 battery staple'],
  ['use #', `sk_${'live'}_${random}${random}`],
  ['id #', `AKIA${'Q7ZT4XN2LM5WB3RD'}`],
  ['a\n#\nb', pem],
  ['1\t#', lines.join('\n12\t')],
  ['+#', lines.join('\n+')],
  ['#\n```', lines.slice(0, 3).join('\n')],
  ['{"text":"#\\n"}', lines.join('\\n')],
])('in %j the secret goes whole, and nothing else does', async (frame, secret) => {
  expect(await after(frame.replace('#', () => secret))).toBe(frame.replace('#', '[redacted]'));
});

test.each([
  'DATABASE_URL=postgres://postgres:postgres@localhost:5432/app',
  'https://user:pass@proxy.example.com:8080 and https://${USER}:${PASS}@host',
  'export CACHE_KEY=node-modules-v2-linux\nSESSION_KEY=session_token',
  'TOKEN_MODEL=text-embedding-3-small\nKEY_ALGORITHM=RSA-OAEP-256\nTOKEN_EXPIRES_AT=2026-12-25T10:00:00Z',
  'SECRET_KEY=settings.AUTH0_SECRET\nAPI_KEY=settings.s3_api_key\nTOKEN=get_token(user_1234)',
  'OPENAI_API_KEY=op://dev/openai/credential\nAKIAIOSFODNN7EXAMPLE',
  `const token = createSha256Token(input); { key: '${random}', nextPageToken: "${random}", password: "Enter your password" }`,
  `${lines[0]}${`${' '.repeat(10)}aaaaaaaa: `.repeat(14)}\n`,
  'if (line === "-----BEGIN PRIVATE KEY-----") parse();',
])('%j holds no secret', async (text) => {
  expect(await secretsIn([text], [])).toEqual([]);
});

test('a private key has one fingerprint, however it is written', () => {
  expect(new Set([pem, lines.join('\\n'), lines.join('\n7\t')].map(fingerprint)).size).toBe(1);
});

test('.env files are read two folders deep, but not samples or packages', async () => {
  const files = {
    'apps/api/.env': 'JWT_SECRET=from-a-subfolder',
    '.envrc': 'export API_TOKEN=from-direnv-too',
    '.env.example': 'API_KEY=only-a-sample',
    'node_modules/a/.env': 'API_KEY=someone-elses',
  };
  expect((await envSecrets(workspaceWith(files))).sort()).toEqual(['from-a-subfolder', 'from-direnv-too']);
});
