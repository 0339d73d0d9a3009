import { render } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ChatView } from '../../src/views/screens/chat';
import '../shared/base.css';
import { useView } from '../shared/host';
import './chat.css';
import { Composer } from './composer';
import { useMessageText } from './message-text';
import { Transcript } from './transcript';

function Chat() {
  const message = useMessageText();
  const view = useView<ChatView>();
  const scroller = useFollowing(view?.turns.findLast(({ kind }) => kind === 'user')?.id);
  return (
    <div class="chat">
      <div class="scroller" ref={scroller}>
        <div class="transcript">{view && <Transcript view={view} />}</div>
      </div>
      {view && <Composer view={view} message={message} />}
    </div>
  );
}

/** Keeps the end in view as it grows, unless the user has scrolled up. A new question brings it back. */
function useFollowing(question: string | undefined) {
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return undefined;
    let following = true;
    let lastTop = 0;
    const onScroll = () => {
      const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 24;
      following = atEnd || (following && element.scrollTop >= lastTop);
      lastTop = element.scrollTop;
    };
    const observer = new ResizeObserver(() => following && element.scrollTo({ top: element.scrollHeight }));
    observer.observe(element);
    observer.observe(element.firstElementChild);
    element.addEventListener('scroll', onScroll);
    return () => {
      observer.disconnect();
      element.removeEventListener('scroll', onScroll);
    };
  }, [question]);
  return scroller;
}

render(<Chat />, document.getElementById('root') ?? document.body);
