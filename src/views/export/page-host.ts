/** Runs in an exported page, and answers the inspector as the extension's host would. It can only show. */
import { textDiff } from '../../inspection/text-diff';
import { searchedPage, type TextRequest } from '../inspector/pages';
import type { HostMessage, TextTarget, WebviewMessage } from '../protocol';
import type { InspectorView, PartRow, TextPage } from '../screens/inspector';
import type { PageData } from './page-data';

/** The little of a browser that is used here. The rest of src is checked without the DOM's types. */
declare const window: {
  document: { getElementById(id: string): { textContent: string } };
  navigator: { clipboard: { writeText(text: string): void } };
  postMessage(message: string, origin: string): void;
  acquireVsCodeApi: () => { postMessage(message: WebviewMessage): void };
};

const { strings, common, rounds } = JSON.parse(window.document.getElementById('data').textContent) as PageData;
const stringAt = (index = -1) => strings[index] ?? '';
const rowOf = ([row]: readonly number[]) => JSON.parse(stringAt(row)) as PartRow;
const post = (message: HostMessage) => window.postMessage(JSON.stringify(message), '*');
let chosen = rounds.length - 1;

/** A part of the chosen round, or for `removed` of the round before. */
const partFor = (target: TextTarget) =>
  'key' in target
    ? rounds[target.kind === 'removed' ? chosen - 1 : chosen]?.layers
        .flatMap(({ parts }) => parts)
        .find((part) => rowOf(part).key === target.key)
    : undefined;

function textOf(target: TextTarget): string {
  const { body = [], tools, toolText } = rounds[chosen] ?? {};
  if ('key' in target) return stringAt(partFor(target)?.[1]);
  if (target.kind === 'toolText') return stringAt(toolText);
  const exact = target.kind === 'body' ? body.map(stringAt).join('') : stringAt(tools);
  return target.pretty && exact ? JSON.stringify(JSON.parse(exact), null, 2) : exact;
}

function show(): void {
  const round = rounds[chosen];
  if (!round) return;
  const request = round.request && {
    ...round.request,
    layers: round.layers.map((layer) => ({ ...layer, parts: layer.parts.map(rowOf) })),
  };
  const selected = common.rounds[chosen]?.id;
  const view: InspectorView = { ...common, request, selected, notices: round.notices, running: false, canUndo: false };
  post({ type: 'view', delta: { value: view } });
}

function receive(message: WebviewMessage): void {
  if (message.type === 'selectRound') chosen = common.rounds.findIndex(({ id }) => id === message.round);
  if (message.type === 'ready' || message.type === 'selectRound') show();
  else if (message.type === 'copy' && message.target !== 'curl')
    window.navigator.clipboard.writeText(textOf(message.target));
  else if (message.type === 'readText') post({ type: 'text', ticket: message.ticket, page: pageFor(message) });
}

function pageFor({ target, page, find }: TextRequest): TextPage {
  if (target.kind === 'diff')
    return { pieces: [], page: 0, pages: 1, diff: textDiff(textOf({ ...target, kind: 'removed' }), textOf(target)) };
  return { ...searchedPage(textOf(target), page, find), image: stringAt(partFor(target)?.[2]) || undefined };
}

window.acquireVsCodeApi = () => ({ postMessage: receive });
