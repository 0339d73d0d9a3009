import { render } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { InspectorView } from '../../src/views/screens/inspector';
import '../shared/base.css';
import { useHostMessage, useView } from '../shared/host';
import { ComparisonPage } from './comparison';
import './experiments/experiments.css';
import { focusSelectionIfLost, focusSelectionIfOnRow } from './focus';
import { Footer } from './footer';
import { Header, useIsCompact } from './header';
import './inspector.css';
import { Tabs, type TabId } from './tabs/tabs';
import './tabs/tabs.css';

function Inspector() {
  const [tab, setTab] = useState<TabId>('layers');
  const [part, setPart] = useState<string>();
  const [marked, setMarked] = useState<string>();
  const showPart = (key: string, find?: string) => {
    setTab('layers');
    setPart(key);
    setMarked(find);
  };
  useHostMessage('selectPart', (message) => showPart(message.part, message.find));
  useHostMessage('showTab', (message) => setTab(message.tab));
  const view = useView<InspectorView>();
  // A variant that is newly held is there to be changed, which is done in its layers.
  const heldBatch = view?.decision?.batch?.purpose;
  useLayoutEffect(() => {
    if (heldBatch === 'repeat') setTab((last) => (last === 'replies' ? 'layers' : last));
  }, [heldBatch]);
  const isCompact = useIsCompact();
  // A new view may take away the row or the button that had the focus.
  useLayoutEffect(focusSelectionIfLost, [view?.selected, view?.decision?.approval, view?.request !== undefined]);
  useLayoutEffect(focusSelectionIfOnRow, [part]);
  if (!view) return null;
  if (view.comparison) return <ComparisonPage comparison={view.comparison} />;
  const { request } = view;
  return (
    <main class={isCompact ? 'inspector compact' : 'inspector'}>
      <Header
        view={view}
        isCompact={isCompact}
        measuresAll={tab === 'bill'}
        onPart={showPart}
        onShowFindings={() => setTab('findings')}
      />
      {request && (
        <Tabs
          request={request}
          view={view}
          isCompact={isCompact}
          tab={tab}
          onTab={setTab}
          part={part}
          marked={marked}
          onPart={showPart}
        />
      )}
      {view.files && (
        <pre class="text" tabIndex={0} aria-label="What will be sent">
          {view.files.join('\n')}
        </pre>
      )}
      <Footer view={view} onBatchSent={() => setTab('replies')} />
    </main>
  );
}

window.addEventListener('focus', focusSelectionIfLost);
render(<Inspector />, document.getElementById('root') ?? document.body);
