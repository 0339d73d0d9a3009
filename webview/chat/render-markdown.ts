import hljs from 'highlight.js/lib/common';
import MarkdownIt from 'markdown-it';

/** HTML in a reply stays text. Images stay links, since fetching one would tell its server what the URL holds. */
const markdown = new MarkdownIt({ html: false, linkify: true }).disable('image');
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
const { escapeHtml } = markdown.utils;

const extensions =
  'tsx?|jsx?|[cm][jt]s|jsonc?|md|py|rb|go|rs|java|kt|swift|c|h|cpp|hpp|cs|php|sh|sql|css|scss|html|vue|ya?ml|toml|txt|xml';
const name = String.raw`[\p{L}\p{N}_@.-]`;
const lines = String.raw`:\d+(?:[-–]\d+)?`;
/** A path with a known extension, or with any extension and a line number. */
const reference = new RegExp(
  String.raw`(?<![\p{L}\p{N}_@./-])((?:${name}+/)*${name}+\.(?:(?:${extensions})\b(?:${lines})?|[a-z]{1,8}${lines}))(?![(/])`,
  'u',
);

const neverSent =
  '<span class="never-sent" title="The model was not shown this. Check it before you trust it.">never sent</span>';

/** Names such as Node.js are prose unless they are set as code or have a folder or a line. */
function linked(text: string, inCode: boolean, unsent: readonly string[]): string {
  const link = (piece: string) =>
    `<a href="#" data-reference="${escapeHtml(piece)}">${escapeHtml(piece)}</a>${unsent.includes(piece) ? neverSent : ''}`;
  const pieces = text.split(reference);
  return pieces
    .map((piece, index) => (index % 2 && (inCode || /[/:]/.test(piece)) ? link(piece) : escapeHtml(piece)))
    .join('');
}

markdown.core.ruler.push('references', ({ tokens, env }) => {
  const { unsent } = env as { unsent: readonly string[] };
  for (const block of tokens) {
    let inLink = false;
    let isUnsent = false;
    for (const token of block.children ?? []) {
      if (token.type === 'link_open') {
        const target = String(token.attrGet('href'));
        if (!/^(https?|mailto):/i.test(target))
          token.attrs = [
            ['href', '#'],
            ['data-reference', markdown.normalizeLinkText(target)],
          ];
        isUnsent = unsent.includes(markdown.normalizeLinkText(target));
      }
      if (token.type.startsWith('link_')) inLink = token.nesting > 0;
      if (token.type === 'link_close' && isUnsent)
        Object.assign(token, { type: 'html_inline', content: `</a>${neverSent}` });
      else if (!inLink && (token.type === 'text' || token.type === 'code_inline')) {
        const inCode = token.type === 'code_inline';
        const html = linked(token.content, inCode, unsent);
        Object.assign(token, { type: 'html_inline', content: inCode ? `<code>${html}</code>` : html });
      }
    }
  }
});

const longestHighlighted = 50_000;

markdown.renderer.rules.fence = markdown.renderer.rules.code_block = (tokens, index) => {
  const { content = '', info = '' } = tokens[index] ?? {};
  const [language = ''] = info.trim().split(/\s/);
  const highlight = hljs.getLanguage(language) && content.length < longestHighlighted;
  const code = highlight ? hljs.highlight(content, { language }).value : escapeHtml(content);
  const button = (use: string, icon: string, title: string) =>
    `<button type="button" class="icon-button" data-use="${use}" title="${title}" aria-label="${title}"><span class="codicon codicon-${icon}"></span></button>`;
  const buttons = button('copy', 'copy', 'Copy') + button('insert', 'insert', 'Insert at the cursor');
  return `<div class="code"><div class="line"><span class="muted clip grow">${escapeHtml(language)}</span>${buttons}</div><pre>${code}</pre></div>`;
};

/** `unsent` are the citations to mark as naming something that the model never saw. */
export const renderMarkdown = (text: string, unsent: readonly string[] = []): string =>
  markdown.render(text, { unsent });
