/** An OpenAI-compatible embeddings endpoint. */
import * as z from 'zod';
import { InputError } from '../../workspace/errors';
import { digestOf, type Request } from '../request';
import { endpointUrl } from '../seal';

export function embeddingRequest(
  { baseUrl, model }: { baseUrl: string; model: string },
  input: readonly string[],
): Request {
  const body = JSON.stringify({ model, input: input.map((text) => text.toWellFormed()), encoding_format: 'float' });
  const headers = { 'content-type': 'application/json', accept: 'application/json' };
  return {
    format: 'unknown',
    url: endpointUrl(baseUrl, '/embeddings'),
    headers,
    body,
    digest: digestOf(body),
    labels: [],
  };
}

const answerSchema = z.object({
  data: z.array(z.object({ index: z.int().default(0), embedding: z.array(z.number()).min(1).max(16_384) })),
});

export function embeddingsIn(answer: unknown, count: number): number[][] {
  const { data } = answerSchema.safeParse(answer).data ?? {};
  if (data?.length !== count) throw new InputError('The endpoint did not answer with a vector for each text.');
  return data.sort((a, b) => a.index - b.index).map(({ embedding }) => embedding);
}
