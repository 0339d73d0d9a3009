/** One page that holds the inspector, a chat's rounds, and a stand-in for the host. It can reach no network. */
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { contributes } from '../../../package.json';
import { partsOf } from '../../inspection/inspection';
import { cut } from '../../rounds/log/request-store';
import type { OpenChat } from '../../rounds/open-chat';
import { roundsOf } from '../../rounds/transcript';
import { reasonOf } from '../../workspace/errors';
import { damageNotices } from '../inspector/damage';
import { cardOf, roundView, shownRound } from '../inspector/sent-rounds';
import { spentOn } from '../inspector/spending';
import { imageUrl, wholeText } from '../inspector/texts';
import { cardCounts, requestCounts } from './counts-only';
import { exportTitle } from './markdown';
import type { PageData, PageRound } from './page-data';

async function dataOf(open: OpenChat, countsOnly: boolean): Promise<PageData> {
  const { transcript } = open.chat;
  const rounds = roundsOf(transcript);
  const strings = new Map<string, number>();
  const stored = (text: string) => {
    const index = strings.get(text) ?? strings.size;
    strings.set(text, index);
    return index;
  };
  const damage = damageNotices(open.chat);
  const pages: PageRound[] = [];
  for (const round of rounds) {
    const shown = await shownRound(open, round).catch(reasonOf);
    if (typeof shown === 'string') {
      pages.push({ notices: [...damage, { severity: 'error', message: shown }], layers: [], body: [] });
      continue;
    }
    const { notices, request: whole } = roundView(open, round, shown);
    const { layers, ...request } = countsOnly ? requestCounts(whole) : whole;
    const parts = new Map(countsOnly ? [] : partsOf(shown.inspection).map((part) => [part.key, part]));
    pages.push({
      request: {
        ...request,
        arrivals: request.arrivals.map((each) => ({ ...each, file: '' })),
        findings: request.findings.map((each) => ({ ...each, place: undefined })),
        reply: request.reply && { ...request.reply, needsSetUp: undefined },
        exported: countsOnly ? 'counts' : 'whole',
      },
      notices: countsOnly ? damage : [...damage, ...notices],
      layers: layers.map((layer) => ({
        ...layer,
        // A source holds a path of the exporting machine.
        parts: layer.parts.map((row) =>
          [
            JSON.stringify({ ...row, source: undefined }),
            parts.get(row.key)?.text ?? '',
            imageUrl(parts.get(row.key)) ?? '',
          ].map(stored),
        ),
      })),
      body: countsOnly ? [] : cut(shown.request.body).map(stored),
      tools: stored(countsOnly ? '' : wholeText(shown, { kind: 'tools', pretty: false })),
      toolText: stored(countsOnly ? '' : shown.inspection.toolText),
    });
  }
  const cards = rounds.map((round) => cardOf(open, round));
  const spent = spentOn(transcript, open.environment.preferences().models);
  return {
    strings: [...strings.keys()],
    common: { rounds: countsOnly ? cards.map(cardCounts) : cards, spent },
    rounds: pages,
  };
}

const layerColours = (theme: 'light' | 'dark') =>
  contributes.colors.map(({ id, defaults }) => `--vscode-${id.replace('.', '-')}:${defaults[theme]};`).join('');

/** `assets` is the folder of the built webviews. */
export async function htmlOf(open: OpenChat, assets: string, countsOnly: boolean): Promise<string> {
  const read = (name: string) => readFile(path.join(assets, name), 'utf8');
  const [host, inspector, theme, css] = await Promise.all([
    read('page-host.js'),
    read('inspector.js'),
    read('page-theme.css'),
    read('inspector.css'),
  ]);
  const [reference = '', font = ''] = /url\("?\.\/([\w-]+\.ttf)[^)]*\)/.exec(css) ?? [];
  const styles = css.replace(
    reference,
    `url(data:font/ttf;base64,${await readFile(path.join(assets, font), 'base64')})`,
  );
  const script = `${host}\n${inspector}`.replace(/<(?=!--|\/?script)/gi, '\\x3c');
  const data = JSON.stringify(await dataOf(open, countsOnly)).replaceAll('<', '\\u003c');
  const title = countsOnly
    ? 'Token counts'
    : exportTitle(open.chat).replace(/[&<]/g, (character) => `&#${character.charCodeAt(0)};`);
  const allowed = createHash('sha256').update(script).digest('base64');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-${allowed}'; style-src 'unsafe-inline'; font-src data:; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Context Inspector</title>
<style>${theme}:root{${layerColours('light')}}@media (prefers-color-scheme:dark){:root{${layerColours('dark')}}}${styles}</style>
</head>
<body><div id="root"></div><script id="data" type="application/json">${data}</script><script>${script}</script></body>
</html>
`;
}
