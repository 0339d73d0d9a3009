/** All that stands above the tabs. Its height does not depend on how many rounds or findings there are. */
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Notice } from '../../src/views/screens/common';
import type { InspectorView } from '../../src/views/screens/inspector';
import { Icon, LinkButton } from '../controls/controls';
import { Finding } from '../shared/findings';
import { post } from '../shared/host';
import { NoticeRow, Notices } from '../shared/notices';
import { Rounds } from './rounds';
import { Summary } from './summary';

const smallPage = matchMedia('(height < 700px) or ((width < 640px) and (height < 900px))');

/** In a small page, the header keeps to the rounds, the total and one line about what matters most. */
export function useIsCompact(): boolean {
  const [isCompact, setIsCompact] = useState(smallPage.matches);
  useLayoutEffect(() => {
    const update = () => setIsCompact(smallPage.matches);
    smallPage.addEventListener('change', update);
    return () => smallPage.removeEventListener('change', update);
  }, []);
  return isCompact;
}

interface Props {
  view: InspectorView;
  isCompact: boolean;
  /** Whether the size of every round is needed, and not only of those in view. */
  measuresAll: boolean;
  onPart: (key: string) => void;
  onShowFindings: () => void;
}

export function Header(props: Props) {
  const { view, isCompact, measuresAll, onPart } = props;
  const { heading, request, notices, files } = view;
  return (
    <header>
      <div class="chat-line">
        {heading && <Heading {...heading} />}
        {view.rounds.length > 0 && <Rounds view={view} showsAll={measuresAll} />}
      </div>
      {request && <Summary request={request} isCompact={isCompact} onPart={onPart} />}
      {request ? <Alerts {...props} /> : <Notices notices={notices} />}
      {!request && !notices.length && !files && <span class="muted">Counting…</span>}
    </header>
  );
}

function Heading({ icon, title, chats }: NonNullable<InspectorView['heading']>) {
  return (
    <div class="line heading">
      <Icon name={icon} />
      <h2 class="grow clip" title={title}>
        {title}
      </h2>
      {chats && (
        <LinkButton title="Choose another chat of this file" onClick={() => post({ type: 'pickChat' })}>
          {chats} <Icon name="chevron-down" />
        </LinkButton>
      )}
    </div>
  );
}

const rank: Record<Notice['severity'], number> = { error: 0, warning: 1, hint: 2 };

/** The Findings tab has them all, in full. */
function Alerts({ view: { notices, request, decision }, isCompact, onPart, onShowFindings }: Props) {
  const standing = request?.findings.filter(({ dismissed }) => !dismissed) ?? [];
  const [worst] = standing;
  const link = (label: string) => (
    <LinkButton title="Open the Findings tab" onClick={onShowFindings}>
      {label}
    </LinkButton>
  );
  if (!isCompact) {
    return (
      <>
        <Notices notices={notices} />
        {worst && (
          <section class="findings" aria-label="Findings">
            <Finding finding={worst} onPart={onPart}>
              {standing.length > 1 && link(`${standing.length - 1} more`)}
            </Finding>
          </section>
        )}
      </>
    );
  }
  const [notice] = notices.toSorted((a, b) => rank[a.severity] - rank[b.severity]);
  const others = notices.length + standing.length - 1;
  const rest = link(others ? `${others} more` : 'Details');
  const isFindingWorse = worst && notice && rank[worst.severity] < rank[notice.severity];
  // A warning says what has just gone wrong, so only the findings of a request that is still held come before it.
  const givesWay = isFindingWorse && (decision !== undefined || notice.severity === 'hint');
  if (notice && !givesWay) return <NoticeRow notice={notice}>{rest}</NoticeRow>;
  if (!worst) return null;
  return (
    <section class="findings" aria-label="Findings">
      <Finding finding={worst} onPart={onPart} isBrief>
        {rest}
      </Finding>
    </section>
  );
}
