import { figure } from '../../../src/shared/numbers';
import type { PartRow } from '../../../src/views/screens/inspector';
import { Checkbox } from '../../controls/controls';
import { post } from '../../shared/host';

const isSwitchable = ({ fixed, leftOut }: PartRow): boolean =>
  !fixed && (!leftOut || leftOut.kind === 'switchedOff' || leftOut.kind === 'spare');

interface Props {
  label: string;
  /** The key of the part, or of the layer, and the parts that it stands for. */
  target: string;
  parts: readonly PartRow[];
  live: boolean;
  /** The keyboard throws such a switch with Space on its row, so Tab passes it by. */
  isInRow?: boolean;
}

export function PartSwitch({ label, target, parts, live, isInRow }: Props) {
  return (
    <Checkbox
      bare
      skipsTab={isInRow}
      label={`Send ${label}`}
      checked={parts.some(({ leftOut, placeholder }) => !leftOut && !placeholder)}
      disabled={!live || !parts.some(isSwitchable)}
      onChange={(on) => post({ type: 'choose', choice: { kind: 'switch', target, on } })}
    />
  );
}

export function PartTokens({ part: { tokens, leftOut, spared, uncounted } }: { part: PartRow }) {
  if (!leftOut)
    return <span class="number tokens">{uncounted ? (tokens ? `${figure(tokens)}+` : '?') : figure(tokens)}</span>;
  return <s class="number tokens muted">{spared !== undefined && figure(spared)}</s>;
}
