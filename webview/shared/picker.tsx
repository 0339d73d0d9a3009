import { Icon } from '../controls/controls';

/** Shows a setting's value, and opens the editor's list of the others. */
export function Picker({ label, title, onClick }: { label: string; title: string; onClick: () => void }) {
  return (
    <button type="button" class="picker muted" title={title} onClick={onClick}>
      <span class="clip">{label}</span>
      <Icon name="chevron-down" />
    </button>
  );
}
