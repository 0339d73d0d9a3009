/** The vocabularies that text is counted with. Each is loaded when it is first needed. */
import type { Encoding } from '../models/billing';
import { claudeTokenizer } from './claude/tokenizer';
import { tiktokenOver } from './tiktoken';
import type { Tokenizer } from './tokenizer';

/** Gemini makes a token of each digit, and does not join a line end to what comes before it. */
const geminiCuts = /(?<=\d)\d|(?<=\S)\n/g;

const o200k = async () => (await import('tiktoken/encoders/o200k_base.json')).default;

const loaders: Record<Encoding, () => Promise<Tokenizer>> = {
  o200k_base: async () => tiktokenOver(await o200k()),
  cl100k_base: async () => tiktokenOver((await import('tiktoken/encoders/cl100k_base.json')).default),
  gemini_from_o200k: async () => tiktokenOver(await o200k(), geminiCuts),
  claude_3: async () => claudeTokenizer((await import('./claude/data/claude-3.json')).default),
  claude_4_7: async () => claudeTokenizer((await import('./claude/data/claude-4-7.json')).default),
};
const loaded: Partial<Record<Encoding, Promise<Tokenizer>>> = {};

export const loadTokenizer = (encoding: Encoding): Promise<Tokenizer> => (loaded[encoding] ??= loaders[encoding]());
