import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { Checkbox, LinkButton } from '../controls/controls';
import { post } from '../shared/host';
import { TextView } from './text-view';

/** The exact bytes, unless the user asks for them pretty-printed. Copy always takes the exact ones. */
export function JsonView({
  kind,
  digest,
  children,
}: {
  kind: 'body' | 'tools';
  digest: string;
  children?: ComponentChildren;
}) {
  const [pretty, setPretty] = useState(false);
  const toolbar = (
    <>
      <Checkbox label="Pretty-print" checked={pretty} onChange={setPretty} />
      <span class={pretty ? 'view-mark altered' : 'view-mark muted'}>
        {pretty ? 'A view, not the bytes that are sent' : 'Exact bytes'}
      </span>
      <LinkButton title="Copy the exact bytes" onClick={() => post({ type: 'copy', target: { kind, pretty: false } })}>
        Copy
      </LinkButton>
      {children}
    </>
  );
  return <TextView target={{ kind, pretty }} digest={digest} toolbar={toolbar} />;
}
