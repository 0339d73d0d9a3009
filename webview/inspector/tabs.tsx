import type { RequestView, ToolsView } from '../../src/protocol';
import { LinkButton } from '../controls/controls';
import { act } from '../shared/host';
import { BodyTab } from './body-tab';
import { ChangesTab } from './changes-tab';
import { LayersTab } from './layers-tab';
import { ReplyTab } from './reply-tab';
import { RulesTab } from './rules-tab';
import { ToolsTab } from './tools-tab';

export type TabId = 'layers' | 'tools' | 'rules' | 'body' | 'changes' | 'reply';

interface Props {
  request: RequestView;
  toolsView: ToolsView | undefined;
  tab: TabId;
  onTab: (tab: TabId) => void;
  part: string | undefined;
  onPart: (id: string) => void;
  canUndo: boolean;
}

export function Tabs({ request, toolsView, tab, onTab, part, onPart, canUndo }: Props) {
  const { changes, reply, noReply, layers } = request;
  const tools = layers.find(({ layer }) => layer === 'tools')?.parts ?? [];
  const layersTab = {
    id: 'layers',
    title: 'Layers',
    panel: <LayersTab request={request} selected={part} onSelect={onPart} />,
  } as const;
  const tabs = [
    layersTab,
    {
      id: 'tools',
      title: `Tools ${tools.filter(({ leftOut }) => !leftOut).length}`,
      panel: <ToolsTab request={request} tools={tools} view={toolsView} />,
    } as const,
    ...(toolsView?.rules.length
      ? [
          {
            id: 'rules',
            title: `Rules ${toolsView.rules.length}`,
            panel: <RulesTab rules={toolsView.rules} />,
          } as const,
        ]
      : []),
    { id: 'body', title: 'Request body', panel: <BodyTab request={request} /> } as const,
    ...(changes
      ? [
          {
            id: 'changes',
            title: `Changes since ${changes.since}`,
            panel: <ChangesTab changes={changes} onSelect={onPart} />,
          } as const,
        ]
      : []),
    ...(!reply && !noReply ? [] : [{ id: 'reply', title: 'Reply', panel: <ReplyTab request={request} /> } as const]),
  ];
  const current = tabs.find(({ id }) => id === tab) ?? layersTab;

  function onKeyDown({ key }: KeyboardEvent): void {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = step && tabs.at((tabs.indexOf(current) + step) % tabs.length);
    if (!next) return;
    onTab(next.id);
    document.getElementById(`tab-${next.id}`)?.focus();
  }

  return (
    <>
      <div class="line tab-line">
        <div class="tabs grow" role="tablist" onKeyDown={onKeyDown}>
          {tabs.map(({ id, title }) => (
            <button
              key={id}
              id={`tab-${id}`}
              type="button"
              role="tab"
              aria-selected={id === current.id}
              tabIndex={id === current.id ? 0 : -1}
              onClick={() => onTab(id)}
            >
              {title}
            </button>
          ))}
        </div>
        {canUndo && (
          <LinkButton title="Undo the last switch or edit" onClick={() => act('undo')}>
            Undo
          </LinkButton>
        )}
      </div>
      <div class="panel" role="tabpanel" aria-labelledby={`tab-${current.id}`}>
        {current.panel}
      </div>
    </>
  );
}
