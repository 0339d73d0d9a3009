import { useState } from 'preact/hooks';
import { accuracyInWords, isPartlyLogged } from '../../src/shared/accuracy';
import { dollars, figure, share, signed } from '../../src/shared/numbers';
import { windowShares } from '../../src/shared/window-shares';
import type { RequestView } from '../../src/views/screens/inspector';
import { Icon, LinkButton } from '../controls/controls';
import { act, post } from '../shared/host';
import { LayerBar } from '../shared/layer-bar';

interface Props {
  request: RequestView;
  /** A compact one has only the total and its bar, until the user asks for the rest. */
  isCompact: boolean;
  onPart: (key: string) => void;
}

export function Summary({ request, isCompact, onPart }: Props) {
  const { tokens, expected, accuracy, basis, layers, model, unexplained } = request;
  const [explained, setExplained] = useState(false);
  const own = layers.find(({ layer }) => layer === 'message')?.tokens ?? 0;
  const showsAll = explained || !isCompact;
  return (
    <section class="summary" aria-label="Total">
      <div class="line wrap headline">
        <h1>{figure(tokens)} tokens</h1>
        <button
          type="button"
          class="line muted accuracy"
          title={isCompact ? 'How sure this is, the context window and the cache' : 'How sure is this?'}
          aria-expanded={explained}
          onClick={() => setExplained(!explained)}
        >
          {accuracyInWords(request, unexplained)}
          <Icon name="info" />
        </button>
        {unexplained && (
          <span title="This request is rebuilt from a log or a trace. The end of the list of layers says what that lacks.">
            rebuilt, billed {figure(tokens + unexplained.tokens)}
          </span>
        )}
        {expected !== undefined && !unexplained && (
          <span title="The provider’s count, or the last bill plus the count of what has changed since">
            expected bill {figure(expected)}
          </span>
        )}
        <Cost request={request} />
        {own > 0 && showsAll && (
          <span class="own-share">
            Your message is <b>{share(own, tokens + Math.max(0, unexplained?.tokens ?? 0))}</b> of what{' '}
            {model || 'the model'} reads
          </span>
        )}
      </div>
      {(explained || (accuracy === 'partial' && showsAll)) && (
        <p class="muted">{explained ? basis.join(' ') : basis[0]}</p>
      )}
      {explained && <PriceSource request={request} />}
      <LayerBar layers={layers} large />
      {showsAll && (
        <>
          <WindowBar request={request} />
          <div class="line wrap">
            <WindowFigures request={request} />
            <ProviderCount request={request} />
          </div>
          <Cache request={request} onPart={onPart} />
          <Arrivals request={request} />
        </>
      )}
    </section>
  );
}

interface SetFigureProps {
  request: RequestView;
  figure: 'window' | 'prices';
  label: string;
}

/** Our chat's model has options of its own. Any other gets its figures by its name. */
function SetFigure({ request: { model, ownModel, exported }, figure, label }: SetFigureProps) {
  if (exported || !model) return null;
  const set = () => (ownModel ? act('modelOptions') : post({ type: 'setFigure', figure }));
  return <LinkButton onClick={set}>{label}</LinkButton>;
}

function Cost({ request }: { request: RequestView }) {
  const { cost, accuracy, cache, priceSource, unexplained } = request;
  const isIncomplete = accuracy === 'partial' || isPartlyLogged(unexplained);
  if (cost === undefined) {
    return (
      <span class="muted">
        price unknown <SetFigure request={request} figure="prices" label="Set prices" />
      </span>
    );
  }
  return (
    <span
      title={`For the input, at ${priceSource}. The reply costs more.`}
    >{`${isIncomplete ? 'at least' : 'about'} ${dollars(cost)}${cache?.tokens ? ' with the cache' : ''}`}</span>
  );
}

function PriceSource({ request }: { request: RequestView }) {
  const { priceSource, exported, model, window } = request;
  if (!model) return <p class="muted">To see its price and window, give the request a “model” field.</p>;
  return (
    <p class="line wrap muted">
      {priceSource ? `The cost is at ${priceSource}.` : 'The catalogue has no prices for this model.'}
      {!exported && <LinkButton onClick={() => act('updatePrices')}>Update Prices</LinkButton>}
      {priceSource && <SetFigure request={request} figure="prices" label="Set prices" />}
      {window.size !== undefined && <SetFigure request={request} figure="window" label="Set the window" />}
    </p>
  );
}

