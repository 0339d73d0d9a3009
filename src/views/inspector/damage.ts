import type { Chat } from '../../rounds/chat';
import type { Notice } from '../screens/common';

const mostNamed = 5;

/** Names the lines of a chat's file that could not be read. */
export function damageNotices({ damagedLines }: Chat, outcome = 'shown'): Notice[] {
  if (!damagedLines.length) return [];
  const more = damagedLines.length > mostNamed ? ` and ${damagedLines.length - mostNamed} more` : '';
  const lines = `line ${damagedLines.slice(0, mostNamed).join(', ')}${more}`;
  return [
    {
      severity: 'error',
      message: `This chat’s file is damaged or cut short at ${lines}. What could be read is ${outcome}.`,
    },
  ];
}
