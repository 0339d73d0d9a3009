import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { patched } from '../../src/shared/delta';
import { restMilliseconds } from '../../src/shared/double-click';
import type { HostMessage, WebviewMessage } from '../../src/views/protocol';
import type { Action } from '../../src/views/screens/common';

const api = acquireVsCodeApi();

export const post = (message: WebviewMessage): void => api.postMessage(message);
export const act = (action: Action): void => post({ type: 'action', action });

/**
 * Posts a decision, such as Send, Refuse or Stop. What comes next is drawn under the pointer at once, so the page's
 * buttons then rest for as long as a double click takes.
 */
export function decide(message: WebviewMessage): void {
  const { classList } = document.body;
  if (classList.contains('resting')) return;
  classList.add('resting');
  setTimeout(() => classList.remove('resting'), restMilliseconds);
  post(message);
}

export const stop = (): void => decide({ type: 'action', action: 'stop' });

/** Messages come as JSON text, which VS Code passes on several times faster than objects. */
const listeners = new Set<(message: HostMessage) => void>();
window.addEventListener('message', ({ data }: MessageEvent<unknown>) => {
  if (typeof data !== 'string') return;
  const message = JSON.parse(data) as HostMessage;
  for (const listener of [...listeners]) listener(message);
});

export function useHostMessage<Type extends HostMessage['type']>(
  type: Type,
  handle: (message: Extract<HostMessage, { type: Type }>) => void,
): void {
  const latest = useRef(handle);
  latest.current = handle;
  useLayoutEffect(() => {
    const listener = (data: HostMessage) => {
      if (data.type === type) latest.current(data as Extract<HostMessage, { type: Type }>);
    };
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }, [type]);
}

/** The page's view, kept up to date from the host's deltas. What has not changed stays the same object. */
export function useView<View>(): View | undefined {
  const [view, setView] = useState<View>();
  useHostMessage('view', ({ delta }) => setView((last) => patched(last, delta) as View));
  useLayoutEffect(() => post({ type: 'ready' }), []);
  return view;
}
