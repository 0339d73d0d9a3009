/** 2.5 for `gemini-2.5-flash`, and 0 for a model that is not Gemini. An alias such as `gemini-flash-latest` is recent. */
export function generationOf(model: string): number {
  const [isGemini, version] = /gemini-(?:(\d+(?:\.\d+)?)|[a-z-]+-latest)/.exec(model) ?? [];
  return isGemini ? Number(version ?? 3) : 0;
}
