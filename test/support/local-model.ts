import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { cacheDirectory, freePort, obtain, serve } from '../../scripts/programs.mjs';

/** SmolLM2-135M-Instruct, by Hugging Face, under Apache-2.0. */
const source = 'https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main';
const files = [
  'config.json',
  'generation_config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'model.safetensors',
];
const home = path.join(cacheDirectory, 'model');

/** Ollama, with the model imported as `smol`, and as `smol-tools` with a template for tools. The import also writes the GGUF file that llama.cpp needs. */
export async function startOllama() {
  mkdirSync(path.join(home, 'weights'), { recursive: true });
  for (const name of files) {
    const file = path.join(home, 'weights', name);
    if (existsSync(file)) continue;
    execFileSync('curl', [
      '--fail',
      '--silent',
      '--show-error',
      '--location',
      '--retry',
      '3',
      '-o',
      `${file}.part`,
      `${source}/${name}`,
    ]);
    renameSync(`${file}.part`, file);
  }
  const program = obtain('ollama', 'ollama=*=cpu*');
  const host = `127.0.0.1:${await freePort()}`;
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    OLLAMA_HOST: host,
    OLLAMA_MODELS: path.join(home, 'models'),
    OLLAMA_NO_CLOUD: '1',
    OLLAMA_CONTEXT_LENGTH: '512',
  };
  const { stop } = await serve(program, ['serve'], { env, readyUrl: `http://${host}/api/version` });
  writeFileSync(path.join(home, 'Modelfile'), 'FROM ./weights\n');
  execFileSync(program, ['create', 'smol', '-f', 'Modelfile'], { cwd: home, env, stdio: 'pipe' });
  execFileSync(program, ['create', 'smol-tools', '-f', 'test/model/with-tools.modelfile'], { env, stdio: 'pipe' });
  return { baseUrl: `http://${host}/v1`, stop };
}

export async function startLlamaCpp(...more) {
  const directory = path.join(home, 'models', 'blobs');
  const [gguf] = readdirSync(directory)
    .map((name) => path.join(directory, name))
    .sort((a, b) => statSync(b).size - statSync(a).size);
  const port = await freePort();
  const args = [
    '-m',
    gguf,
    '--alias',
    'smol',
    '--host',
    '127.0.0.1',
    '--port',
    String(port),
    '-c',
    '2048',
    '--jinja',
    ...more,
  ];
  const { stop } = await serve(obtain('llama-server', 'llama.cpp=*=cpu*'), args, {
    readyUrl: `http://127.0.0.1:${port}/health`,
  });
  return { baseUrl: `http://127.0.0.1:${port}/v1`, stop };
}
