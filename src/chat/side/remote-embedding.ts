/** Embeddings from an endpoint carry workspace text, so they are held and logged like any other request. */
import { embeddingRequest, embeddingsIn } from '../../request/sending/embeddings';
import { callForJson } from '../../request/sending/http';
import type { Chat } from '../../rounds/chat';
import type { HoldPolicy } from '../../rounds/hold-policy';
import { holdsSecret } from '../../rounds/withhold';
import { figure } from '../../shared/numbers';
import { InputError } from '../../workspace/errors';
import { shownPath } from '../../workspace/workspace';
import type { Environment } from '../environment';
import type { Embed, Meaning, Remote } from '../retrieval/retriever';
import { vectorOf } from '../retrieval/vectors';
import type { SideContext } from './ask-model';

type Endpoint = Extract<Meaning, { kind: 'endpoint' }>;

async function fetchVectors(
  endpoint: Endpoint,
  texts: readonly string[],
  log: Chat,
  { keyFor }: Environment,
  signal: AbortSignal,
) {
  const request = embeddingRequest(endpoint, texts);
  const key = await keyFor(endpoint.baseUrl);
  await log.recordSideRequest('embedding', request);
  const answer = await callForJson(request, { key }, signal, 'Set Up Search by Meaning');
  return embeddingsIn(answer, texts.length).map(vectorOf);
}

/** For one question and its notes. After a refusal, a failure or a secret it asks no more. */
export function questionEmbedder(
  { chat, side, environment }: Omit<SideContext, 'next'>,
  signal: AbortSignal,
  policy: HoldPolicy,
): Embed {
  let willing = true;
  return async (texts) => {
    const { retriever, analyst, sources } = environment;
    const endpoint = retriever.meaning;
    if (!willing || endpoint?.kind !== 'endpoint' || !sources().trusted) return undefined;
    willing = false;
    if (await holdsSecret(environment, texts)) return undefined;
    const request = embeddingRequest(endpoint, texts);
    const inspection = await analyst.inspect(request, { reserve: 0 });
    if (signal.aborted) return undefined;
    const notice = `To search by meaning, this sends the question${texts.length > 1 ? ' and notes' : ''} to ${request.url}.`;
    const vectors = await side.run(
      { purpose: 'embedding', notice, request, inspection },
      (cancelled) => fetchVectors(endpoint, texts, chat, environment, cancelled),
      policy,
    );
    willing = vectors !== undefined;
    return vectors;
  };
}

/** One hold for a whole run, which lists its files. The result sends their text, less any file with a secret. */
export async function approvedIndexing(
  { side, environment }: Pick<SideContext, 'side' | 'environment'>,
  endpoint: Endpoint,
  files: readonly string[],
  log: Chat,
): Promise<((signal: AbortSignal) => Remote) | undefined> {
  const workspace = environment.sources();
  if (!workspace.trusted) throw new InputError('This workspace is not trusted, so nothing is sent from it.');
  const notice = `Indexing sends the text of ${files.length === 1 ? 'one file' : `${figure(files.length)} files`} to ${embeddingRequest(endpoint, []).url}. A file with a secret is kept back.`;
  const listed = files.map((file) => shownPath(workspace, file));
  const embedder = (signal: AbortSignal): Remote => ({
    embed: (texts) => fetchVectors(endpoint, texts, log, environment, signal),
    keepsBack: (text) => holdsSecret(environment, text),
  });
  return side.run({ purpose: 'indexing', notice, files: listed }, () => Promise.resolve(embedder));
}
