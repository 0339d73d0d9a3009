import type { InspectorView, RequestView } from '../../../src/views/screens/inspector';
import { LinkButton } from '../../controls/controls';
import { Findings } from '../../shared/findings';
import { post } from '../../shared/host';
import { Notices } from '../../shared/notices';
import { ReviewTab } from '../compaction/review-tab';
import { RepliesTab } from '../experiments/replies-tab';
import { LayersTab } from '../layers/layers-tab';
import { RulesTab } from '../tools/rules-tab';
import { ToolsTab } from '../tools/tools-tab';
import { BillTab } from './bill-tab';
import { BodyTab } from './body-tab';
import { ChangesTab } from './changes-tab';
import { ReplyTab } from './reply-tab';

export type TabId =
  'layers' | 'findings' | 'tools' | 'rules' | 'body' | 'changes' | 'reply' | 'replies' | 'bill' | 'review';

interface Props {
  request: RequestView;
  view: InspectorView;
  isCompact: boolean;
  tab: TabId;
  onTab: (tab: TabId) => void;
  part: string | undefined;
  /** A text to mark in that part. */
  marked: string | undefined;
  onPart: (key: string) => void;
}

export function Tabs({ request, view, isCompact, tab, onTab, part, marked, onPart }: Props) {
  const { tools: toolsView, review, canUndo, experiment } = view;
  const sent = view.rounds.filter(({ id }) => id !== undefined);
  const { changes, reply, noReply, layers, findings } = request;
  const tools = layers.find(({ layer }) => layer === 'tools')?.parts ?? [];
  const layersTab = {
    id: 'layers',
    title: 'Layers',
    panel: <LayersTab request={request} selected={part} marked={marked} onSelect={onPart} />,
  } as const;
  // A compact header has no room for the notices.
  const notices = isCompact ? view.notices : [];
  const standing = findings.filter(({ dismissed }) => !dismissed).length;
  const findingsTab = {
    id: 'findings',
    title: findings.length ? `Findings ${standing}` : 'Notices',
    panel: (
      <div class="sheet findings">
        <Notices notices={notices} />
        <Findings findings={findings} onPart={onPart} />
      </div>
    ),
  } as const;
  const all = [
    layersTab,
    ...(notices.length + findings.length ? [findingsTab] : []),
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
            title: isCompact ? 'Changes' : `Changes since ${changes.since}`,
            panel: <ChangesTab changes={changes} digest={request.digest} onPart={onPart} />,
          } as const,
        ]
      : []),
    ...(experiment || (!reply && !noReply)
      ? []
      : [
          {
            id: 'reply',
            title: 'Reply',
            panel: <ReplyTab request={request} canAsk={!!view.verbs?.includes('tryAgain')} />,
          } as const,
        ]),
    ...(experiment
      ? [{ id: 'replies', title: 'Replies', panel: <RepliesTab experiment={experiment} onPart={onPart} /> } as const]
      : []),
    ...(sent.length > 1
      ? [{ id: 'bill', title: 'Bill', panel: <BillTab rounds={sent} spent={view.spent} titles={layers} /> } as const]
      : []),
    ...(review
      ? [{ id: 'review', title: 'Compact', panel: <ReviewTab review={review} onPart={onPart} /> } as const]
      : []),
  ];
  const tabs = all.filter(({ id }) => request.exported !== 'counts' || (id !== 'tools' && id !== 'body'));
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
        {canUndo && current.id !== 'replies' && (
          <LinkButton
            title="Undo the last switch, edit, pin or compaction"
            onClick={() => post({ type: 'undoChoice' })}
          >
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
