import { isNamedLikeLog } from '../io/files/log-names.js';
import type { Citation } from '../model/report.js';
import { OWN_ERROR_FILES, pathsPointedAt } from '../rules/pointers.js';
import type { Rulebook } from '../rules/rulebook.js';
import type { Analysis } from './analysis.js';

/** A path from a log, a script or a record. The driver checks it against the run's bounds. */
export interface LogLead {
  log: string;
  /** It may well not exist, or be another run's, and then it is not missing evidence. */
  isGuess?: boolean;
  /** It is a rule's own name for a file in the run's folders, in which `*` stands for any text. */
  isPattern?: boolean;
}

/** A program says where to look as it ends. A brief reading keeps no more of a log's end than this. */
const LAST_LINES = 10;
/** A path through a hidden folder leads to some tool's settings rather than to the job's output. */
const HIDDEN_FOLDER = /(?:^|\/)\.[^./][^/]*\//;

/** The files that a diagnosis's own lines point at, the most telling first. A known cause needs only those that it names itself. */
export function leadsIn(
  { report: { cause, outcome }, logs }: Analysis,
  isSure: boolean,
  rulebook: Rulebook,
): LogLead[] {
  if (outcome === 'succeeded' || outcome === 'pending') return [];
  const named = (lines: readonly Citation[], isGuess: boolean): LogLead[] =>
    lines
      .flatMap(({ text }, at) => pathsPointedAt(text, lines[at - 1]?.text))
      .filter((log) => isNamedLikeLog(log) && !HIDDEN_FOLDER.test(log))
      .map((log) => ({ log, isGuess }));
  const own = named(cause?.evidence ?? [], isSure);
  if (isSure && cause?.category !== 'application') return [];
  const last = logs.flatMap(({ tail }) => named(tail.slice(-LAST_LINES), cause === null || isSure));
  if (isSure) return [...own, ...last];
  const events = logs.flatMap((log) => log.events).filter(({ role }) => role !== 'noise');
  const fetched = events.flatMap(({ rule: id }) => {
    const rule = rulebook.get(id);
    return (rule?.role === 'follow' && rule.fetch?.files) || [];
  });
  return [
    ...own,
    ...last,
    ...events.flatMap(({ citation, related }) => named([citation, ...related], true)),
    ...[...fetched, ...OWN_ERROR_FILES].map((log) => ({ log, isGuess: true, isPattern: true })),
  ];
}
