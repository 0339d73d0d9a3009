import { useMemo } from 'preact/hooks';
import { post } from '../shared/host';
import './markdown.css';
import { renderMarkdown } from './render-markdown';

export function Markdown({ text, unsent }: { text: string; unsent: readonly string[] }) {
  const html = useMemo(() => renderMarkdown(text, unsent), [text, unsent.join()]);
  return <div class="markdown" onClick={onClick} dangerouslySetInnerHTML={{ __html: html }} />;
}

function onClick(event: MouseEvent): void {
  const clicked = (event.target as Element).closest<HTMLElement>('[data-reference], [data-use]');
  if (!clicked) return;
  event.preventDefault();
  event.stopPropagation();
  const { reference, use } = clicked.dataset;
  if (reference !== undefined) return post({ type: 'openReference', reference });
  const text = clicked.closest('.code')?.querySelector('pre')?.textContent ?? '';
  post({ type: 'code', use: use === 'copy' ? 'copy' : 'insert', text: text.replace(/\n$/, '') });
}
