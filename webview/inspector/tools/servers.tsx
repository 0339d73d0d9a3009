import { figure } from '../../../src/shared/numbers';
import type { PartRow, ToolsView } from '../../../src/views/screens/inspector';
import { Checkbox, Icon, LinkButton } from '../../controls/controls';
import { post } from '../../shared/host';

const icons = {
  off: 'circle-large-outline',
  starting: 'loading',
  running: 'pass',
  needsSignIn: 'key',
  failed: 'error',
};

export function Server({
  server,
  tools,
  live,
}: {
  server: ToolsView['servers'][number];
  tools: readonly PartRow[];
  live: boolean;
}) {
  const { name, status, reason, signedIn, output, parts } = server;
  const sent = tools.filter(({ key, leftOut }) => !leftOut && parts.includes(key));
  const statusText = {
    off: 'off',
    starting: 'starting',
    running: `running · ${sent.length} of ${parts.length} tools sent`,
    needsSignIn: 'needs sign-in',
    failed: 'failed',
  }[status];
  const switchTo = (on: boolean) => () => post({ type: 'switchServer', server: name, on });
  return (
    <section class={`tool server ${status}`} aria-label={`MCP server ${name}`}>
      <div class="line">
        <Checkbox
          bare
          label={`Send the tools of ${name}`}
          checked={sent.length > 0}
          disabled={!live || !parts.length}
          onChange={(on) =>
            post({ type: 'choose', choice: { kind: 'switch', target: `tools-of/${name}`, parts: [...parts], on } })
          }
        />
        <h3 class="clip">MCP server {name}</h3>
        <span class="line muted grow" role="status">
          <Icon name={icons[status]} spin={status === 'starting'} />
          <span class="clip">{statusText}</span>
        </span>
        {status === 'needsSignIn' && (
          <LinkButton onClick={() => post({ type: 'signIn', server: name })}>Sign in</LinkButton>
        )}
        {signedIn && <LinkButton onClick={() => post({ type: 'signOut', server: name })}>Sign out</LinkButton>}
        {status !== 'starting' && (
          <LinkButton onClick={switchTo(true)}>{status === 'off' ? 'Start' : 'Restart'}</LinkButton>
        )}
        {status !== 'off' && <LinkButton onClick={switchTo(false)}>Stop</LinkButton>}
        <span class="number tokens">{figure(sent.reduce((sum, { tokens }) => sum + tokens, 0))}</span>
        <span class="muted">tokens</span>
      </div>
      {status === 'failed' && <p>{reason}</p>}
      {output.trim() && (
        <details open={status === 'failed'}>
          <summary class="muted">What it printed</summary>
          <pre>{output}</pre>
        </details>
      )}
    </section>
  );
}
