import { partsOf, type Inspection } from '../inspection/inspection';
import { placeInWords, type Origins } from '../inspection/origins/origin';
import { excerpt } from '../request/part';
import { catalogueDate } from '../models/catalogue-data';
import { accuracyInWords, isPartlyLogged, type Unexplained } from '../shared/accuracy';
import { dollars, figure, share, sharesOf } from '../shared/numbers';
import { trimRemark } from '../shared/trims';
import { windowShares } from '../shared/window-shares';
import { bar, printable } from './terminal';

const nameWidth = 44;

interface Circumstances {
  /** Of the input, in US dollars. */
  readonly cost?: number;
  readonly isModelAssumed: boolean;
  readonly origins: Origins;
  readonly unexplained?: Unexplained;
}

export function table(inspection: Inspection, { cost, isModelAssumed, origins, unexplained }: Circumstances): string {
  const { model, format, tokens, layers, findings, basis, arrivals } = inspection;
  if (format === 'unknown')
    return [...basis, ...partsOf(inspection).flatMap(({ text }) => text.split('\n'))].map(printable).join('\n');
  const layerShares = sharesOf(layers.map((layer) => layer.tokens));
  const row = (indent: string, name: string, count: number, percent: string, uncounted = false) => {
    const cell = (indent + excerpt(name, nameWidth - indent.length)).padEnd(nameWidth);
    return `${cell} ${(uncounted && !count ? '?' : figure(count)).padStart(9)} ${(uncounted ? 'not counted' : percent).padStart(6)}`;
  };
  const originOf = (key: string) => {
    const [first] = origins.get(key) ?? [];
    return first ? `  ${placeInWords(first)}` : '';
  };
  const leftOut = partsOf(inspection).filter((part) => part.leftOut);
  const lines = [
    `${model || 'No model named'}${isModelAssumed ? ' (assumed; choose with --model)' : ''} · ${format}`,
    totalLine(inspection, cost, unexplained),
    windowLine(inspection, unexplained),
    '',
    ...layers.flatMap((layer, index) => {
      const sent = layer.parts.filter((part) => !part.leftOut);
      const parts = sent.flatMap((part) => [
        row('  ', part.label, part.tokens, share(part.tokens, tokens), part.uncounted) + originOf(part.key),
        ...(part.trimmed ? [`    ${trimRemark(part.trimmed)}`] : []),
      ]);
      return sent.length
        ? [
            `${row('', layer.title, layer.tokens, layerShares[index] ?? '')}  ${bar(layer.tokens / (tokens || 1))}`,
            ...parts,
          ]
        : [];
    }),
    row('', 'Total', tokens, share(tokens, tokens)),
    ...(leftOut.length ? ['', 'Left out', ...leftOut.map((part) => `  ${part.label}: ${part.leftOut?.text}`)] : []),
    ...(arrivals.length
      ? ['', `Instruction files: ${arrivals.map(({ path, state }) => `${path} ${state}`).join(', ')}`]
      : []),
    ...(findings.length
      ? ['', ...findings.map(({ severity, rule, message }) => `${severity} (${rule}): ${message}`)]
      : []),
    '',
    ...basis,
  ];
  return lines.map(printable).join('\n');
}

function totalLine(inspection: Inspection, cost?: number, unexplained?: Unexplained): string {
  const price =
    cost === undefined
      ? 'price unknown'
      : `${isPartlyLogged(unexplained) ? 'at least ' : ''}${dollars(cost)} of input, with a cold cache, at the prices of ${catalogueDate()}`;
  return `${figure(inspection.tokens)} tokens · ${accuracyInWords(inspection, unexplained)} · ${price}`;
}

function windowLine({ tokens, expected, window }: Inspection, unexplained?: Unexplained): string {
  const { size, used, reserve, free = 0 } = windowShares({ tokens, expected, window, unexplained });
  if (size === undefined) return 'Window unknown; give it with --window';
  const rest = free < 0 ? `${figure(-free)} over` : `${figure(free)} free`;
  return `Window ${figure(size)}: ${figure(used)} used · ${figure(reserve)} reserved for the reply · ${rest}`;
}
