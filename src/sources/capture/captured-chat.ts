import type { Environment } from '../../chat/environment';
import { outlookOf, type Outlook } from '../../chat/outlook';
import type { Reply } from '../../formats/reply';
import { windowOf, type Listed, type Window } from '../../models/catalogue';
import type { Choice } from '../../request/choices';
import { maskedMark, redactedText } from '../../request/redact';
import type { Request } from '../../request/request';
import type { Rewritten } from '../../request/rewrite';
import { modelAt } from '../../request/seal';
import type { Chat } from '../../rounds/chat';
import { newId } from '../../rounds/log/entries';
import { roundInspections, type RequestInspections } from '../../rounds/round-inspections';
import type { Round } from '../../rounds/transcript';
import { knownSecrets, secretsIn, withoutSecretsIn, type SecretScanner } from '../../rounds/withhold';
import { titleFor, type Conversation } from '../conversation';

export type Surroundings = SecretScanner & {
  readonly preferences: () => Pick<ReturnType<Environment['preferences']>, 'models'>;
};

/** A request as it would go, or went. */
export interface Examined extends Outlook, Partial<Omit<Rewritten, 'request'>> {
  readonly request: Request;
  readonly model: Listed;
  readonly window: Window;
  readonly changed: boolean;
  readonly dropsThinking?: boolean;
  /** How many edits and switches of texts found their text no more. */
  readonly lapsed: number;
}

/** The headers that say how a body is meant. No other is kept. */
const keptHeaders = [
  'content-type',
  'content-encoding',
  'accept',
  'user-agent',
  'anthropic-version',
  'anthropic-beta',
  'openai-beta',
];

/** One conversation of another agent. The user's choices last as long as the capture, and the log has their effect. */
export class CapturedChat {
  readonly inspections: RequestInspections<Round>;
  /** The rounds whose replies are on their way. */
  readonly open = new Set<string>();
  title = '';
  choices: Choice[] = [];
  /** Whether the latest request got an answer. */
  answered = false;
  /** Of the request that was sent last: the keys of its findings, its marks, and how many choices had lapsed. */
  sent = { findings: new Set<string>(), marks: [] as readonly string[], lapsed: 0 };
  usedAt = Date.now();

  constructor(
    readonly chat: Chat,
    readonly environment: Surroundings,
    public last: Conversation,
  ) {
    this.inspections = roundInspections(chat, environment, true);
  }

  async name(credentials: readonly string[]): Promise<void> {
    const { question } = this.last;
    this.title = titleFor({
      ...this.last,
      question: redactedText(question, [...credentials, ...(await secretsIn(this.environment, question))], maskedMark),
    });
    if (!this.chat.saved && !this.chat.heldEntries.length)
      this.chat.hold({ type: 'title', id: newId(), title: this.title });
  }

  /** A text that is redacted, edited or left out here must not leave in a sub-agent's request, or one for a summary. */
  get choicesForAll(): Choice[] {
    const isText = (target: string) => target.startsWith('text/');
    return this.choices.flatMap((choice): Choice[] => {
      if (choice.kind === 'switch') return [{ ...choice, parts: choice.parts?.filter(isText) }];
      return choice.kind === 'redact' || (choice.kind === 'edit' && isText(choice.target)) ? [choice] : [];
    });
  }

  /** Without `shared`, the choices that hold for all chats, the request is examined as it came. */
  async examine(arrived: Request, conversation: Conversation, shared?: readonly Choice[]): Promise<Examined> {
    const { analyst, preferences } = this.environment;
    const original = {
      ...arrived,
      headers: Object.fromEntries(Object.entries(arrived.headers).filter(([name]) => keptHeaders.includes(name))),
    };
    const [checks, choices] = [await this.inspections.checks(), [...(shared ?? []), ...this.choices]];
    const rewritten = shared && (await analyst.withChoices(original, choices, checks.secrets));
    for (const secret of rewritten?.secrets ?? []) this.environment.redacted.add(secret);
    const request = rewritten?.request ?? original;
    const model = {
      ...modelAt({ model: conversation.model, url: request.url }, preferences().models),
      maxOutputTokens: conversation.maxOutputTokens,
    };
    const window = windowOf(model);
    const inspection = await analyst.inspect(request, window, checks);
    const transcript = {
      ...this.chat.transcript,
      choices: new Map(choices.map((choice, index) => [String(index), choice])),
    };
    const outlook = await outlookOf({ request, inspection }, transcript, {
      of: (round) => this.inspections.of(round),
      checks: () => Promise.resolve(checks),
    });
    const present = new Set(rewritten?.targets.values());
    const named = this.choices.flatMap((choice) =>
      choice.kind === 'edit' ? choice.target : choice.kind === 'switch' ? (choice.parts ?? []) : [],
    );
    // Only a choice can mend what someone else assembles.
    const findings = outlook.inspection.findings.map((each) => ({
      ...each,
      fixes: each.fixes.filter(({ kind }) => kind === 'choice'),
    }));
    return {
      ...rewritten,
      ...outlook,
      inspection: { ...outlook.inspection, findings },
      request,
      model,
      window,
      changed: request.body !== original.body,
      lapsed: rewritten
        ? new Set(named.filter((target) => target.startsWith('text/') && !present.has(target))).size
        : 0,
    };
  }

  /** Secrets are masked in the log, whether or not they were sent. Gives the round's id. */
  async record({ request, inspection, window, changed }: Examined, credentials: readonly string[]): Promise<string> {
    const secrets = await knownSecrets(this.environment);
    const copy = await this.environment.analyst.maskedCopy(request, [...secrets, ...credentials]);
    const masked =
      copy &&
      [...inspection.findings, ...(inspection.dismissed ?? [])].flatMap(({ rule, message }) =>
        rule === 'secret' ? redactedText(message, credentials) : [],
      );
    const captured = { client: this.last.client.name, masked, changed: changed || undefined };
    return this.chat.recordRequest(copy ?? request, { model: inspection.model, window, captured });
  }

  async recordReply(round: string, reply: Reply, credentials: readonly string[]): Promise<Reply> {
    const secrets = [...credentials, ...(await secretsIn(this.environment, reply))];
    const entry = withoutSecretsIn({ type: 'reply', id: newId(), round, reply } as const, secrets);
    await this.chat.record(entry);
    return entry.reply;
  }
}
