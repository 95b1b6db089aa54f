import type { Pace } from '../../../diagnosis/analysis.js';
import { paceOf } from '../../../diagnosis/pace.js';
import { maxBy } from '../../../model/collections.js';
import type { Observation } from '../../../model/event.js';
import { formatDuration, shellQuote, told } from '../../../model/format.js';
import { recordEvent } from '../../../model/record-event.js';
import type { NextStep } from '../../../model/report.js';
import type { Verdict } from '../../../model/unit.js';
import { mainSeries } from '../../../training/work.js';
import { describeUsage, MARGIN, roundUpTime } from '../../batch/resources.js';
import { slurmDumpCommand } from './dump-command.js';
import { type Case, type Findings, fact, type JobEvidence } from './findings.js';
import { formatLimit } from './limits.js';
import { checkpointFact, describeProgress } from './time.js';

/** A log with no times counts as silent once it has gone unwritten for this long, and for this many of its usual gaps. */
const LEAST_SILENCE_SECONDS = 600;
const SILENT_GAPS = 20;
const FEWEST_LINES = 5;

/** Where the log has no times, when it was last written still shows a silence. */
function silenceOnDisk({ job, logs, around }: JobEvidence): Pace | undefined {
  const silenceSeconds = around.quietSeconds.get(job.id);
  const lines = maxBy(logs, (log) => log.lines)?.lines ?? 0;
  if (silenceSeconds === undefined || lines < FEWEST_LINES || job.elapsedSeconds === undefined) return undefined;
  const cadenceSeconds = Math.max(1, job.elapsedSeconds - silenceSeconds) / lines;
  return {
    stalled: silenceSeconds > Math.max(LEAST_SILENCE_SECONDS, SILENT_GAPS * cadenceSeconds),
    silenceSeconds,
    cadenceSeconds,
  };
}

/** A running job's silence, if it is far longer than its log's own cadence. */
export function stallEvent(evidence: JobEvidence, verdict: Verdict): Observation | undefined {
  const byTimestamps = paceOf(evidence.logs, mainSeries(evidence.logs), verdict, undefined);
  const pace = byTimestamps.silenceSeconds === undefined ? silenceOnDisk(evidence) : byTimestamps;
  const last = maxBy(evidence.logs, ({ lines }) => lines)?.lastActivity.at(-1);
  if (!pace?.stalled || pace.silenceSeconds === undefined || !last) return undefined;
  const usual = pace.cadenceSeconds ? `, after a line about every ${formatDuration(pace.cadenceSeconds)}` : '';
  return recordEvent({
    category: 'hang',
    // Output that is only buffered looks the same.
    force: 'error',
    tentative: true,
    summary: `The job is running, and has printed nothing for ${formatDuration(pace.silenceSeconds)}${usual}.`,
    signature: 'silent while running',
    citation: last.citation,
  });
}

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
  if (cause.category === 'hang') {
    const next: NextStep = {
      kind: 'check',
      action: 'Before you cancel it, dump the stack of every Python process twice, and give the folder to firstfault.',
      command: slurmDumpCommand(job.rawId ?? job.id, job.nodeCount),
      expect: 'A process at the same line in both rounds is stuck there. If all move, the output is only buffered.',
      cost: "Seconds, inside the job's own allocation.",
    };
    return { facts, next };
  }
  const next: NextStep = {
    kind: 'fix',
    action: told('The job still holds its nodes: cancel it unless it can recover.', advice?.action).join(' '),
    command: `scancel ${shellQuote(job.id)}`,
    expect: 'The allocation is released.',
    cost: 'No compute time. Work since the last checkpoint is lost.',
  };
  return { facts, next };
}

function paceFindings({ job, analysis: { pace } }: Case, left: number | undefined): Findings {
  const { remainingSeconds: needed } = pace;
  const progress = fact(
    'Progress',
    describeProgress(pace),
    needed !== undefined && `It needs about ${formatDuration(needed)} more.`,
    left !== undefined && `${formatDuration(left)} of its time limit is left.`,
  );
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
