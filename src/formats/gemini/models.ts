/** 2.5 for `gemini-2.5-flash`, and 0 for a model that is not Gemini. An alias such as `gemini-flash-latest` is recent. */
export function generationOf(model: string): number {
  const [isGemini, version] = /gemini-(?:(\d+(?:\.\d+)?)|[a-z-]+-latest)/.exec(model) ?? [];
  return isGemini ? Number(version ?? 3) : 0;
}

export const alwaysThinks = (model: string): boolean => /gemini-[\d.]+-pro/.test(model) && generationOf(model) >= 2.5;

/** Whether it refuses to go on from the start of a reply. */
export const refusesPrefill = (model: string): boolean =>
  generationOf(model) >= 3.6 || model.includes('gemini-3.5-flash-lite');
