/** The keys of the list of layers, which work as they do in VS Code's own trees. */

/** `onEdit` is called for Enter or F2 on the selected part. */
export function onRowKey(event: KeyboardEvent, onEdit: () => void): void {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const names = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>('.name')];
  const at = names.findIndex((each) => each.parentElement?.contains(document.activeElement));
  const name = names[at];
  if (!name) return;
  const isLayer = name.ariaExpanded !== null;
  const isOpen = name.ariaExpanded === 'true';

  /** A part that gets the focus this way is shown. */
  function moveTo(next: HTMLElement | null | undefined): void {
    next?.focus();
    if (next?.closest('.part')) next.click();
  }

  switch (event.key) {
    case 'ArrowUp':
      moveTo(names[at - 1]);
      break;
    case 'ArrowDown':
      moveTo(names[at + 1]);
      break;
    case 'Home':
      moveTo(names[0]);
      break;
    case 'End':
      moveTo(names.at(-1));
      break;
    case 'ArrowLeft':
      if (isOpen) name.click();
      else moveTo(name.closest('section')?.querySelector<HTMLElement>('.name'));
      break;
    case 'ArrowRight':
      if (isOpen) moveTo(names[at + 1]);
      else if (isLayer) name.click();
      break;
    case ' ':
      // A switch that has the focus takes the key itself.
      if (event.target !== name) return;
      name.parentElement?.querySelector<HTMLElement>('[role="checkbox"]')?.click();
      break;
    case 'Enter':
    case 'F2':
      if (name.ariaCurrent !== 'true') return;
      onEdit();
      break;
    default:
      return;
  }
  event.preventDefault();
}
