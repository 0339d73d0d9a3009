import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { DiffPiece } from '../../src/inspection/text-diff';
import { figure } from '../../src/shared/numbers';
import type { TextTarget, WebviewMessage } from '../../src/views/protocol';
import type { TextPage } from '../../src/views/screens/inspector';
import { IconButton, TextField } from '../controls/controls';
import { post, useHostMessage } from '../shared/host';

type Wanted = Omit<Extract<WebviewMessage, { type: 'readText' }>, 'type' | 'ticket'>;

let lastTicket = 0;

/** Asks the host for a page, and again when the request's digest changes. The old page stays until the new one comes. */
export function useText(wanted: Wanted, digest: string): (TextPage & { kind: TextTarget['kind'] }) | undefined {
  const [page, setPage] = useState<ReturnType<typeof useText>>();
  const ticket = useRef(0);
  useHostMessage(
    'text',
    (message) => message.ticket === ticket.current && setPage({ ...message.page, kind: wanted.target.kind }),
  );
  useLayoutEffect(() => {
    ticket.current = ++lastTicket;
    post({ type: 'readText', ticket: ticket.current, ...wanted });
  }, [JSON.stringify(wanted), digest]);
  return page;
}

interface Props {
  target: TextTarget;
  digest: string;
  /** With a toolbar, the text can be searched. */
  toolbar?: ComponentChildren;
  /** A text that a search of the chat has found. */
  marked?: string;
}

const emptyToken =
  'A token with no text of its own: part of a character, or a mark for a capital or the edge of a word';

export function TextView({ target, digest, toolbar, marked = '' }: Props) {
  const [pageNumber, setPageNumber] = useState(0);
  const [find, setFind] = useState({ query: marked, match: 0 });
  useLayoutEffect(() => setFind({ query: marked, match: 0 }), [marked]);
  const text = useText({ target, page: pageNumber, find }, digest);
  const { pieces = [], page = 0, pages = 1, found } = text ?? {};
  const current = useRef<HTMLElement>(null);
  // The header may still grow after a match is shown, which would push a match near the end out of view.
  useLayoutEffect(() => {
    const match = current.current;
    const box = match?.parentElement;
    if (!match || !box) return undefined;
    // To centre it, `scrollIntoView` would also move the editor's frames around this page.
    const observer = new ResizeObserver(() => {
      box.scrollTop += match.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 2;
    });
    observer.observe(box);
    return () => observer.disconnect();
  }, [text]);
  const step = (by: number) => setFind({ ...find, match: find.match + by });
  const turn = (by: number) => {
    setFind({ query: '', match: 0 });
    setPageNumber(page + by);
  };
  if (text?.diff) return <Diff pieces={text.diff} />;
  if (text?.image)
    return (
      <div class="text">
        <img src={text.image} alt="The attached image" />
      </div>
    );
  return (
    <>
      {toolbar && (
        <div class="line wrap toolbar">
          <TextField
            label="Find"
            value={find.query}
            onInput={(query) => setFind({ query, match: 0 })}
            onEnter={(back) => step(back ? -1 : 1)}
          />
          {found && (
            <span class="line stepper">
              <span role="status">
                {found.total ? `${figure(found.match + 1)} of ${figure(found.total)}` : 'No match'}
              </span>
              <IconButton icon="arrow-up" title="Previous match" onClick={() => step(-1)} />
              <IconButton icon="arrow-down" title="Next match" onClick={() => step(1)} />
            </span>
          )}
          {toolbar}
        </div>
      )}
      <pre key={page} class="text" tabIndex={0}>
        {'key' in target && text?.written?.map((piece) => <WrittenPiece key={piece.at} part={target.key} {...piece} />)}
        {pieces.map((piece, index) => {
          if (text?.kind === 'tokens')
            return (
              <span class="token" title={piece ? undefined : emptyToken}>
                {piece}
              </span>
            );
          if (index % 2 === 0) return piece;
          return index === found?.piece ? (
            <mark class="current" ref={current}>
              {piece}
            </mark>
          ) : (
            <mark>{piece}</mark>
          );
        })}
      </pre>
      {pages > 1 && (
        <div class="line stepper pager">
          <IconButton icon="chevron-left" title="Previous page" disabled={page === 0} onClick={() => turn(-1)} />
          Page {page + 1} of {figure(pages)}
          <IconButton icon="chevron-right" title="Next page" disabled={page === pages - 1} onClick={() => turn(1)} />
        </div>
      )}
    </>
  );
}

/** The keyboard reaches the same lines through the places above the text. */
function WrittenPiece({ part, text, at, place, isFixed }: { part: string } & NonNullable<TextPage['written']>[number]) {
  // The click that ends a drag has selected some text, and is not meant to leave the page.
  const open = () => getSelection()?.isCollapsed !== false && post({ type: 'openOrigin', part, at });
  return (
    <span
      class={`written ${isFixed ? 'fixed' : 'filled'}`}
      title={`${isFixed ? 'Written at' : 'Filled in, at or near'} ${place}`}
      onClick={open}
    >
      {text}
    </span>
  );
}

export function Diff({ pieces }: { pieces: readonly DiffPiece[] }) {
  return (
    <pre class="text diff" tabIndex={0}>
      {pieces.map(({ kind, text }) => {
        if (kind === 'added') return <ins>{text}</ins>;
        if (kind === 'removed') return <del>{text}</del>;
        return kind === 'folded' ? <span class="fold muted">{text}</span> : text;
      })}
    </pre>
  );
}
