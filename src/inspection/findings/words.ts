import { unpairedResultLabel } from '../../request/labels';
import { figure } from '../../shared/numbers';
import type { InspectedPart, Inspection } from '../inspection';

/** A part as a message names it. */
export function nameOf({ layer, label, source }: InspectedPart): string {
  if (layer === 'toolResults') return label === unpairedResultLabel ? 'a tool result' : `the result of ${label}`;
  if (layer === 'tools') return `the tool ${label}`;
  if (layer === 'message') return 'your message';
  return source && layer !== 'examples' ? label : `“${label}”`;
}

export const opening = (part: InspectedPart): string =>
  nameOf(part).replace(/^(the|a|your) /, (word) => word.charAt(0).toUpperCase() + word.slice(1));

export function largest(rows: readonly { readonly label: string; readonly tokens: number }[], count = 3): string {
  return rows
    .filter(({ tokens }) => tokens)
    .sort((a, b) => b.tokens - a.tokens)
    .slice(0, count)
    .map(({ label, tokens }) => `${label} (${figure(tokens)})`)
    .join(', ');
}

export const largestLayers = ({ layers }: Inspection): string =>
  largest(layers.map(({ title, tokens }) => ({ label: title, tokens })));
