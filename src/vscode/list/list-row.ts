import type * as vscode from 'vscode';

/** A row of the sidebar's list of chats. A menu hands its command the row that was clicked. */
export interface ListRow extends vscode.TreeItem {
  readonly children?: () => Promise<ListRow[]>;
}

export interface ChatRow extends ListRow {
  readonly file: string;
  readonly title: string;
  /** The agent or other program that held the chat. */
  readonly program: string;
}

export interface ListView {
  readonly view: vscode.TreeView<ListRow>;
  /** Has the view ask for its rows again. */
  readonly changed: vscode.EventEmitter<void>;
}
