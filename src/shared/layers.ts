export const layerIds = [
  'system',
  'instructions',
  'tools',
  'examples',
  'memory',
  'documents',
  'conversation',
  'toolResults',
  'message',
  'framing',
] as const;
export type LayerId = (typeof layerIds)[number];

export const layerTitles: Record<LayerId, string> = {
  system: 'System prompt',
  instructions: 'Instructions',
  tools: 'Tools',
  examples: 'Examples',
  memory: 'Memory',
  documents: 'Documents',
  conversation: 'Conversation',
  toolResults: 'Tool results',
  message: 'Your message',
  framing: 'Framing',
};

/** What the switch of a whole layer names, where that of a part has the part's key. */
export const layerTarget = (layer: LayerId): string => `layer:${layer}`;
