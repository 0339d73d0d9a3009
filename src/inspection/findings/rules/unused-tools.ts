/** Every tool's definition is paid for in every round, and each makes the choice among them harder. */
import { figure } from '../../../shared/numbers';
import { sumOfTokens } from '../../inspection';
import { switchOff } from '../fixes';
import type { Body, Found, Piece, Rule } from '../rule';
import { opening } from '../words';

const [leastReplies, leastTokens] = [3, 2000];

export const unusedTools: Rule<Body> = {
  id: 'unused-tools',
  severity: 'warning',
  find({ pieces, replies }) {
    if (replies < leastReplies) return [];
    const called = new Set(pieces.flatMap(({ item }) => (item.kind === 'call' ? item.name : [])));
    const byAuthor = new Map<string, Piece[]>();
    for (const part of pieces) {
      const isIdle = part.item.kind === 'tool' && part.item.type === 'function' && !called.has(part.label);
      if (isIdle && !byAuthor.get(part.author)?.push(part)) byAuthor.set(part.author, [part]);
    }
    return [...byAuthor].flatMap(([author, tools]): Found[] => {
      const tokens = sumOfTokens(tools);
      if (tokens < leastTokens) return [];
      const server = tools[0]?.server;
      const group = {
        unlockedBy: `unlock_${(server ?? 'more').replace(/\W/g, '_').slice(0, 50)}_tools`,
        tools: tools.map(({ label }) => label),
      };
      const one = tools.length === 1;
      return [
        {
          message: `${one && tools[0] ? opening(tools[0]) : `${tools.length} tools`}${server ? ` of the MCP server “${server}”` : ''} ${one ? 'costs' : 'cost'} ${figure(tokens)} tokens a round, and ${one ? 'has' : 'have'} not been called in ${replies} rounds.`,
          part: tools[0],
          about: author,
          tokens,
          fixes: [switchOff(tools), { kind: 'lock', label: 'Lock behind a gateway', group }],
        },
      ];
    });
  },
};
