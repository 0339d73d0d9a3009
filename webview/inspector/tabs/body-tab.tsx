import type { RequestView } from '../../../src/views/screens/inspector';
import { LinkButton } from '../../controls/controls';
import { post } from '../../shared/host';
import { JsonView } from '../json-view';

export function BodyTab({ request: { url, headers, digest, exported } }: { request: RequestView }) {
  // A request from a file has no address, and one that is handed to VS Code has none on the web.
  if (!url.startsWith('http'))
    return (
      <div class="detail">
        <JsonView kind="body" digest={digest} />
      </div>
    );
  return (
    <div class="detail">
      <pre class="detail-head http-head" tabIndex={0}>
        <b>POST {url}</b>
        {Object.entries(headers).map(([name, value]) => `\n${name}: ${value}`)}
        <span class="muted">
          {'\n'}The key, if this endpoint has one, is added in a header of its own when the request is sent.
        </span>
      </pre>
      <JsonView kind="body" digest={digest}>
        {!exported && <LinkButton onClick={() => post({ type: 'copy', target: 'curl' })}>Copy as curl</LinkButton>}
      </JsonView>
    </div>
  );
}
