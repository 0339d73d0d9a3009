/** all-MiniLM-L6-v2 on WebAssembly. It blocks its thread while it works, so in the editor it runs in a worker. */
import { Tokenizer } from '@huggingface/tokenizers';
import { readFile } from 'node:fs/promises';
import { setImmediate as breathe } from 'node:timers/promises';
import { InputError } from '../../workspace/errors';
import { modelFilesIn } from './minilm-files';
import { vectorOf, type Vector } from './vectors';

/** The length that the model was trained on. */
const mostTokens = 128;
const dimensions = 384;

export async function loadMiniLm(folder: string): Promise<(text: string) => Promise<Vector>> {
  const files = modelFilesIn(folder);
  const onnx = await import('./onnx');
  onnx.env.wasm.numThreads = 1;
  const tokenizer = new Tokenizer(JSON.parse(await readFile(files.tokenizer, 'utf8')) as object, {});
  const session = await onnx.InferenceSession.create(await readFile(files.weights));
  return async (text) => {
    // A search that is waiting gets its turn between two texts.
    await breathe();
    const { ids } = tokenizer.encode(text);
    const kept = ids.length > mostTokens ? [...ids.slice(0, mostTokens - 1), ...ids.slice(-1)] : ids;
    const tensor = (values: number[]) => new onnx.Tensor('int64', BigInt64Array.from(values, BigInt), [1, kept.length]);
    const { last_hidden_state: states } = await session.run({
      input_ids: tensor(kept),
      attention_mask: tensor(kept.map(() => 1)),
      token_type_ids: tensor(kept.map(() => 0)),
    });
    if (states?.dims[2] !== dimensions) throw new InputError('it is not all-MiniLM-L6-v2');
    // The mean over the tokens, but for a factor that a cosine ignores.
    const sums = new Float32Array(dimensions);
    (states.data as Float32Array).forEach(
      (value, at) => (sums[at % dimensions] = (sums[at % dimensions] ?? 0) + value),
    );
    return vectorOf(sums);
  };
}
