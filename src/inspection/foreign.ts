/** The slow work on someone else's request. */
import { droppingUnboundThinking } from '../formats/anthropic-messages/signed-thinking';
import { listOf, objectOf } from '../formats/json';
import { redactedPrints, type Choice } from '../request/choices';
import { fingerprint, stringsIn } from '../request/redact';
import { redactRequest } from '../request/redact-body';
import type { Request } from '../request/request';
import { rewrite, type Rewritten } from '../request/rewrite';
import { conversationOf, type Conversation } from '../sources/conversation';
import { secretsIn } from './secrets/scan';

export const recognise = (request: Request): Promise<Conversation> =>
  Promise.resolve().then(() => conversationOf(request));

const secretsOf = ({ body }: Request, known: readonly string[]) => secretsIn(stringsIn(JSON.parse(body)), known);

export async function withChoices(
  original: Request,
  choices: readonly Choice[],
  known: readonly string[],
): Promise<Rewritten & { dropsThinking: boolean; secrets: string[] }> {
  const { request: edited, ...rest } = rewrite(original, choices);
  const prints = redactedPrints(choices);
  const secrets = prints.size
    ? (await secretsOf(edited, known)).filter((secret) => prints.has(fingerprint(secret)))
    : [];
  const request = redactRequest(edited, secrets, 'send');
  const dropping = request.body === original.body ? undefined : droppingUnboundThinking(request);
  return { ...rest, secrets, request: dropping ?? request, dropsThinking: dropping !== undefined };
}

/** Nothing if it holds no secret. */
export async function maskedCopy(request: Request, known: readonly string[]): Promise<Request | undefined> {
  const { mcp_servers: servers, tools } = objectOf(JSON.parse(request.body));
  // A provider that calls an MCP server for the client is given that server's credentials.
  const lent = [...listOf(servers), ...listOf(tools)]
    .map(objectOf)
    .flatMap((each) => stringsIn([each.authorization_token, each.authorization, each.headers]));
  const secrets = await secretsOf(request, [...known, ...lent.filter(({ length }) => length >= 12)]);
  return secrets.length ? redactRequest(request, secrets, 'log') : undefined;
}
