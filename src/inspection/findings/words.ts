import { figure } from '../../shared/numbers';
import type { InspectedPart, Inspection } from '../inspection';

/** A part as a message names it. */
export function nameOf({ layer, label, source }: InspectedPart): string {
  if (layer === 'toolResults') return label === 'Tool result' ? 'a tool result' : `the result of ${label}`;
  if (layer === 'tools') return `the tool ${label}`;
  if (layer === 'message') return 'your message';
  return source && layer !== 'examples' ? label : `“${label}”`;
}

export const opening = (part: InspectedPart): string =>
  nameOf(part).replace(/^(the|a|your) /, (word) => word.charAt(0).toUpperCase() + word.slice(1));

export function largest(rows: readonly { readonly label: string; readonly tokens: number }[]): string {
  return rows
    .filter(({ tokens }) => tokens)
    .sort((a, b) => b.tokens - a.tokens)
    .slice(0, 3)
    .map(({ label, tokens }) => `${label} (${figure(tokens)})`)
    .join(', ');
}

export const largestLayers = ({ layers }: Inspection): string =>
  largest(layers.map(({ title, tokens }) => ({ label: title, tokens })));
