/** What the chat says of retrieval, memory and the files that shape the prompt. */
import { groundingKey } from '../../chat/prompt/grounding';
import { searchesOf } from '../../chat/prompt/question/found';
import { mostFiles } from '../../chat/retrieval/listing';
import type { Retriever } from '../../chat/retrieval/retriever';
import type { Session } from '../../chat/session';
import { sumOfTokens, type InspectedPart } from '../../inspection/inspection';
import { switchOf } from '../../request/choices';
import type { PartInfo, Prompt } from '../../request/part';
import { groupBy } from '../../shared/lists';
import { figure } from '../../shared/numbers';
import { warningsOf } from '../hold-notices';
import type { Found } from '../screens/chat';
import type { Notice } from '../screens/common';

export function sourceSwitches({
  chat: { transcript },
}: Session): Record<'retrieval' | 'memory' | 'grounding', boolean> {
  const { passages, notes } = searchesOf([...transcript.choices.values()]);
  return {
    retrieval: passages,
    memory: notes,
    grounding: switchOf(transcript.choices.values(), groundingKey) ?? false,
  };
}

export function sourcesTitle(session: Session): string {
  const { retrieval, grounding } = sourceSwitches(session);
  const search = session.environment.retriever.meaning ? 'Search by words and meaning' : 'Search by words';
  return (retrieval ? search : 'No search') + (grounding ? ', and answer only from documents' : '');
}

/** By the id of the question. */
export function foundByQuestion(prompt: Prompt, parts: Iterable<InspectedPart>): Map<string, Found> {
  const isFound = ({ leftOut, match, layer }: PartInfo) => !leftOut && (match !== undefined || layer === 'memory');
  const questions = new Map(prompt.filter(isFound).map(({ key, from }) => [key, from?.step]));
  const chosen = groupBy([...parts].filter(isFound), ({ key }) => questions.get(key) ?? '');
  return new Map(
    [...chosen].map(([question, own]) => {
      const counted = (layer: string, noun: string) => {
        const { length } = own.filter((part) => part.layer === layer);
        return length ? [`${length} ${noun}${length > 1 ? 's' : ''}`] : [];
      };
      const summary = [
        ...counted('documents', 'passage'),
        ...counted('memory', 'note'),
        ...counted('conversation', 'earlier exchange'),
      ].join(', ');
      return [
        question,
        {
          summary,
          tokens: sumOfTokens(own),
          part: (own.find(({ layer }) => layer === 'documents') ?? own[0]).key,
        },
      ];
    }),
  );
}

const mostNamed = 3;

export function brokenFileNotices(prompt: Prompt): Notice[] {
  const broken = prompt.filter((part) => part.leftOut?.kind === 'broken');
  const messages = broken.slice(0, mostNamed).map(({ label, leftOut }) => `${label} is left out: ${leftOut?.text}.`);
  if (broken.length > mostNamed)
    messages.push(
      `${broken.length - mostNamed} more are left out because of errors in them. The inspector lists them.`,
    );
  return warningsOf(messages);
}

export function indexNotices({ lastStatus, meaningProblem }: Retriever): Notice[] {
  const { files = 0, waiting = 0, paused, cutAt, problem } = lastStatus ?? {};
  const notices: Notice[] = [];
  if (waiting) {
    notices.push({
      severity: 'hint',
      message: `Search covers ${figure(files - waiting)} of ${figure(files)} files${paused ? ', as indexing was cancelled' : ' so far'}.`,
      fix: paused ? { label: 'Go on indexing', action: 'updateIndex' } : undefined,
    });
  }
  if (cutAt) {
    notices.push({
      severity: 'warning',
      message: `Search stops at ${figure(mostFiles)} files. ${cutAt} and all after it, in the order of their paths, are not indexed. Name folders under "exclude" in .context-inspector/config.json, or open a smaller folder.`,
    });
  }
  if (problem)
    notices.push({ severity: 'warning', message: `The search index has a problem: ${problem.replace(/\.$/, '')}.` });
  if (meaningProblem) {
    notices.push({
      severity: 'warning',
      message: `Search goes by words alone, as search by meaning failed: ${meaningProblem.replace(/\.$/, '')}.`,
      fix: { label: 'Set it up', action: 'setUpMeaning' },
    });
  }
  return notices;
}
