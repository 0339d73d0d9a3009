import * as vscode from 'vscode';
import type { Environment } from '../../chat/environment';
import { partsOf } from '../../inspection/inspection';
import { placeAt, stretchesOf } from '../../inspection/origins/origin';
import type { Choice } from '../../request/choices';
import type { Request } from '../../request/request';
import { curlCommand } from '../../request/sending/curl';
import type { OpenChat } from '../../rounds/open-chat';
import { roundsOf, type Round } from '../../rounds/transcript';
import { RecordedChat } from '../../sources/recorded-chat';
import { patternFor } from '../../sources/search';
import { giveWay } from '../../threads/in-turns';
import { inspectorView, type Drawn } from '../../views/inspector/inspector-view';
import { placesOf } from '../../views/inspector/origins';
import { changeabilityOf } from '../../views/inspector/request-view';
import type { Shown, Subject } from '../../views/inspector/subject';
import { textPage, wholeText } from '../../views/inspector/texts';
import type { HostMessage, TextTarget, WebviewMessage } from '../../views/protocol';
import type { Action, Notice } from '../../views/screens/common';
import type { InspectorView, RoundVerb } from '../../views/screens/inspector';
import { showLine } from '../editors';
import { setFigure } from '../settings/figures';
import { throttled } from '../throttled';
import { loadPage, postTo, viewPoster } from '../webview-page';
import { actOnFinding } from './findings';

/** What an inspector tab needs from its owner. All else is the same for every chat. */
export interface Owner {
  subject(): Subject;
  /** Gets the messages that mean something only for this kind of chat, such as a decision on a held request. */
  receive?(message: WebviewMessage): unknown;
  /** In place of simply making the choice in the chat. */
  choose?(choice: Choice): Promise<void>;
}

export interface PanelServices {
  readonly extensionUri: vscode.Uri;
  readonly environment: Environment;
  readonly act: (action: Action) => unknown;
  readonly onRoundVerb: (verb: RoundVerb, open: OpenChat, round: string) => unknown;
  readonly experiments: {
    tryCopy(open: OpenChat, round: Round): unknown;
    aboutReply(open: OpenChat, round: Round, message: Extract<WebviewMessage, { type: 'aboutReply' }>): unknown;
    exists(request: Request, round: Round): boolean;
  };
  /** Adds the origins that are known, and has the others looked for. `onFound` is told when there are more. */
  readonly withOrigins: (shown: Shown, open: OpenChat, onFound: () => void) => Shown;
  readonly onDrawn: () => void;
}

/** What to bring into view: a round, a part of it or its reply, the form for answering by hand, the review, or an experiment's replies. */
export interface Focus extends Omit<Extract<WebviewMessage, { type: 'reveal' }>, 'type'> {
  readonly reply?: boolean;
  /** In place of `part`, a text that a search has found, and what stands beside it. */
  readonly find?: { readonly text: string; readonly context: string };
}

export function createPanel(viewType: string, title: string, preserveFocus = false): vscode.WebviewPanel {
  const place = { viewColumn: vscode.ViewColumn.Active, preserveFocus };
  return vscode.window.createWebviewPanel(viewType, title, place, { retainContextWhenHidden: true });
}

export function loadInspector(
  panel: vscode.WebviewPanel,
  extensionUri: vscode.Uri,
  onMessage: (message: WebviewMessage) => unknown,
): void {
  panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
  loadPage(panel.webview, extensionUri, 'inspector', onMessage);
}

const experimentNotice: Notice = {
  severity: 'hint',
  message: 'This round has an experiment.',
  fix: { label: 'Show its variants', action: 'showExperiment' },
};

/** One inspector tab, for as long as it is open. Closing it decides nothing. */
export class InspectorPanel {
  readonly update = throttled(0, () => this.draw());
  /** What is on the screen. The user's verbs act on this, and never on what has come since. */
  drawn: (Drawn & { readonly open?: OpenChat }) | undefined;
  private postView: ((view: InspectorView) => void) | undefined;
  private chosen: Focus = {};
  /** The indexes of the rounds whose sizes the page has room to show. */
  private wanted = { from: 0, to: 0 };
  private readonly measure = throttled(0, () => this.measureSome());

  constructor(
    readonly panel: vscode.WebviewPanel,
    readonly owner: Owner,
    private readonly services: PanelServices,
  ) {
    panel.onDidDispose(() => (this.postView = undefined));
    loadInspector(panel, services.extensionUri, (message) => this.receive(message));
  }

  /**
   * With no round named, the subject chooses. The page may still be loading, so a call that names nothing within the
   * round keeps what an earlier call named there and was not yet drawn.
   */
  show(chosen: Focus): void {
    const { round, part, find, reply, answer, review, replies } = chosen;
    if (part || find || reply || answer || review || replies || round !== this.chosen.round) this.chosen = chosen;
    this.update();
  }

  private post(message: HostMessage): void {
    if (this.postView) postTo(this.panel.webview, message);
  }

