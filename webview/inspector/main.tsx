import { render } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { InspectorView } from '../../src/protocol';
import { post, useHostMessage } from '../shared/host';
import { Notices } from '../shared/notices';
import '../shared/base.css';
import './inspector.css';
import './tabs.css';
import { Footer } from './footer';
import { Rounds } from './rounds';
import { Summary } from './summary';
import { Tabs, type TabId } from './tabs';

function Inspector() {
  const [view, setView] = useState<InspectorView>();
  const [tab, setTab] = useState<TabId>('layers');
  const [part, setPart] = useState<string>();
  const showPart = (id: string) => {
    setTab('layers');
    setPart(id);
  };
  useHostMessage('inspector', (message) => setView(message.view));
  useHostMessage('selectPart', (message) => showPart(message.part));
  useLayoutEffect(() => post({ type: 'ready' }), []);
  if (!view) return null;
  const { request } = view;
  return (
    <main class="inspector">
      <header>
        <Rounds view={view} />
        {request ? (
          <Summary request={request} onPart={showPart} />
        ) : (
          !view.notices.length && <span class="muted">Counting…</span>
        )}
        <Notices notices={view.notices} />
      </header>
      {request && (
        <Tabs
          request={request}
          toolsView={view.tools}
          tab={tab}
          onTab={setTab}
          part={part}
          onPart={showPart}
          canUndo={view.canUndo}
        />
      )}
      <Footer view={view} />
    </main>
  );
}

render(<Inspector />, document.getElementById('root') ?? document.body);
