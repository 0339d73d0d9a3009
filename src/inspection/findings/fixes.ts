import type { Fix, InspectedPart } from '../inspection';

export const compact: Fix = { kind: 'compact', label: 'Compact' };

export const leaveOut = ({ key }: InspectedPart): Fix => ({
  kind: 'choice',
  label: 'Leave out',
  choice: { kind: 'switch', target: key, on: false },
});

/** It names no part: the switch lists its own. */
const severalTools = 'several-tools';

export const switchOff = (tools: readonly InspectedPart[]): Fix => ({
  kind: 'choice',
  label: 'Switch off',
  choice: { kind: 'switch', target: severalTools, parts: tools.map(({ key }) => key), on: false },
});

export const rewrite = ({ key }: InspectedPart, label: string, text: string): Fix => ({
  kind: 'choice',
  label,
  choice: { kind: 'edit', target: key, text },
});
