import { tagMarker } from '../../../request/sections';
import type { Agent } from '../agent';

export const continueAgent: Agent = {
  name: 'Continue',
  signature: /<context name="(userRules|gitStatus|commitSignature)">/,
  refusalStatus: 400,
  patience: Infinity,
  markers: [
    tagMarker('system', 'context name="userRules"', 'instructions', 'Rules'),
    tagMarker('system', 'context name="gitStatus"', 'system', 'Git status'),
  ],
};
