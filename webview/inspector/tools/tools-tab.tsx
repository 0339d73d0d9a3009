import { useState } from 'preact/hooks';
import { figure } from '../../../src/shared/numbers';
import type { PartRow, RequestView, ToolsView } from '../../../src/views/screens/inspector';
import { Icon, LinkButton } from '../../controls/controls';
import { act, post } from '../../shared/host';
import { JsonView } from '../json-view';
import { PartSwitch, PartTokens } from '../layers/part-switch';
import { TextView } from '../text-view';
import { Server } from './servers';

const toolText = { kind: 'toolText', pretty: false } as const;
const toolTextToolbar = (
  <>
    <span class="view-mark altered">Inferred from bills: the provider does not show it</span>
    <LinkButton onClick={() => post({ type: 'copy', target: toolText })}>Copy</LinkButton>
  </>
);

const isFromWorkspace = ({ source }: PartRow) => source !== undefined;

interface Props {
  request: RequestView;
  tools: readonly PartRow[];
  view: ToolsView | undefined;
}

export function ToolsTab({ request, tools, view }: Props) {
  const [rendered, setRendered] = useState(false);
  const { servers = [], locked, calls = {} } = view ?? {};
  const cardsOf = (parts: readonly PartRow[]) =>
    parts
      .toSorted((a, b) => Number(isFromWorkspace(b)) - Number(isFromWorkspace(a)))
      .map((part) => <Tool key={part.key} part={part} live={request.live} calls={calls[part.key]} />);
  return (
    <div class="split">
      <div class="tools">
        {!!locked?.tools && (
          <div class="tool line muted">
            <Icon name="lock" /> {locked.tools} of the tools are sent only once the model asks for them, which saves{' '}
            {figure(locked.tokens)} tokens a round.
          </div>
        )}
        {request.ownModel && (
          <div class="tool line">
            <LinkButton onClick={() => act('newTool')}>New tool…</LinkButton>
            <LinkButton
              title="Tell the model something, or stop it, when it calls a tool"
              onClick={() => act('newRule')}
            >
              New rule…
            </LinkButton>
          </div>
        )}
        {cardsOf(tools.filter((part) => !servers.some(({ name }) => name === part.server)))}
        {servers.map((server) => (
          <div key={server.name} class="server-tools">
            <Server server={server} tools={tools} live={request.live} />
            {/* Where a server's own row says why it gives no tools, the part that says the same is not listed. */}
            {!server.reason && cardsOf(tools.filter((part) => part.server === server.name))}
          </div>
        ))}
      </div>
      <section class="detail" aria-label="Tools payload">
        {tools.some(({ leftOut }) => !leftOut) ? (
          <>
            <div class="line detail-head" role="radiogroup" aria-label="View">
              {[false, true].map((each) => (
                <button
                  type="button"
                  class="choice"
                  role="radio"
                  aria-checked={each === rendered}
                  onClick={() => setRendered(each)}
                >
                  {each ? 'As the model reads it' : 'Payload'}
                </button>
              ))}
            </div>
            {rendered ? (
              <TextView target={toolText} digest={request.digest} toolbar={toolTextToolbar} />
            ) : (
              <JsonView kind="tools" digest={request.digest} />
            )}
          </>
        ) : (
          <p class="detail-head muted">
            {request.unexplained ? 'The log shows no tools for this request.' : 'This request has no tools.'}
          </p>
        )}
      </section>
    </div>
  );
}

function Tool({ part, live, calls }: { part: PartRow; live: boolean; calls: number | undefined }) {
  const { key, label, author, leftOut, notes = [], source, tool } = part;
  const facts = [
    leftOut ? `left out: ${leftOut.text}` : author,
    part.edited && 'edited',
    calls && `${calls} ${calls === 1 ? 'call' : 'calls'}`,
  ]
    .filter(Boolean)
    .join(' · ');
  return (
    <section class={leftOut ? 'tool left-out' : 'tool'} aria-label={label}>
      <div class="line">
        <PartSwitch label={label} target={key} parts={[part]} live={live} />
        <h3 class="mono label">{label}</h3>
        <span class="muted clip grow" title={facts}>
          {facts}
        </span>
        {source && <LinkButton onClick={() => post({ type: 'openSource', part: key })}>Open</LinkButton>}
        <PartTokens part={part} />
        {(!leftOut || part.spared !== undefined) && <span class="muted">tokens</span>}
      </div>
      {notes.length > 0 && <p class="muted">{notes.join(' · ')}</p>}
      {tool && <p>{tool.description}</p>}
      {tool && <Inputs schema={tool.schema} />}
    </section>
  );
}

const fieldsOf = (value: unknown): Record<string, unknown> => (typeof value === 'object' ? { ...value } : {});

/** Strict schemas write an optional input as a choice between it and null. */
function withoutNullChoice(fields: Record<string, unknown>): Record<string, unknown> {
  const { anyOf, ...rest } = fields;
  const [first, second, third] = Array.isArray(anyOf) ? anyOf.map(fieldsOf) : [];
  return first && second?.type === 'null' && !third ? { ...first, ...rest, type: [first.type, 'null'] } : fields;
}

/** Each input's name, type and description. Whatever else its schema says follows as JSON. */
function Inputs({ schema }: { schema: string }) {
  const { properties, required } = fieldsOf(JSON.parse(schema));
  return (
    <dl class="inputs">
      {Object.entries(fieldsOf(properties)).map(([name, property]) => {
        const { type, description, ...rest } = withoutNullChoice(fieldsOf(property));
        const optional = !(Array.isArray(required) && required.includes(name));
        return (
          <>
            <dt class="mono">
              {name}
              <span class="muted">
                {optional && '?'}:{' '}
                {[type ?? 'any']
                  .flat()
                  .filter((each) => typeof each === 'string')
                  .join(' | ')}
              </span>
            </dt>
            <dd class="muted">
              {typeof description === 'string' && description}{' '}
              {Object.keys(rest).length > 0 && <span class="mono">{JSON.stringify(rest)}</span>}
            </dd>
          </>
        );
      })}
    </dl>
  );
}
