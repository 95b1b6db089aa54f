import { isDefined } from '../../../model/collections.js';
import type { LogDigest, Observation } from '../../../model/event.js';
import { clip, formatBytes, formatDuration, plural, told } from '../../../model/format.js';
import type { Citation, Fact } from '../../../model/report.js';
import { formatMoment, UNKNOWN_YEAR } from '../../../model/time.js';
import { FACT } from '../../../model/vocabulary.js';
import { describeShape } from '../../batch/resources.js';
import type { Job, Step } from '../job.js';
import { scriptPathOf } from '../records/script.js';
import { type Case, fact } from './findings.js';
import { deadSteps, describeEnd, neverStarted } from './steps.js';
import { verdictOf } from './verdict.js';

const MOST_STEPS = 40;
const MOST_LOGS = 20;

/** What support would ask for, whether or not it bears on the cause. */
export function checklistOf(found: Case): Fact[] {
  const { job, script, logs, analysis } = found;
  const dead = deadSteps(job);
  const steps = job.steps.filter((step, index) => index < MOST_STEPS || dead.includes(step)).slice(0, 2 * MOST_STEPS);
  const events = logs.flatMap((log) => log.events).filter(({ role }) => role !== 'noise');
  const ofScheduler = [...events.filter(({ witness }) => witness === 'scheduler'), ...verdictOf(found).events];
  const ofApplication = events.filter(({ witness }) => witness !== 'scheduler');
  return [
    fact('Job', describeIdentity(job)),
    fact(
      'Script',
      told(
        script?.name ?? scriptPathOf(job) ?? 'not found',
        job.submitLine && `submitted as: ${clip(job.submitLine, 300)}`,
      ).join('; '),
    ),
    fact('Folder', job.workDir),
    ...logs.slice(0, MOST_LOGS).map((log) => fact(FACT.log, describeLog(log))),
    fact(FACT.log, logs.length === 0 && 'none read', logs.length > MOST_LOGS && `and ${logs.length - MOST_LOGS} more`),
    ...analysis.report.details.checklist.filter(({ label }) => label !== FACT.log),
    ...job.earlier.map((attempt, index) => fact(`Attempt ${index + 1}`, describeRun(attempt))),
    fact('State', describeRun(job)),
    ...steps.map((step) => fact('Step', describeStep(step))),
    fact('Step', steps.length < job.steps.length && `and ${job.steps.length - steps.length} more`),
    fact(
      'Resources',
      told(describeShape(job), !!job.timeLimitSeconds && `time limit ${formatDuration(job.timeLimitSeconds)}`).join(
        ', ',
      ),
    ),
    fact('Scheduler', describeEarliest(ofScheduler)),
    fact('Application', describeEarliest(ofApplication)),
    fact('Not found', analysis.report.missing.map(({ what }) => what).join(' ') || 'Nothing is missing.'),
  ].filter(isDefined);
}

function describeIdentity(job: Job): string {
  const { id, rawId, name, user, account, partition, qos, cluster } = job;
  const named = Object.entries({
    'raw id': rawId === id ? undefined : rawId,
    name,
    user,
    account,
    partition,
    QOS: qos,
    cluster,
  });
  return told(id, ...named.map(([label, value]) => value && `${label} ${value}`)).join(', ');
}

function describeSpan(from: number | undefined, to: number | undefined): string | undefined {
  if (from === undefined) return undefined;
  return `from ${formatMoment(from)}${to === undefined ? '' : ` to ${formatMoment(to)}`}`;
}

/** Leaves out the date or the year where the log gave none. */
function formatStamp(time: number): string {
  return formatMoment(time).replace(new RegExp(`^1970-01-\\d\\dT|^${UNKNOWN_YEAR}-`), '');
}

function describeLog({ file, lines, bytes, firstTime, lastTime }: LogDigest): string {
  const span =
    firstTime === undefined || lastTime === undefined
      ? 'no timestamps'
      : `from ${formatStamp(firstTime)} to ${formatStamp(lastTime)}`;
  return `${file}: ${plural(lines, 'line')}, ${formatBytes(bytes)}, ${span}`;
}

function describeRun(job: Job): string {
  return told(
    describeEnd(job),
    job.submit !== undefined && `submitted ${formatMoment(job.submit)}`,
    !neverStarted(job) && describeSpan(job.start, job.end),
    job.nodes && `on ${job.nodes}`,
  ).join(', ');
}

function describeStep(step: Step): string {
  return told(
    `${step.id}${step.name && step.name !== step.step ? ` (${step.name})` : ''} ${describeEnd(step)}`,
    step.elapsedSeconds !== undefined && formatDuration(step.elapsedSeconds),
    step.peakBytes !== undefined && `MaxRSS ${formatBytes(step.peakBytes)}`,
  ).join(', ');
}

/** By time where every event has one; else as listed. */
function describeEarliest(events: readonly Observation[]): string {
  const isTimed = events.every(({ time }) => time !== undefined);
  const [first] = isTimed ? events.toSorted((a, b) => (a.time ?? 0) - (b.time ?? 0)) : events;
  return first ? `earliest signal at ${describeCitation(first.citation)}` : 'no signal';
}

function describeCitation({ file, line, text }: Citation): string {
  return `${file}${line === null ? '' : `:${line}`}: ${clip(text.trim(), 200)}`;
}
