import type { ComponentChildren } from 'preact';
import type { Notice } from '../../src/views/screens/common';
import { Icon, LinkButton } from '../controls/controls';
import { act, post } from './host';

export const icons = { error: 'error', warning: 'warning', hint: 'info' };

export function Notices({ notices }: { notices: readonly Notice[] }) {
  return (
    <>
      {notices.map((notice) => (
        <NoticeRow key={notice.message} notice={notice} />
      ))}
    </>
  );
}

/** Its children are further links. */
export function NoticeRow({ notice, children }: { notice: Notice; children?: ComponentChildren }) {
  const { severity, message, fix, faultyPart } = notice;
  return (
    <div class={`notice ${severity}`} role={severity === 'error' ? 'alert' : 'status'}>
      <Icon name={icons[severity]} />
      <span class="notice-text">{message}</span>
      <span class="line wrap fixes">
        {fix && <LinkButton onClick={() => act(fix.action)}>{fix.label}</LinkButton>}
        {faultyPart && (
          <LinkButton onClick={() => post({ type: 'openSource', part: faultyPart })}>Open the line</LinkButton>
        )}
        {children}
      </span>
    </div>
  );
}
