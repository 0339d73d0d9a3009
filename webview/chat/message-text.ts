/**
 * The text of the message box. The host changes it too, such as when a question is taken or comes back, and its change
 * can cross the user's typing on the way. The host then passes over that typing, and it is added again here.
 */
import { useRef, useState } from 'preact/hooks';
import { withTypingSince } from '../../src/shared/typing';
import type { WebviewMessage } from '../../src/views/protocol';
import { post, useHostMessage } from '../shared/host';

export interface MessageText {
  readonly text: string;
  readonly onTyped: (text: string) => void;
  /** The message that submits this text. */
  readonly submission: () => WebviewMessage;
}

export function useMessageText(): MessageText {
  const [shown, setShown] = useState('');
  // The state is a render behind, and a message can arrive before that render.
  const box = useRef({ text: '', revision: 0 }).current;
  const show = (text: string) => {
    box.text = text;
    setShown(text);
  };
  const onTyped = (text: string) => {
    show(text);
    post({ type: 'typed', text, revision: box.revision });
  };
  useHostMessage('setText', ({ before, text, revision }) => {
    box.revision = revision;
    if (before === undefined || box.text === before) show(text);
    else onTyped(withTypingSince(before, box.text, text));
  });
  return { text: shown, onTyped, submission: () => ({ type: 'submit', revision: box.revision }) };
}
