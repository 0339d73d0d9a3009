import type { ComponentChildren } from 'preact';
import { figure } from '../../src/shared/numbers';
import type { Chip, Found, Mention } from '../../src/views/screens/chat';
import { Icon, IconButton } from '../controls/controls';
import { post } from '../shared/host';

export const mentionIcons: Record<Mention['kind'], string> = {
  file: 'file',
  folder: 'folder',
  diff: 'diff',
  problems: 'warning',
  image: 'file-media',
  prompt: 'comment',
};

/** The last name of a path. A folder keeps its slash. */
export const shortName = (label: string): string => /[^/\\]+\/?$/.exec(label)?.[0] ?? label;

export function Chips({
  chips,
  removable,
  children,
}: {
  chips: readonly Chip[];
  removable?: boolean;
  children?: ComponentChildren;
}) {
  return (
    <div class="chips">
      {chips.map(({ id, kind, label, tokens, leftOut }) => (
        <span key={id} class="chip" title={leftOut ? `${label} is left out: ${leftOut}` : label}>
          <Icon name={leftOut ? 'circle-slash' : mentionIcons[kind]} />
          <span class="clip">{shortName(label)}</span>
          <span class="muted number">{leftOut ? 'left out' : tokens !== undefined && figure(tokens)}</span>
          {removable && (
            <IconButton icon="close" title={`Remove ${label}`} onClick={() => post({ type: 'detach', chip: id })} />
          )}
        </span>
      ))}
      {children}
    </div>
  );
}

export function FoundChip({ found: { summary, tokens, part } }: { found: Found }) {
  return (
    <button
      type="button"
      class="chip"
      title="Found for this question. Click to inspect."
      onClick={() => post({ type: 'reveal', part })}
    >
      <Icon name="search" />
      <span class="clip">{summary}</span>
      <span class="muted number">{figure(tokens)}</span>
    </button>
  );
}
