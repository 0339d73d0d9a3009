/** Every tool's definition is paid for in every round, and each makes the choice among them harder. */
import { groupBy } from '../../../shared/lists';
import { figure } from '../../../shared/numbers';
import { sumOfTokens } from '../../inspection';
import { switchOff } from '../fixes';
import type { Body, Found, Rule } from '../rule';
import { opening } from '../words';

const leastReplies = 3;
const leastTokens = 2000;

export const unusedTools: Rule<Body> = {
  id: 'unused-tools',
  severity: 'warning',
  find({ parts, replies }) {
    if (replies < leastReplies) return [];
    const called = new Set(parts.flatMap(({ item }) => (item.kind === 'call' ? item.name : [])));
    const idle = parts.filter(
      ({ item, label }) => item.kind === 'tool' && item.type === 'function' && !called.has(label),
    );
    const byAuthor = groupBy(idle, ({ author }) => author);
    return [...byAuthor].flatMap(([author, tools]): Found[] => {
      const tokens = sumOfTokens(tools);
      if (tokens < leastTokens) return [];
      const server = tools[0].server;
      const group = {
        unlockedBy: `unlock_${(server ?? 'more').replace(/\W/g, '_').slice(0, 50)}_tools`,
        tools: tools.map(({ label }) => label),
      };
      const one = tools.length === 1;
      return [
        {
          message: `${one ? opening(tools[0]) : `${tools.length} tools`}${server ? ` of the MCP server “${server}”` : ''} ${one ? 'costs' : 'cost'} ${figure(tokens)} tokens a round, and ${one ? 'has' : 'have'} not been called in ${replies} rounds.`,
          part: tools[0],
          about: author,
          tokens,
          fixes: [switchOff(tools), { kind: 'lock', label: 'Send only when asked for', group }],
        },
      ];
    });
  },
};
