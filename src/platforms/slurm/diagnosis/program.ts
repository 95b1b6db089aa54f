import { most } from '../../../model/collections.js';
import type { Fact, Hypothesis, NextStep } from '../../../model/report.js';
import { signalNumbered } from '../../../model/signals.js';
import type { Category } from '../../../model/vocabulary.js';
import { describeCost, isCostly, priceOf, type Sizing, timeToFail } from '../../batch/resources.js';
import { type Case, type Findings, fact } from './findings.js';
import { formatLimit } from './limits.js';
import { arrayList, type Changes, describeChanges, rerun } from './rerun.js';
import { ranOn } from './script.js';
import { deadSteps, describeEnd, neverStarted } from './steps.js';

/** These fail alike on one node and on many. */
const AT_ANY_SIZE: readonly Category[] = ['environment', 'missing-file', 'permission', 'compilation'];
const IN_THE_PROGRAM: readonly Category[] = [
  ...AT_ANY_SIZE,
  'config',
  'input-data',
  'application',
  'native-crash',
  'numerical',
  'gpu-memory-access',
  'gpu-oom',
];

/** How the job's own record relates to the fault, whatever its kind. */
export function endingFindings(found: Case): Findings {
  return {
    facts: [hiddenStep(found), laterRuling(found), exitFact(found), ranOn(found)],
    hypotheses: [foldedSignal(found)],
  };
}

function hiddenStep({ job, analysis }: Case): Fact | undefined {
  const [dead] = deadSteps(job);
  if (job.state !== 'COMPLETED' || !analysis.report.cause) return undefined;
  const step = dead && ` Step ${dead.id}${dead.name ? ` (${dead.name})` : ''} is ${describeEnd(dead)}.`;
  return fact('State', `Slurm says COMPLETED only because the script's last command succeeded.${step ?? ''}`);
}

/** The states that a job comes to when it lingers after its fault. */
const LINGERED: Record<string, Category> = { TIMEOUT: 'time-limit', CANCELLED: 'cancelled' };

function laterRuling({ job, analysis: { report } }: Case): Fact | undefined {
  const ruled = LINGERED[job.state];
  const category = report.cause?.category ?? 'unknown';
  if (!ruled || neverStarted(job) || [ruled, 'hang', 'unknown', 'preempted'].includes(category)) return undefined;
  return fact(
    'State',
    `Slurm says ${job.state}, but the fault came first.`,
    job.state === 'TIMEOUT' && 'More time will not help.',
  );
}

function exitFact({ job: { exit, state, citation }, analysis }: Case): Fact | undefined {
  const category = analysis.report.cause?.category;
  if (state !== 'FAILED' || !exit) return undefined;
  if (exit.code === 255 && / 127:0|\|127:0/.test(citation.text))
    return fact('Exit', 'The status was 255. sacct shows it as 127, but no command was missing.');
  if (exit.code === 126)
    return fact('Exit', "Status 126 is the shell's for a file that it found and could not execute.");
  if (exit.code !== 127) return undefined;
  const meaning = "Status 127 is the shell's for a command or a shared library that was not found.";
  return fact(
    'Exit',
    meaning,
    !exit.isExact && category !== 'environment' && 'Before Slurm 25.11, sacct also shows 255 as 127.',
  );
}

function foldedSignal({ job: { exit }, analysis }: Case): Hypothesis | undefined {
  const signal = exit && !exit.isExact ? signalNumbered(exit.code)?.name : undefined;
  if (!exit || !signal || analysis.report.cause?.category !== 'unknown') return undefined;
  return {
    claim: `A command died of ${signal}, if this Slurm is older than 25.11.`,
    for: [`The shell then exits with ${128 + exit.code}, which sacct shows as ${exit.code} before Slurm 25.11.`],
    against: [`A plain exit ${exit.code} looks the same; scontrol and seff show which it was.`],
  };
}

/** The records and the log are all there, and the program gave no reason. */
export function silentExitFindings(found: Case): Findings {
  const { job, logs, isSilent } = found;
  const saysMore = logs.some(({ events }) =>
    events.some(({ role, rule }) => role === 'follow' && !rule?.startsWith('slurm/')),
  );
  if ((logs.length === 0 && !isSilent) || saysMore || !job.sources.includes('sacct')) return {};
  const seconds = timeToFail(job);
  const next: NextStep = {
    kind: 'check',
    action:
      'Add `set -x` to the script, undo any redirection of stderr, and run it again. If the program keeps a log of its own, give that after the job id instead.',
    expect: 'The last command traced is the one that failed.',
    ...rerun(found, seconds === undefined ? {} : { '--time': formatLimit(seconds) }, { seconds }),
  };
  return { next };
}

/** The smallest run that should still reach the fault. Undefined when that is the job as it was. */
function smallestRun({ job, alike, analysis }: Case): { changes: Changes; sizing: Sizing } | undefined {
  const { cause, outcome } = analysis.report;
  if (!cause || outcome !== 'failed' || !IN_THE_PROGRAM.includes(cause.category) || !isCostly(job, alike.length))
    return undefined;
  const seconds = timeToFail(job);
  const fitsOneNode = (job.nodeCount ?? 1) > 1 && AT_ANY_SIZE.includes(cause.category) && cause.rank === null;
  const tasks = most([job, ...job.steps].map((each) => each.tasks)) ?? 1;
  const changes: Changes = {
    ...(alike.length > 1 && job.task !== undefined && { '--array': String(job.task) }),
    ...(fitsOneNode && { '--nodes': '1', '--ntasks': String(Math.ceil(tasks / (job.nodeCount ?? 1))) }),
    ...(seconds !== undefined && { '--time': formatLimit(seconds) }),
  };
  return Object.keys(changes).length > 0
    ? { changes, sizing: { seconds, nodes: fitsOneNode ? 1 : undefined } }
    : undefined;
}

/** Keeps the engine's step, and prices the rerun that it leads to. In an array its command runs the tasks again. */
export function rerunFindings(found: Case): Findings {
  const { job, analysis } = found;
  const { next, cause } = analysis.report;
  if (!next || !cause) return {};
  const small = smallestRun(found);
  const test =
    small &&
    `${describeChanges(small.changes)} should be enough to reach the fault. ${describeCost(job, small.sizing)}`;
  const list = arrayList(found);
  if (list !== undefined) {
    const { command, ...price } = rerun(found);
    // What to expect is said of the step's own command, so that stays in sight.
    const action = command && next.command ? `${next.action} (\`${next.command}\`)` : next.action;
    return { facts: [fact('Reproduce', test)], next: { ...next, action, command: command ?? next.command, ...price } };
  }
  if (next.kind !== 'fix' && next.kind !== 'retry') return { facts: [fact('Reproduce', test)] };
  const price = priceOf(job);
  return { next: { ...next, ...price, ...(test && { cost: `One rerun, for which ${test}` }) } };
}
