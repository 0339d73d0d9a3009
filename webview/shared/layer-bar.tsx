import type { LayerId } from '../../src/shared/layers';
import { figure, share } from '../../src/shared/numbers';

export const colourOf = (layer: LayerId) => `var(--vscode-contextInspector-${layer})`;

export function Swatch({ layer }: { layer: LayerId }) {
  return <span class="swatch" style={{ background: colourOf(layer) }} />;
}

interface Props {
  layers: readonly { layer: LayerId; tokens: number; title?: string; cached?: number }[];
  /** The tokens that the full width stands for, where bars are compared. */
  scale?: number;
  large?: boolean;
}

export function LayerBar({ layers, scale, large }: Props) {
  const total = layers.reduce((sum, { tokens }) => sum + tokens, 0);
  const filled = layers.filter(({ tokens }) => tokens > 0);
  const described = ({ title, tokens }: Props['layers'][number]) =>
    title && `${title}: ${figure(tokens)} (${share(tokens, total)})`;
  return (
    <span
      class={large ? 'layer-bar large' : 'layer-bar'}
      style={{ width: scale ? `${(100 * total) / scale}%` : undefined }}
      {...(large ? { role: 'img', 'aria-label': filled.map(described).join(', ') } : { 'aria-hidden': true })}
    >
      {filled.map((each) => (
        <span
          key={each.layer}
          title={described(each)}
          style={{ flexGrow: each.tokens, background: colourOf(each.layer) }}
        >
          {!!each.cached && (
            <span class="cached" style={{ width: `${Math.min(100, (100 * each.cached) / each.tokens)}%` }} />
          )}
        </span>
      ))}
    </span>
  );
}