  private async draw(): Promise<void> {
    await giveWay();
    if (!this.postView) return;
    const { round, part, find, reply, answer, review, replies } = this.chosen;
    this.chosen = { round };
    const subject = this.owner.subject();
    const { open } = subject;
    const drawn = await inspectorView(subject, round, (shown) =>
      open ? this.services.withOrigins(shown, open, this.update) : shown,
    );
    await giveWay();
    this.drawn = { ...drawn, open };
    // The tab may have been closed meanwhile.
    this.postView?.(this.withExperimentNotice(drawn));
    if (part) this.post({ type: 'selectPart', part });
    if (find && drawn.shown) this.showText(drawn.shown, find);
    if (reply) this.post({ type: 'showTab', tab: 'reply' });
    if (review) this.post({ type: 'showTab', tab: 'review' });
    if (replies) this.post({ type: 'showTab', tab: 'replies' });
    if (answer) this.post({ type: 'answerByHand' });
    this.services.onDrawn();
    this.measure();
  }

  /** The context may reach into the next part, and then the text alone decides. */
  private showText({ inspection }: Shown, { text: find, context }: NonNullable<Focus['find']>): void {
    const parts = partsOf(inspection);
    const pattern = patternFor(find);
    const part =
      parts.findLast(({ text }) => text.includes(context)) ?? parts.findLast(({ text }) => pattern.test(text));
    if (part) this.post({ type: 'selectPart', part: part.key, find });
  }

  private withExperimentNotice({ view, shown }: Drawn): InspectorView {
    const isTried = !view.experiment && shown?.round && this.services.experiments.exists(shown.request, shown.round);
    return isTried ? { ...view, notices: [...view.notices, experimentNotice] } : view;
  }

  /** Measures for a moment, the newest round first. Drawing what it found calls it again. */
  private async measureSome(): Promise<void> {
    const { open } = this.drawn ?? {};
    if (!open || !this.postView) return;
    const inView = roundsOf(open.chat.transcript).slice(this.wanted.from, this.wanted.to);
    const missing = inView.filter((round) => !open.inspections.isMeasured(round)).reverse();
    const until = performance.now() + 300;
    for (const round of missing) {
      await open.inspections.measure(round);
      if (performance.now() > until) break;
    }
    if (missing.length) this.update();
  }

  private async choose(choice: Choice): Promise<void> {
    const { open, shown } = this.drawn ?? {};
    if (!shown?.prompt) return;
    if (this.owner.choose) return this.owner.choose(choice);
    if (choice.kind !== 'dismiss') this.turnToCopy();
    await open?.choose(choice, shown.prompt);
  }

  /** A round that was sent never changes, so a change that is made on one is shown in its edited copy. */
  private turnToCopy(): void {
    const { open, shown } = this.drawn ?? {};
    if (!(open instanceof RecordedChat) || !shown?.round) return;
    open.copiedRound = shown.round.id;
    this.chosen = {};
  }

  private async receive(message: WebviewMessage): Promise<unknown> {
    const { open, shown } = this.drawn ?? {};
    const { environment, act, onRoundVerb, experiments } = this.services;
    switch (message.type) {
      case 'ready':
        this.postView = viewPoster(this.panel.webview);
        return this.update();
      case 'selectRound':
        return this.show(message);
      case 'measure':
        this.wanted = message;
        return this.measure();
      case 'choose':
        return this.choose(message.choice);
      case 'action':
        return act(message.action);
      case 'undoChoice':
        this.turnToCopy();
        return open?.undo(message.choice);
      case 'round':
        return open && onRoundVerb(message.verb, open, message.round);
      case 'tryCopy': {
        const round = open?.chat.transcript.allRounds.find(({ id }) => id === message.round);
        return open && round && experiments.tryCopy(open, round);
      }
      case 'aboutReply': {
        // An experiment's replies are in view whichever card is selected, and it has only one round.
        const round = shown?.round ?? open?.chat.transcript.allRounds[0];
        return open && round && experiments.aboutReply(open, round, message);
      }
      case 'finding': {
        const choose = (choice: Choice) => this.choose(choice);
        if (!open || !shown) return undefined;
        return actOnFinding(shown, changeabilityOf(shown), message, { environment, open, choose });
      }
      case 'setFigure':
        return shown && setFigure(shown.inspection.model, message.figure);
      case 'openSource': {
        const source = shown && partsOf(shown.inspection).find(({ key }) => key === message.part)?.source;
        return source && showLine(source.file, source.lines?.[0]);
      }
      case 'openOrigin': {
        const origin = shown?.origins?.get(message.part) ?? [];
        const place =
          message.at === undefined ? placesOf(origin)[message.place ?? 0] : placeAt(stretchesOf(origin), message.at);
        // The text stays in view beside its source, so that the next sentence is one click away.
        const { One, Two } = vscode.ViewColumn;
        return place && showLine(place.file, place.line, this.panel.viewColumn === One ? Two : One);
      }
      case 'copy':
        return shown && copyText(shown, message.target);
      case 'readText':
        if (!shown) return undefined;
        return this.post({
          type: 'text',
          ticket: message.ticket,
          page: await textPage(shown, message, environment.analyst),
        });
      default:
        return this.owner.receive?.(message);
    }
  }
}

async function copyText(shown: Shown, target: TextTarget | 'curl'): Promise<void> {
  await vscode.env.clipboard.writeText(target === 'curl' ? curlCommand(shown.request) : wholeText(shown, target));
  const message = target === 'curl' ? 'Copied. The command reads the key from $API_KEY.' : 'Copied.';
  vscode.window.setStatusBarMessage(message, 4000);
}
