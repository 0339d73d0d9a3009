import type { Agent } from '../agent';

export const pi: Agent = {
  name: 'pi',
  signature: /^pi\//,
  sessionHeader: 'session-id',
  ownInstructions: /\/AGENTS\.override\.md$/i,
  refusalStatus: 400,
  patience: Infinity,
  markers: [
    {
      within: 'system',
      start: /^<project_instructions path="(.{1,300}?)">/gm,
      end: '</project_instructions>',
      layer: 'instructions',
    },
  ],
};
