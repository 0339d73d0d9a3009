import { figure } from '../../../src/shared/numbers';
import type { ToolsView } from '../../../src/views/screens/inspector';

export function RulesTab({ rules }: Pick<ToolsView, 'rules'>) {
  const upFront = rules.reduce((sum, rule) => sum + rule.upFront, 0);
  const tokens = rules.reduce((sum, rule) => sum + rule.tokens, 0);
  return (
    <div class="sheet reply">
      <span>
        The rules add {figure(tokens)} tokens to this request. Stating them up front would add {figure(upFront)} to
        every request
        {upFront > tokens && <b>, so this one saves {figure(upFront - tokens)}</b>}.
      </span>
      <table>
        <thead>
          <tr class="muted">
            <th>Rule</th>
            {['Level', 'Fired in round', 'Tokens now', 'Up front'].map((title) => (
              <th class="number">{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rules.map((rule, index) => (
            <tr key={index}>
              <th>{rule.statement}</th>
              <td class="number">{rule.level}</td>
              <td>{[...new Set(rule.rounds)].join(', ') || '–'}</td>
              <td class="number">{figure(rule.tokens)}</td>
              <td class="number">{figure(rule.upFront)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
