/** A model that lacks a text is likely to fetch it with a tool, which would undo the user's choice without a word. */
import { plainText, type Part, type Prompt } from '../../request/part';
import type { Transcript } from '../../rounds/transcript';

/** A shorter line may well stand in a file twice. */
const shortestLine = 12;

/** The labels of the parts that the user switched off or edited, and whose lost lines the newest tool results have. */
export function takenOutInResults({ context, turns }: Transcript, prompt: Prompt): string[] {
  const sent = prompt.filter(({ leftOut }) => !leftOut);
  const isNewResult = ({ layer, from }: Part) => layer === 'toolResults' && from?.step === turns.at(-1)?.id;
  const results = sent.filter(isNewResult);
  // A trim only saves room, and tells the model that there is more to read.
  const chosen = prompt.filter(
    ({ leftOut, edited, trimmed }) => leftOut?.kind === 'switchedOff' || (edited && !trimmed),
  );
  if (!results.length || !chosen.length) return [];
  const snapshots = [
    ...(context?.parts ?? []),
    ...turns.flatMap((turn) => (turn.kind === 'user' ? [...turn.documents, ...(turn.found ?? [])] : [])),
  ];
  const originals = new Map(snapshots.map(({ key, text }) => [key, text]));
  const earlier = sent.filter((part) => !isNewResult(part)).map(({ content }) => plainText(content));
  const hasComeBack = ({ key, source }: Part) => {
    const ofSameFile = results
      .filter(
        ({ files, content }) => source && (files?.includes(source.file) || plainText(content).includes(source.path)),
      )
      .map(({ content }) => plainText(content));
    const lines = ofSameFile.length ? (originals.get(key) ?? '').split('\n').map((line) => line.trim()) : [];
    const isIn = (texts: readonly string[], line: string) => texts.some((text) => text.includes(line));
    return lines.some((line) => line.length >= shortestLine && isIn(ofSameFile, line) && !isIn(earlier, line));
  };
  return chosen.filter(hasComeBack).map(({ label }) => label);
}