function WindowBar({ request }: { request: RequestView }) {
  const { used, reserve, free } = windowShares(request);
  if (free === undefined) return null;
  return (
    <span class={free < 0 ? 'window over' : 'window'} aria-hidden>
      <span class="used" style={{ flexGrow: used }} />
      <span class="reserved" style={{ flexGrow: reserve }} />
      <span style={{ flexGrow: Math.max(0, free) }} />
    </span>
  );
}

function WindowFigures({ request }: { request: RequestView }) {
  const { size, used, reserve, free = 0 } = windowShares(request);
  const taken = `${figure(used)} used · ${figure(reserve)} reserved for the reply`;
  if (size === undefined) {
    return (
      <span class="muted">
        Context window unknown: {taken} <SetFigure request={request} figure="window" label="Set the window" />
      </span>
    );
  }
  return (
    <span class="muted">
      Context window {figure(size)}: {taken} · {free < 0 ? `${figure(-free)} over` : `${figure(free)} free`}
    </span>
  );
}

function ProviderCount({ request: { providerCount, tokens } }: { request: RequestView }) {
  return (
    <span class="provider-count" role="status">
      {providerCount === 'offered' && (
        <LinkButton title="This uploads the prompt, so you are asked first" onClick={() => act('countWithProvider')}>
          Count with the provider
        </LinkButton>
      )}
      {providerCount === 'counting' && <LinkButton onClick={() => act('cancelSide')}>Cancel the count</LinkButton>}
      {typeof providerCount === 'number' &&
        `The provider counts ${figure(providerCount)} (${signed(providerCount - tokens)})`}
    </span>
  );
}

function Cache({ request: { cache, findings }, onPart }: { request: RequestView; onPart: (key: string) => void }) {
  const { tokens = 0, expired, difference } = cache ?? {};
  if (!tokens && !expired && !difference) return null;
  const place = difference?.place ?? difference?.label;
  const part = difference?.part;
  // The header shows the first finding, which need not be said twice.
  const first = findings.find(({ dismissed }) => !dismissed);
  const isSaidBelow = first?.rule === 'cache-break' && part !== undefined && first.part === part;
  return (
    <span class="muted cache-line">
      <span class="swatch cached" />{' '}
      {expired
        ? `The cache has expired. It would have served ${figure(expired)} tokens.`
        : `${tokens ? figure(tokens) : 'No'} tokens should come from the cache.`}
      {isSaidBelow && !!difference?.cost && ` The change that is named below costs ${dollars(difference.cost)}.`}
      {difference && !isSaidBelow && (
        <>
          {' '}
          {part ? (
            <>
              The prompt first differs from the last one at{' '}
              <LinkButton onClick={() => onPart(part)}>{place}</LinkButton>
            </>
          ) : (
            `There is a change of ${place}`
          )}
          {difference.lost > 0 &&
            ` and ${figure(difference.lost)} tokens must be read again${difference.cost ? `, for ${dollars(difference.cost)} more` : ''}`}
          .
        </>
      )}
    </span>
  );
}

const arrivalIcons = { whole: 'check', cut: 'warning', absent: 'circle-slash' };

function Arrivals({ request: { arrivals } }: { request: RequestView }) {
  if (!arrivals.length) return null;
  return (
    <div class="line wrap muted" role="group" aria-label="Your instruction files">
      This workspace’s instructions:
      {arrivals.map(({ path, state, missing, alsoMissing = [] }) => (
        <span key={path} class="line key">
          <Icon name={arrivalIcons[state]} /> {path}{' '}
          {missing ? `is cut at line ${missing[0]}` : state === 'whole' ? 'arrived whole' : 'is absent'}
          {alsoMissing.length > 0 &&
            ` and in ${alsoMissing.length} more ${alsoMissing.length === 1 ? 'place' : 'places'}`}
        </span>
      ))}
    </div>
  );
}
