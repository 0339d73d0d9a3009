/**
 * The text of the message box. The host changes it too, such as when a question is taken or comes back, and its change
 * can cross the user's typing on the way. The host then passes over that typing, and it is added again here.
 */
import { useRef, useState } from 'preact/hooks';
import { withTypingSince } from '../../src/shared/typing';
import { post, useHostMessage } from '../shared/host';

export function useMessageText(): [text: string, onTyped: (text: string) => void] {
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
    if (box.text === before) show(text);
    else onTyped(withTypingSince(before, box.text, text));
  });
  return [shown, onTyped];
}
