/** A rule for certain files travels with the first of them in the prompt, which leaves all before it unchanged. */
import picomatch from 'picomatch';
import { because, plainText, withNote, type Part, type Snapshot } from '../../../request/part';
import { memoised } from '../../../shared/memoised';
import { isWithin, slashedRelative } from '../../../workspace/workspace';

type Scope = NonNullable<Snapshot['scope']>;

/** A glob also covers what lies below it, `!` excludes, and `(auth)` is a folder's name. */
const matcherOf = memoised((globs: readonly string[]): ((path: string) => boolean) => {
  const patterns = (negated: boolean) =>
    globs
      .filter((glob) => glob.startsWith('!') === negated)
      .map((glob) => glob.slice(Number(negated)).replace(/(?<![?*+@!])\(([^()|]*)\)/g, '\\($1\\)'))
      .flatMap((glob) => (glob.endsWith('*') ? glob : [glob, `${glob}/**`]))
      .filter(Boolean);
  return picomatch(patterns(false).length ? patterns(false) : '**', {
    dot: true,
    nocase: true,
    ignore: patterns(true),
  });
});

function applies(scope: Scope, file: string): boolean {
  return isWithin(scope.directory, file) && matcherOf(scope.globs)(slashedRelative(scope.directory, file));
}

const filesShownBy = ({ layer, source, files = [], leftOut }: Part) =>
  leftOut ? [] : layer === 'documents' && source ? [source.file] : files;

export function withScopedRules(prompt: readonly Part[], context: readonly Snapshot[]): readonly Part[] {
  const scopes = new Map(context.flatMap(({ key, scope }) => (scope ? [[key, scope] as const] : [])));
  if (!scopes.size) return prompt;
  const waiting = new Map(
    prompt.flatMap((part) => {
      const scope = scopes.get(part.key);
      return scope && !part.leftOut ? [[part, scope] as const] : [];
    }),
  );
  if (!waiting.size) return prompt;
  const rest = prompt.filter((part) => !waiting.has(part));
  const placed = rest.flatMap((part) => {
    const files = filesShownBy(part);
    if (!files.length) return [part];
    const { content } = part;
    const due = [...waiting]
      .filter(([rule, scope]) => files.some((file) => applies(scope, file)) && waiting.delete(rule))
      .map(([rule]): Part => {
        const text = plainText(rule.content);
        return withNote(
          {
            ...rule,
            content: content.kind === 'result' ? { ...content, text, continues: true } : { kind: 'user', text },
          },
          `came with ${part.label}`,
        );
      });
    return content.kind === 'result' ? [part, ...due] : [...due, part];
  });
  const reasonFor = ({ globs }: Scope) =>
    globs.join() === '**'
      ? 'no file of its folder is in the prompt'
      : `no file in the prompt matches ${globs.join(', ')}`;
  return [...placed, ...[...waiting].map(([rule, scope]) => ({ ...rule, leftOut: because(reasonFor(scope)) }))];
}
