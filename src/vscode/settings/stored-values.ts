import type * as vscode from 'vscode';
import * as z from 'zod';
import { parsedOrNothing } from '../../formats/json';
import type { KeptValues } from '../../rounds/environment';
import { Queue } from '../../shared/queue';
import { reportingErrors } from '../report-errors';

/** A set of values in the editor's secret storage, which all windows share. A change counts at once, and is stored after. */
export class StoredValues implements KeptValues {
  private values = new Set<string>();
  /** The changes that are not stored yet: whether each value is to be in the set. */
  private readonly unstored = new Map<string, boolean>();
  private readonly syncs = new Queue();
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly secrets: vscode.SecretStorage,
    private readonly name: string,
    private readonly onChange: () => void,
  ) {
    this.listener = secrets.onDidChange(({ key }) => key === name && this.sync().then(onChange));
  }

  get size(): number {
    return this.values.size;
  }

  [Symbol.iterator](): Iterator<string> {
    return this.values.values();
  }

  add(value: string): void {
    if (!this.values.has(value)) this.change(value, true);
  }

  delete(value: string): void {
    if (this.values.has(value)) this.change(value, false);
  }

  /** Takes in what is stored, and stores this window's changes. */
  sync(): Promise<void> {
    return this.syncs.add(() => reportingErrors(() => this.merge()));
  }

  dispose(): void {
    this.listener.dispose();
  }

  private change(value: string, isIn: boolean): void {
    this.unstored.set(value, isIn);
    this.values = this.withChanges(this.values);
    this.onChange();
    void this.sync();
  }

  private withChanges(values: Iterable<string>): Set<string> {
    return new Set([...values, ...this.unstored.keys()].filter((value) => this.unstored.get(value) ?? true));
  }

  private async merge(): Promise<void> {
    const stored = parsedOrNothing((await this.secrets.get(this.name)) ?? '[]');
    this.values = this.withChanges(z.array(z.string()).catch([]).parse(stored));
    const changes = [...this.unstored];
    if (changes.length) await this.secrets.store(this.name, JSON.stringify([...this.values]));
    for (const [value, isIn] of changes) if (this.unstored.get(value) === isIn) this.unstored.delete(value);
  }
}
