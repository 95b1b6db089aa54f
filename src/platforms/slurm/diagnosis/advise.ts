import type { Analysis } from '../../../diagnosis/analysis.js';
import { isDefined } from '../../../model/collections.js';
import { listSome } from '../../../model/format.js';
import type { Clue, Fact } from '../../../model/report.js';
import type { Category } from '../../../model/vocabulary.js';
import { stepAfterRuling } from '../../batch/saved/rulings.js';
import { isActive, isWaiting, type OwnLog } from '../job.js';
import { checklistOf } from './checklist.js';
import { type Case, type Findings, fact } from './findings.js';
import { attemptFindings, cancellationFindings, nodeFindings, preemptionFindings } from './interruptions.js';
import { killedFindings } from './killed.js';
import { TERMS } from './limits.js';
import { gpuMemoryFindings, hostMemoryFindings, memoryUses } from './memory.js';
import { pathFindings } from './paths.js';
import { predecessorFindings } from './predecessor.js';
import { endingFindings, rerunFindings, silentExitFindings } from './program.js';
import { runningFindings } from './running.js';
import { scriptFindings } from './script.js';
import { neverStarted } from './steps.js';
import { hangFindings, timeLimitFindings } from './time.js';
import { usedFact, whenFact } from './usage.js';
import { obstacleEvent, waitingFindings } from './waiting.js';
import { workFolderFindings } from './work-folder.js';

const MOST_NAMED = 4;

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

/** Puts the job's own numbers into the engine's answer. The cause stays as it is. */
export function advise(found: Case, { isInArray = false } = {}): Analysis {
  const { job, script, analysis, followed = [] } = found;
  const { outcome, cause } = analysis.report;
  const own = [
    ...(neverStarted(job) ? [] : scriptFindings(found)),
    workFolderFindings(found),
    predecessorFindings(found),
    mainFindings(found),
  ];
  const isAdvised = own.some(({ next }) => next);
  const findings = [...own, attemptFindings(found), endingFindings(found), isAdvised ? {} : rerunFindings(found)];
  const report = findings.reduceRight(withFindings, analysis.report);
  const used = {
    hasSucceeded: outcome === 'succeeded',
    omitMemory: cause?.category === 'host-oom' || cause?.category === 'killed',
  };
  const [when, use] = isInArray ? [] : [whenFact([job]), usedFact([job], script, used)];
  const facts = [when, ...report.facts, followedFact(followed), use].filter(isDefined);
  const edited = `${script?.name} as the job ran it: the file was changed after the job was submitted.`;
  const missing = [...report.missing, ...(script?.isEdited ? [{ what: edited }] : [])];
  const records = script ? [{ name: script.name, text: script.text }] : [];
  const details = { ...report.details, checklist: checklistOf(found), memory: memoryUses(job), records };
  // The job's own state, and a line that the cause quotes, are no news.
  const quoted = [job.citation, ...(report.cause?.evidence ?? [])].map(({ text }) => text);
  const isNews = ({ evidence }: Clue): boolean =>
    !evidence || !(quoted.includes(evidence.text) || /\*\*\* .* DUE TO TIME LIMIT/.test(evidence.text));
  const clues = { fallout: report.fallout.filter(isNews), otherFaults: report.otherFaults.filter(isNews) };
  return { ...analysis, report: { ...report, ...clues, facts, missing, details } };
}

function followedFact(logs: readonly OwnLog[]): Fact | undefined {
  const names = logs.map(({ name }) => name);
  const isGuess = logs.some((log) => log.isGuess);
  return fact('Followed', listSome(names, MOST_NAMED), isGuess && "(taken for this job's by when it was written)");
}

function mainFindings(found: Case): Findings {
  const { job, analysis } = found;
  if (isWaiting(job) || (neverStarted(job) && obstacleEvent(found))) return waitingFindings(found);
  if (isActive(job)) return runningFindings(found);
  const { cause } = analysis.report;
  const findings = (cause && LOOKS[cause.category]?.(found)) ?? {};
  return { ...findings, next: findings.next ?? stepAfterRuling(analysis, TERMS) };
}

/** A finding comes before, and replaces, the engine's fact of the same label. */
function withFindings(report: Analysis['report'], findings: Findings): Analysis['report'] {
  const facts = findings.facts?.filter(isDefined) ?? [];
  const hypotheses = findings.hypotheses?.filter(isDefined) ?? [];
  return {
    ...report,
    facts: [...facts, ...report.facts.filter(({ label }) => !facts.some((each) => each.label === label))],
    hypotheses: [...hypotheses, ...report.hypotheses],
    ruledOut: report.ruledOut.filter(({ evidence }) => !evidence || evidence.text !== findings.revives?.text),
    next: findings.next ?? report.next,
  };
}
