import { useLayoutEffect, useState } from 'preact/hooks';
import type { Mention } from '../../src/views/screens/chat';
import { Icon } from '../controls/controls';
import { post, useHostMessage } from '../shared/host';
import { mentionIcons, shortName } from './chips';

/** The completion list for the `@word` or `/name` before the cursor, if there is one. */
export function useMentions(query: string | undefined, onPick: (mention: Mention) => void) {
  const [found, setFound] = useState<{ query: string; mentions: readonly Mention[] }>();
  const [active, setActive] = useState(0);
  const [dismissed, setDismissed] = useState(false);
  useHostMessage('mentions', (message) => message.query === query && setFound(message));
  useLayoutEffect(() => {
    setActive(0);
    setDismissed(false);
    if (query === undefined) setFound(undefined);
    else post({ type: query.startsWith('/') ? 'findPrompts' : 'findMentions', query: query.slice(1) });
  }, [query]);
  const mentions = (query === undefined || dismissed ? undefined : found?.mentions) ?? [];
  const pending = query !== undefined && !dismissed && found?.query !== query;

  /** Whether the key was the list's. Enter waits for the list, so that a quick typist does not send `@fil`. */
  function takeKey(key: string): boolean {
    const chosen = mentions[active];
    if (pending && key === 'Enter') return true;
    if (!chosen) return false;
    if (key === 'ArrowDown' || key === 'ArrowUp')
      setActive((active + (key === 'ArrowUp' ? mentions.length - 1 : 1)) % mentions.length);
    else if (key === 'Enter' || key === 'Tab') onPick(chosen);
    else if (key === 'Escape') setDismissed(true);
    else return false;
    return true;
  }

  const list = mentions.length > 0 && (
    <div
      id="mentions"
      class="mentions"
      role="listbox"
      aria-label={query?.startsWith('/') ? 'Saved prompts' : 'Attach'}
      onMouseDown={(event) => event.preventDefault()}
    >
      {mentions.map((mention, index) => (
        <div
          key={mention.label}
          id={`mention-${index}`}
          class="line"
          role="option"
          aria-selected={index === active}
          onClick={() => onPick(mention)}
        >
          <Icon name={mentionIcons[mention.kind]} />
          <span class="name">{shortName(mention.label)}</span>
          <span class="muted clip">{mention.label.slice(0, -shortName(mention.label).length)}</span>
        </div>
      ))}
    </div>
  );
  return { list, takeKey, activeId: list ? `mention-${active}` : undefined };
}
