import type { Notice } from '../../src/views/screens/common';
import { Icon, LinkButton } from '../controls/controls';
import { act } from './host';

export const icons = { error: 'error', warning: 'warning', hint: 'info' };

export function Notices({ notices }: { notices: readonly Notice[] }) {
  return (
    <>
      {notices.map(({ severity, message, fix }) => (
        <div key={message} class={`notice ${severity}`} role={severity === 'error' ? 'alert' : 'status'}>
          <Icon name={icons[severity]} />
          <span class="notice-text">{message}</span>
          {fix && <LinkButton onClick={() => act(fix.action)}>{fix.label}</LinkButton>}
        </div>
      ))}
    </>
  );
}
