import type { Pace } from '../../../diagnosis/analysis.js';
import { maxBy } from '../../../model/collections.js';
import { formatCount, formatDuration, plural } from '../../../model/format.js';
import type { Fact, NextStep } from '../../../model/report.js';
import { FACT } from '../../../model/vocabulary.js';
import { expectedFinish, MARGIN, roundUpTime, timeWanted } from '../../batch/resources.js';
import type { Job } from '../job.js';
import { type Case, completedSiblings, type Findings, fact } from './findings.js';
import { formatLimit, limitsOf } from './limits.js';
import { describeChanges, rerun } from './rerun.js';

/** A program that watches the clock stops itself this near to the job's limit. */
const NEARLY_ALL = 0.9;

export function describeProgress({ last, secondsPerStep }: Pace): string | undefined {
  if (last?.step === undefined) return undefined;
  if (last.counter === 'percent') return `It reached ${last.step}%.`;
  const counter = last.counter ?? 'step';
  const total = last.total === undefined ? '' : ` of ${formatCount(last.total)}`;
  const rate = secondsPerStep === undefined ? '' : `, at ${formatDuration(secondsPerStep)} each`;
  return `It reached ${counter} ${formatCount(last.step)}${total}${rate}.`;
}

export function checkpointFact({ lastCheckpoint, checkpointEverySeconds, lostSeconds, last }: Pace): Fact | undefined {
  if (!lastCheckpoint)
    return last && fact('Checkpoint', 'The log announces none, so a rerun may start from the beginning.');
  const { file, line } = lastCheckpoint.citation;
  const every =
    checkpointEverySeconds === undefined ? '' : `; one is saved every ${formatDuration(checkpointEverySeconds)}`;
  return fact(
    'Checkpoint',
    `The last is announced at ${file.slice(file.lastIndexOf('/') + 1)}:${line}${every}.`,
    lostSeconds !== undefined &&
      (lostSeconds < 1 ? 'No work after it is lost.' : `The ${formatDuration(lostSeconds)} of work after it is lost.`),
  );
}

function cpuUse({ cpuSeconds, cpus, elapsedSeconds, steps }: Job): string | false {
  // A step that was killed often reports none of its children's time.
  const isWhole = steps.length > 0 && !!cpuSeconds && !!cpus && !!elapsedSeconds && cpuSeconds >= 1;
  return isWhole && `It used ${Math.round((100 * cpuSeconds) / (cpus * elapsedSeconds))}% of its CPU time.`;
}

export function timeLimitFindings(found: Case): Findings {
  const { job, analysis } = found;
  const { pace } = analysis;
  if (job.state === 'DEADLINE') {
    const action = 'Submit it again with a later --deadline, or none.';
    return { next: { kind: 'retry', action, expect: 'The job runs to its end.', ...rerun(found) } };
  }
  // A limit of the script's or the program's own is not one that --time raises.
  const isSlurms = analysis.fault?.rule?.startsWith('slurm/') ?? true;
  if (!isSlurms && !isNearLimit(job)) return { facts: [ownLimitFact(job)] };
  if (pace.stalled) return hangFindings(found);
  const sibling = maxBy(completedSiblings(found), (other) => other.elapsedSeconds ?? 0)?.elapsedSeconds;
  const progress = fact(
    'Progress',
    describeProgress(pace) ?? 'The log has no counter to tell how far it got.',
    pace.remainingSeconds !== undefined && `It needed about ${formatDuration(pace.remainingSeconds)} more.`,
    sibling !== undefined && `The tasks that completed took at most ${formatDuration(sibling)}.`,
  );
  return { facts: [progress, checkpointFact(pace)], next: moreTime(found) };
}

function isNearLimit({ state, elapsedSeconds = 0, timeLimitSeconds = Number.POSITIVE_INFINITY }: Job): boolean {
  return state === 'TIMEOUT' || elapsedSeconds >= NEARLY_ALL * timeLimitSeconds;
}

function ownLimitFact({ timeLimitSeconds }: Job): Fact | undefined {
  return fact(
    FACT.time,
    !!timeLimitSeconds &&
      `The job's own limit of ${formatDuration(timeLimitSeconds)} was not reached, so a larger --time alone will not help.`,
  );
}

function moreTime(found: Case): NextStep | undefined {
  const { job, around, analysis } = found;
  const { remainingSeconds, lastCheckpoint, lostSeconds = 0 } = analysis.pace;
  const ran = job.elapsedSeconds ?? job.timeLimitSeconds;
  const step = job.state === 'TIMEOUT' ? undefined : job.steps.find(({ state }) => state === 'TIMEOUT');
  if (step) {
    const action = `Raise or drop --time on the srun line of step ${step.id}: the limit that it reached was its own, not the job's.`;
    return { kind: 'fix', action, expect: 'The step runs to its end.', ...rerun(found) };
  }
  if (ran === undefined) return undefined;
  const wanted = timeWanted(job, ran, remainingSeconds);
  const most = limitsOf(job, around).maxSeconds ?? Number.POSITIVE_INFINITY;
  const toResume =
    lastCheckpoint && remainingSeconds !== undefined && roundUpTime(MARGIN * (remainingSeconds + lostSeconds));
  const seconds = Math.min(wanted, most);
  const changes = { '--time': formatLimit(seconds) };
  const action =
    wanted > most
      ? `Split the work, or resume from checkpoints over ${plural(Math.ceil(wanted / most), 'job')}: it needs about ${formatDuration(wanted)}, and ${job.partition} allows ${formatDuration(most)}.`
      : `Submit it again with ${describeChanges(changes)}${toResume && toResume < seconds ? `, or with --time=${formatLimit(toResume)} if it resumes from the checkpoint` : ''}.`;
  return { kind: 'fix', action, expect: expectedFinish(ran, remainingSeconds), ...rerun(found, changes, { seconds }) };
}

/** A job that stopped working long before Slurm ended it. */
export function hangFindings(found: Case): Findings {
  const { job, analysis } = found;
  const { pace } = analysis;
  if (!pace.stalled || pace.silenceSeconds === undefined || job.elapsedSeconds === undefined) return {};
  const stall = fact('Stall', describeProgress(pace), 'More time will not help.', cpuUse(job));
  const worked = Math.max(0, job.elapsedSeconds - pace.silenceSeconds);
  const seconds = Math.min(job.timeLimitSeconds ?? Number.POSITIVE_INFINITY, roundUpTime(MARGIN * worked + 600));
  const next: NextStep = {
    kind: 'check',
    action: `Run it again and, once it falls silent after about ${formatDuration(worked)}, give firstfault the new job id: it prints the command that dumps every process's stack.`,
    expect:
      'The stacks show the line that it waits at. If output was only buffered, PYTHONUNBUFFERED=1 or stdbuf -oL shows it.',
    ...rerun(found, { '--time': formatLimit(seconds) }, { seconds }),
  };
  return { facts: [stall], next };
}
