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

export const layerMeanings: Record<LayerId, string> = {
  system: 'The text with which the program tells the model how to behave.',
  instructions: 'Instruction files that were written for agents, with rules and skills.',
  tools: 'The name, description and schema of each tool that the model may call.',
  examples: 'Questions and answers that show the model what is wanted.',
  memory: 'Notes that were kept from earlier chats.',
  documents: 'Files and images that were attached, and passages that a search found.',
  conversation: 'Earlier messages, with the model’s replies and tool calls.',
  toolResults: 'What the tools returned.',
  message: 'The newest message from the user.',
  framing: 'Markers and preambles that the provider adds. They are billed, but are not in the request’s body.',
};

/** What the switch of a whole layer names, where that of a part has the part's key. */
export const layerTarget = (layer: LayerId): string => `layer:${layer}`;
