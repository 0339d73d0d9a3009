import { useState } from 'preact/hooks';
import type { PartRow, RequestView } from '../../src/protocol';
import { JsonView } from './json-view';
import { PartSwitch, PartTokens } from './part-switch';
import { TextView } from './text-view';

const inferred = <span class="view-mark altered">Inferred from bills: the provider does not show it</span>;

export function ToolsTab({ request, tools }: { request: RequestView; tools: readonly PartRow[] }) {
  const [rendered, setRendered] = useState(false);
  return (
    <div class="split">
      <div class="tools">
        {tools.map((part) => (
          <section key={part.id} class={part.leftOut ? 'tool left-out' : 'tool'} aria-label={part.label}>
            <div class="line">
              <PartSwitch label={part.label} target={part.id} parts={[part]} live={request.live} />
              <h3 class="mono label">{part.label}</h3>
              <span class="muted clip grow">
                {part.leftOut ? `left out: ${part.leftOut}` : part.notes?.join(' · ')}
              </span>
              <PartTokens part={part} />
            </div>
            {part.tool && <p>{part.tool.description}</p>}
            {part.tool && <Inputs schema={part.tool.schema} />}
          </section>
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
              <TextView target={{ kind: 'toolText', pretty: false }} digest={request.digest} toolbar={inferred} />
            ) : (
              <JsonView kind="tools" digest={request.digest} />
            )}
          </>
        ) : (
          <p class="detail-head muted">This request has no tools.</p>
        )}
      </section>
    </div>
  );
}

const fieldsOf = (value: unknown): Record<string, unknown> => (typeof value === 'object' ? { ...value } : {});

/** Each input's name, type and description. Whatever else its schema says follows as JSON. */
function Inputs({ schema }: { schema: unknown }) {
  const { properties, required } = fieldsOf(schema);
  return (
    <dl class="inputs">
      {Object.entries(fieldsOf(properties)).map(([name, property]) => {
        const { type, description, ...rest } = fieldsOf(property);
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
