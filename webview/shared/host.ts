import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Action, HostMessage, WebviewMessage } from '../../src/protocol';

const api = acquireVsCodeApi();

export const post = (message: WebviewMessage): void => api.postMessage(message);
export const act = (action: Action): void => post({ type: 'action', action });

export function useHostMessage<Type extends HostMessage['type']>(
  type: Type,
  handle: (message: Extract<HostMessage, { type: Type }>) => void,
): void {
  const latest = useRef(handle);
  latest.current = handle;
  useLayoutEffect(() => {
    const listener = ({ data }: MessageEvent<HostMessage>) => {
      if (data.type === type) latest.current(data as Extract<HostMessage, { type: Type }>);
    };
    window.addEventListener('message', listener);
    return () => window.removeEventListener('message', listener);
  }, [type]);
}
