/** Every host has its own words for a prompt that does not fit. */
import type { Reply } from '../../formats/reply';

const wordings = [
  /context.length.exceeded|exceed_context_size|context (window|limit|size)/i, // OpenAI, llama.cpp, MiniMax
  /(prompt|input) (is )?too long/i, // Anthropic, Bedrock, Ollama
  /max(imum)? (context|prompt|allowed input) length/i, // OpenRouter, vLLM, DeepSeek, Mistral, xAI
  /input token count.{0,30} exceeds/i, // Gemini
  /reduce the length of the messages/i, // Groq, Cerebras
  /(longer|greater) than the (model's )?context length/i, // Together, LM Studio
  /exceeded model token limit|prompt token count of \d+ exceeds/i, // Kimi, Copilot
  /range of input length should be|prompt exceeds max length/i, // Alibaba, Z.ai
  /too many input tokens|message exceeds token limit/i, // Bedrock, VS Code
];

export const saysTooLong = (said: string): boolean => wordings.some((wording) => wording.test(said));

const beforeLimit =
  /(?:length is|limit of|limit is|token limit:|tokens allowed|too large for model with|should be \[1,|context (?:size|window|length)(?: of)?|>) \(?(\d[\d,]*)/i;
const beforeTokens =
  /(?:resulted in|requested(?: about|:)?|request(?: has| contains)?|prompt contains|token count(?: of)?|the input|length is(?= \d+ while)|too long:|context limit:) \(?(\d[\d,]*)/i;

export function lengthFigures(said: string): Reply['tooLong'] {
  const figureAfter = (words: RegExp, text: string) => {
    const digits = words.exec(text)?.[1]?.replaceAll(',', '');
    return digits && digits.length < 10 ? Number(digits) : undefined;
  };
  // Cerebras gives the prompt's length in the words that others give the limit in.
  const withoutLength = said.replace(/length is \d+ while/i, '');
  return { limit: figureAfter(beforeLimit, withoutLength), tokens: figureAfter(beforeTokens, said) };
}
