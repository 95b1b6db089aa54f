import { groupBy, maxBy } from '../model/collections.js';
import type { MetricsFile } from '../model/curve.js';
import type { LogDigest, ProgressMark } from '../model/event.js';
import { factsFrom, formatBytes, formatCount, formatDuration, nameRanks, plural } from '../model/format.js';
import type { Fact } from '../model/report.js';
import { secondsBetween } from '../model/time.js';
import { FACT } from '../model/vocabulary.js';
import type { Course } from '../training/course.js';
import { countsUp, describePoint } from '../training/curves.js';
import type { Pace } from './analysis.js';

const MOST_LISTED_LOGS = 8;
const EPOCH = /\bepoch[ :=[]{1,6}(\d+)(?![.\d])/i;
const ABOUT_LABELS = {
  command: FACT.command,
  commit: 'Commit',
  configuration: 'Configuration',
  worldSize: 'World size',
};

/** What the logs say of themselves and of the run: sizes, command, commit, configuration and each worker's exit. */
export function checklistOf(logs: readonly LogDigest[]): Fact[] {
  const listed = logs.slice(0, MOST_LISTED_LOGS).map((log) => ({ label: FACT.log, value: describeLog(log) }));
  if (logs.length > listed.length)
    listed.push({ label: FACT.log, value: `and ${formatCount(logs.length - listed.length)} more` });
  const about = Object.entries(ABOUT_LABELS).flatMap(([name, label]) => {
    const value = logs.find((log) => log.about[name])?.about[name];
    return value === undefined ? [] : [{ label, value }];
  });
  const exits = logs.flatMap((log) => log.exits);
  const byCode = [...groupBy(exits, ({ code }) => code)].map(
    ([code, same]) => `${code} on ${nameRanks(same.flatMap(({ rank }) => rank ?? []))}`,
  );
  return [...listed, ...about, ...factsFrom({ 'Worker exits': byCode.join('; ') })];
}

function describeLog({ file, lines, bytes, firstTime, lastTime }: LogDigest): string {
  const seconds = firstTime === undefined || lastTime === undefined ? 0 : secondsBetween(firstTime, lastTime);
  return `${file}: ${plural(lines, 'line')}, ${formatBytes(bytes)}${seconds > 0 ? `, over ${formatDuration(seconds)}` : ''}`;
}

export function describeMetrics({ file, curves }: MetricsFile): Fact {
  return { label: 'Metrics', value: `${file}: ${curves.map(({ name }) => name).join(', ')}` };
}

/** How far the work got: `step 12 of 40`. */
export function describeReach({ last, evaluation }: Pace, { logs, curves }: Course): string | undefined {
  const counted = maxBy(curves.filter(countsUp), ({ points, counter }) => (counter === 'epoch' ? 0 : points.length));
  const end = counted?.points.at(-1);
  const log = logs.find(({ file }) => file === last?.citation.file);
  if (last?.step === undefined || isOneFigure(last, log)) return counted && end && describePoint(counted, end);
  if (last.counter === 'percent') return `${last.step}%`;
  const total = last.total ? ` of ${formatCount(last.total)}` : '';
  const epoch = last.counter !== 'epoch' && total ? Number(EPOCH.exec(last.citation.text)?.[1]) : Number.NaN;
  // A long log is sampled, so another kind of line may show a later epoch.
  const later = log?.progress.findLast(({ counter }) => counter === 'epoch');
  if (later?.step && later.step > epoch + 1 && (later.citation.line ?? 0) > (last.citation.line ?? 0))
    return `epoch ${formatCount(later.step)}`;
  // A step that prints many lines may have begun after the last of the main series.
  const step = Math.max(last.step, log?.marker?.step ?? 0);
  const then = evaluation
    ? `, then ${formatCount(evaluation.step ?? 0)} of ${formatCount(evaluation.total ?? 0)} in an evaluation`
    : '';
  return `${last.counter} ${formatCount(step)}${total}${epoch >= 0 ? `, in epoch ${epoch}` : ''}${then}`;
}

/** `Transferred 319/355 items` and `Current step: 1000` state a figure, and count nothing. */
function isOneFigure({ counter = '', shape, loss, total }: ProgressMark, log: LogDigest | undefined): boolean {
  const isOfWork =
    loss !== undefined || /^(?:epoch|percent)/.test(counter) || (!!total && /^(?:step|iter|batch)/.test(counter));
  if (isOfWork) return false;
  return new Set(log?.progress.filter((mark) => mark.shape === shape).map(({ step }) => step)).size === 1;
}
