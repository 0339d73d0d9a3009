/** The model's two files: in a folder that the user has, or downloaded once from the hub. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { InputError, reasonOf, rootCause } from '../../workspace/errors';

const repository = 'Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9';
const published = [
  {
    name: 'tokenizer.json',
    bytes: 711_661,
    sha256: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
  },
  {
    name: 'onnx/model_quantized.onnx',
    bytes: 22_972_370,
    sha256: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
  },
];
const totalBytes = published.reduce((sum, { bytes }) => sum + bytes, 0);

export const hubUrl = (): string => (process.env.HF_ENDPOINT ?? 'https://huggingface.co').replace(/\/+$/, '');
export const isDownloaded = (folder: string): boolean =>
  published.every(({ name }) => existsSync(path.join(folder, name)));

export function modelFilesIn(folder: string): { tokenizer: string; weights: string } {
  const tokenizer = path.join(folder, 'tokenizer.json');
  const weights = ['onnx/model_quantized.onnx', 'model_quantized.onnx', 'onnx/model.onnx', 'model.onnx']
    .map((name) => path.join(folder, name))
    .find((file) => existsSync(file));
  if (!weights || !existsSync(tokenizer))
    throw new InputError(`${folder} does not hold tokenizer.json and model_quantized.onnx or model.onnx`);
  return { tokenizer, weights };
}

/** A file gets its name only when it is whole and its digest is right. `onProgress` gets each piece's share of the whole. */
export async function downloadMiniLm(
  folder: string,
  signal: AbortSignal,
  onProgress: (share: number) => void,
): Promise<void> {
  for (const { name, bytes, sha256 } of published) {
    try {
      const response = await fetch(`${hubUrl()}/${repository}/${name}`, { signal });
      if (!response.ok || !response.body) throw new InputError(`the hub answered ${response.status}`);
      const chunks: Uint8Array[] = [];
      let received = 0;
      for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
        received += chunk.length;
        if (received > bytes) break;
        chunks.push(chunk);
        onProgress(chunk.length / totalBytes);
      }
      const content = Buffer.concat(chunks);
      if (createHash('sha256').update(content).digest('hex') !== sha256)
        throw new InputError('it is not the published file');
      const file = path.join(folder, name);
      await mkdir(path.dirname(file), { recursive: true });
      await writeFile(`${file}.${process.pid}`, content);
      await rename(`${file}.${process.pid}`, file);
    } catch (error) {
      throw new InputError(
        `${name} could not be downloaded: ${reasonOf(rootCause(error))}. Search by words still works.`,
      );
    }
  }
}
