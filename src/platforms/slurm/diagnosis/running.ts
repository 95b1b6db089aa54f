import { formatDuration, shellQuote, told } from '../../../model/format.js';
import type { NextStep } from '../../../model/report.js';
import { describeUsage, MARGIN, roundUpTime } from '../../batch/resources.js';
import type { Job } from '../job.js';
import { slurmDumpCommand } from './dump-command.js';
import { type Case, type Findings, fact } from './findings.js';
import { formatLimit } from './limits.js';
import { quietFact } from './silence.js';
import { checkpointFact, describeProgress } from './time.js';

export function runningFindings(found: Case): Findings {
  const { job, analysis } = found;
  const { cause, next: advice } = analysis.report;
  const left =
    job.timeLimitSeconds === undefined ? undefined : Math.max(0, job.timeLimitSeconds - (job.elapsedSeconds ?? 0));
  if (!cause) return paceFindings(found, left);
  const burning =
    left !== undefined &&
    `It holds its allocation for up to ${formatDuration(left)} more (${describeUsage(job, { seconds: left })}).`;
  const facts = [fact('Still running', describeProgress(analysis.pace), burning)];
  if (cause.category === 'hang') return { facts, next: dumpStacks(job, 'Before you cancel it') };
  const next: NextStep = {
    kind: 'fix',
    action: told('The job still holds its nodes: cancel it unless it can recover.', advice?.action).join(' '),
    command: `scancel ${shellQuote(job.id)}`,
    expect: 'The allocation is released.',
    cost: 'No compute time. Work since the last checkpoint is lost.',
  };
  return { facts, next };
}

function dumpStacks({ rawId, id, nodeCount }: Job, when: string): NextStep {
  return {
    kind: 'check',
    action: `${when}, dump the stack of every Python process twice, and give the folder to firstfault.`,
    command: slurmDumpCommand(rawId ?? id, nodeCount),
    expect: 'A process at the same line in both rounds is stuck there. If all move, the output is only buffered.',
    cost: "Seconds, inside the job's own allocation.",
  };
}

function paceFindings(found: Case, left: number | undefined): Findings {
  const { job } = found;
  const { pace } = found.analysis;
  const { remainingSeconds: needed } = pace;
  const progress = fact(
    'Progress',
    describeProgress(pace),
    needed !== undefined && `It needs about ${formatDuration(needed)} more.`,
    left !== undefined && `${formatDuration(left)} of its time limit is left.`,
  );
  const quiet = quietFact(found);
  if (quiet) return { facts: [progress, quiet], next: dumpStacks(job, 'To tell now whether it is stuck') };
  if (needed === undefined || left === undefined || needed <= left) return { facts: [progress] };
  const limit = formatLimit(roundUpTime(MARGIN * ((job.elapsedSeconds ?? 0) + needed)));
  const next: NextStep = {
    kind: 'fix',
    action: `At this pace it will miss its time limit by ${formatDuration(needed - left)}. Ask support to raise the limit (only an operator can), or be ready to resume from a checkpoint.`,
    command: `scontrol update JobId=${shellQuote(job.id)} TimeLimit=${limit}`,
    expect: 'The job finishes inside the new limit.',
    cost: `About ${describeUsage(job, { seconds: needed - left })} more, on the same nodes.`,
  };
  return { facts: [progress, checkpointFact(pace)], next };
}
