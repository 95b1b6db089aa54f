import { analyse } from '../../../diagnosis/analyse.js';
import type { Analysis } from '../../../diagnosis/analysis.js';
import { isDefined } from '../../../model/collections.js';
import type { Clue, Subject } from '../../../model/report.js';
import type { Unit, Verdict } from '../../../model/unit.js';
import type { Category } from '../../../model/vocabulary.js';
import type { Rulebook } from '../../../rules/rulebook.js';
import { isActive, isWaiting, type Job } from '../job.js';
import { noSurroundings } from '../records/records.js';
import { checklistOf } from './checklist.js';
import type { Case, Findings, JobEvidence } from './findings.js';
import { attemptFindings, cancellationFindings, nodeFindings, preemptionFindings } from './interruptions.js';
import { gpuMemoryFindings, hostMemoryFindings, killedFindings, memoryUses } from './memory.js';
import { pathFindings } from './paths.js';
import { endingFindings, rerunFindings, silentExitFindings } from './program.js';
import { runningFindings, stallEvent } from './running.js';
import { setAside } from './settled.js';
import { neverStarted } from './steps.js';
import { hangFindings, timeLimitFindings } from './time.js';
import { verdictOf } from './verdict.js';
import { obstacleEvent, waitingFindings } from './waiting.js';

/** The narrower look that each kind of cause gets. */
const LOOKS: Partial<Record<Category, (found: Case) => Findings>> = {
  'host-oom': hostMemoryFindings,
  'gpu-oom': gpuMemoryFindings,
  killed: killedFindings,
  'time-limit': timeLimitFindings,
  hang: hangFindings,
  'node-failure': nodeFindings,
  preempted: preemptionFindings,
  cancelled: cancellationFindings,
  'missing-file': pathFindings,
  permission: pathFindings,
  unknown: silentExitFindings,
};

/** One job's first fault, with advice in its own numbers, from its records and logs alone. */
export function analyseJob(evidence: JobEvidence, rulebook: Rulebook): Analysis {
  const analysis = findFault(evidence, rulebook);
  return sharpen({ ...evidence, analysis, around: noSurroundings(), alike: [evidence.job] });
}

export function subjectOf(
  { id, name, elapsedSeconds }: Pick<Job, 'id' | 'name' | 'elapsedSeconds'>,
  noun = 'Job',
): Subject {
  return { kind: 'slurm-job', label: `${noun} ${id}${name ? ` (${name})` : ''}`, elapsedSeconds };
}

/** The engine's answer. A requeued job that only waits its turn is explained by the attempt that was stopped. */
export function findFault(evidence: JobEvidence, rulebook: Rulebook): Analysis {
  const { job, missing } = evidence;
  const subject = subjectOf(isWaiting(job) || neverStarted(job) ? { ...job, elapsedSeconds: undefined } : job);
  const attempt = isWaiting(job) && !obstacleEvent(job) ? stoppedAttempt(job) : undefined;
  const judged = { ...evidence, job: attempt ?? job };
  const { logs, ruledOut } = setAside(isWaiting(job) && !attempt ? { job, logs: [] } : judged);
  const verdict = verdictOf({ ...judged, logs });
  const unit = { subject, logs, missing, verdict: attempt ? { ...verdict, outcome: 'failed' as const } : verdict };
  let analysis = inOwnWords(unit, rulebook);
  const stall = isActive(job) && !analysis.report.cause && stallEvent(evidence, analysis.pace);
  if (stall) analysis = analyse({ ...unit, verdict: { ...verdict, outcome: 'hung', events: [stall] } }, rulebook);
  analysis.report.ruledOut.push(...ruledOut);
  if (attempt) analysis.report.outcome = 'pending';
  return analysis;
}

/** An exit status names a cause only for want of a line in the log that does. */
function inOwnWords(unit: Unit & { verdict: Verdict }, rulebook: Rulebook): Analysis {
  const analysis = analyse(unit, rulebook);
  const { fault } = analysis;
  const exit = unit.verdict.events.find(({ role, citation }) => role === 'follow' && citation === fault?.citation);
  if (!exit || unit.logs.length === 0) return analysis;
  const events = unit.verdict.events.map((event) => (event.role === 'follow' ? { ...event, captures: {} } : event));
  const fromLogs = analyse({ ...unit, verdict: { ...unit.verdict, events } }, rulebook);
  // Any program may exit with the shell's 126 or 127, and sacct shows 255 as 127.
  const isConvention = exit.captures.code === '126' || exit.captures.code === '127';
  return fromLogs.fault && (isConvention || fromLogs.fault.category === fault?.category) ? fromLogs : analysis;
}

function stoppedAttempt(job: Job): Job | undefined {
  const attempt = job.state === 'REQUEUED' ? job : job.earlier.at(-1);
  return attempt && { ...attempt, reason: undefined };
}

/** Puts the job's own numbers into the engine's answer. */
export function sharpen(found: Case): Analysis {
  const { job, analysis } = found;
  const first = mainFindings(found);
  const findings = [first, attemptFindings(found), endingFindings(found), first.next ? {} : rerunFindings(found)];
  const report = findings.reduceRight(withFindings, analysis.report);
  const details = { ...report.details, checklist: checklistOf(found), memory: memoryUses(job) };
  // The job's own state, and a line that the cause quotes, are no news.
  const quoted = [job.citation, ...(report.cause?.evidence ?? [])].map(({ text }) => text);
  const isNews = ({ evidence }: Clue): boolean =>
    !evidence || !(quoted.includes(evidence.text) || /\*\*\* .* DUE TO TIME LIMIT/.test(evidence.text));
  const clues = { fallout: report.fallout.filter(isNews), otherFaults: report.otherFaults.filter(isNews) };
  return { ...analysis, report: { ...report, ...clues, details } };
}

function mainFindings(found: Case): Findings {
  const { job, analysis } = found;
  if (isWaiting(job) || (neverStarted(job) && obstacleEvent(job))) return waitingFindings(found);
  if (isActive(job)) return runningFindings(found);
  const { cause } = analysis.report;
  return (cause && LOOKS[cause.category]?.(found)) ?? {};
}

/** A finding comes before, and replaces, the engine's fact of the same label or hypothesis of the same claim. */
function withFindings(report: Analysis['report'], findings: Findings): Analysis['report'] {
  const facts = findings.facts?.filter(isDefined) ?? [];
  const hypotheses = findings.hypotheses?.filter(isDefined) ?? [];
  return {
    ...report,
    cause: report.cause && { ...report.cause, ...findings.cause },
    facts: [...facts, ...report.facts.filter(({ label }) => !facts.some((each) => each.label === label))],
    hypotheses: [
      ...hypotheses,
      ...report.hypotheses.filter(({ claim }) => !hypotheses.some((each) => each.claim === claim)),
    ],
    next: findings.next ?? report.next,
  };
}
