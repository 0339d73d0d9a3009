/** The keyboard's home is the selected part's row. Where no layers are shown, it is the selected round. */
export function focusSelection(): void {
  const row = document.querySelector<HTMLElement>('.layers .name[tabindex="0"]');
  (row ?? document.querySelector<HTMLElement>('.round[aria-current="true"]'))?.focus({ preventScroll: true });
}

/** For when the page gets the focus, or what had it has been taken off the page. */
export function focusSelectionIfLost(): void {
  if (document.hasFocus() && document.activeElement === document.body) focusSelection();
}

/** For when a link or a search selects another part than the one whose row has the focus. */
export function focusSelectionIfOnRow(): void {
  if (document.activeElement?.matches('.layers .name')) focusSelection();
}
