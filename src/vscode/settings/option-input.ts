/** The input box for one option of a model. */
import * as vscode from 'vscode';
import type * as z from 'zod';
import type { ModelSettings } from '../../formats/model-settings';
import type { Figures } from '../../models/options';

type Options = Partial<ModelSettings>;

export interface Option {
  readonly key: keyof ModelSettings;
  readonly title: string;
  /** Says what to type, and is repeated when that is not what was typed. */
  readonly prompt: string;
  readonly parse?: (text: string) => unknown;
  readonly write?: (model: Options) => string | undefined;
}

export const tokens = (text: string) => Number(text.replace(/[,_ ]/g, '').replace(/k$/i, 'e3'));
const priceNames = ['input', 'output', 'cachedInput', 'cacheWrite', 'cacheWriteHour'] as const;

export const figureOptions: Record<keyof Figures, Option> = {
  window: { key: 'window', title: 'Context window', prompt: 'A number of tokens, such as 8192.', parse: tokens },
  prices: {
    key: 'prices',
    title: 'Prices',
    prompt:
      'Dollars a million tokens for input and output, then optionally cached input and cache writes, such as “3 15 0.3 3.75”.',
    parse: (text) =>
      Object.fromEntries(
        text.split(/,?\s+|\//).map((price, index) => [priceNames[index] ?? index, Number(price.replace('$', ''))]),
      ),
    write: ({ prices }) => prices && priceNames.flatMap((name) => prices[name] ?? []).join(' '),
  },
};

export function written(model: Options, { key, write }: Option): string | undefined {
  const value = write?.(model) ?? model[key];
  return typeof value === 'object' ? JSON.stringify(value) : value?.toString();
}

export async function askOption<T extends Options>(
  model: T,
  option: Option,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  const { key, title, prompt, parse = String } = option;
  const withText = (text: string) =>
    schema.safeParse({ ...model, [key]: text.trim() ? parse(text.trim()) : undefined });
  const validateInput = (text: string) => {
    try {
      const [issue] = withText(text).error?.issues ?? [];
      const cause = issue?.code === 'invalid_key' ? issue.issues[0] : issue;
      if (cause?.code === 'invalid_type') return `That will not do. ${prompt}`;
      return cause && `That will not do: ${cause.message}. ${prompt}`;
    } catch {
      return `That is not JSON. ${prompt}`;
    }
  };
  const text = await vscode.window.showInputBox({
    title,
    prompt: `${prompt} Empty unsets it.`,
    value: written(model, option),
    validateInput,
  });
  return text === undefined ? undefined : withText(text).data;
}
