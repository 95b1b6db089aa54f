import type { Change } from '../model/report.js';
import type { Layout } from './text/layout.js';

/** Longer values each get a line of their own. */
const LONGEST_INLINE = 70;

const isLine = ({ kind }: Change): boolean => kind === 'parting' || kind === 'message';

function titleOf(change: Change): string {
  const { what, line } = change;
  if (!line || !isLine(change)) return what;
  return `${what} ${change.after === null ? 'after' : 'at'} ${line.file}${line.line === null ? '' : `:${line.line}`}`;
}

/** `module mylib: mylib/1.0 -> mylib/2.0`. */
export function describeChange(change: Change): string {
  const { before, after, isSecret } = change;
  return `${titleOf(change)}: ${isSecret ? 'a secret in it changed' : `${before ?? '(none)'} -> ${after ?? '(none)'}`}`;
}

export function changeLines(changes: readonly Change[], layout: Layout): string[] {
  return changes.flatMap((change, index) => {
    const label = index === 0 ? 'Changed' : '';
    const { kind, before, after, isSecret } = change;
    const isShort = !isLine(change) && kind !== 'script' && `${before}${after}`.length <= LONGEST_INLINE;
    if (isShort || isSecret) return layout.row(label, describeChange(change));
    return [
      ...layout.row(label, `${titleOf(change)}:`),
      ...layout.row('', before === null ? '' : `  good  ${before}`, 'green'),
      ...layout.row('', after === null ? '' : `  bad   ${after}`, 'red'),
    ];
  });
}
