import { parseBytes, parseDuration, parseRanges } from '../../../model/format.js';
import { hasEnded, isWaiting, type Job, type JobOrStep, type RecordSource, type Step } from '../job.js';
import type { Row } from './row.js';
import {
  parseCount,
  parseExit,
  parseMemoryRequest,
  parseRequestedBytes,
  parseState,
  parseTime,
  tresAmount,
} from './values.js';

const SINCE_23_02 = ['failednode', 'stdout', 'stderr', 'restarts'];
const NAMED_STEPS = ['batch', 'extern', 'interactive'];

/** The default table ends a cell that it cut with `+`. A cut name still reads; a cut path or node list would mislead. */
function whole(cell: string | undefined): string | undefined {
  return cell?.endsWith('+') ? undefined : cell;
}

function runOf(row: Row, id: string): JobOrStep {
  const tres = row.get('alloctres') ?? row.get('reqtres');
  const run: JobOrStep = {
    id,
    name: row.get('jobname'),
    state: parseState(row.get('state')) ?? 'UNKNOWN',
    exit: parseExit(row.get('exitcode'), row.source !== 'sacct' || row.has('json') || row.has('originalsluid')),
    cancelledBy: / by (\d+)$/.exec(row.get('state') ?? '')?.[1] ?? row.get('cancelledby'),
    start: parseTime(row.get('start')),
    end: parseTime(row.get('end')),
    elapsedSeconds: parseDuration(row.get('elapsed')) ?? parseCount(row.get('elapsedraw')),
    nodes: whole(row.get('nodelist')),
    nodeCount: parseCount(row.get('nnodes')) || parseCount(tresAmount(tres, 'node')),
    cpus: parseCount(row.get('alloccpus')) || parseCount(row.get('reqcpus') ?? tresAmount(tres, 'cpu')),
    tasks: parseCount(row.get('ntasks')),
    cpuSeconds: parseDuration(row.get('totalcpu')),
    peakBytes: parseBytes(row.get('maxrss') ?? '') || undefined,
    citation: row.citation,
  };
  // Until a job starts or ends, scontrol and squeue give forecasts in these fields.
  if (run.state === 'PENDING' && row.source === 'sacct') run.start = undefined;
  if (!hasEnded(run) && run.state !== 'UNKNOWN' && run.state !== 'REQUEUED') run.end = undefined;
  if (run.start !== undefined && run.end !== undefined) run.elapsedSeconds ??= (run.end - run.start) / 1000;
  return run;
}

export function stepOf(row: Row, job: Job, label: string): Step {
  const cut = label.endsWith('+') ? label.slice(0, -1) : undefined;
  const named = NAMED_STEPS.find((name) => (cut ? name.startsWith(cut) : cut === '' && name === row.get('jobname')));
  const step = named ?? label;
  return Object.assign(runOf(row, `${job.id}.${step}`), {
    step,
    peakTask: parseCount(row.get('maxrsstask')),
    allocatedBytes: parseRequestedBytes(tresAmount(row.get('alloctres'), 'mem')),
    writtenBytes: parseBytes(row.get('maxdiskwrite') ?? ''),
  });
}

export function jobOf(row: Row, id: string): Job {
  const run = runOf(row, id);
  const tres = row.get('alloctres') ?? row.get('reqtres');
  const [, family = id, task, unstarted] = /^(\d+)(?:_(\d+)$|_\[([^%\]]*))?/.exec(id) ?? [];
  const [, bracketed, queueNodes] = /^(?:\((.*)\)|(.*))$/.exec(row.get('nodelist(reason)') ?? '') ?? [];
  const minutes = parseCount(row.get('timelimitraw'));
  run.nodes ??= queueNodes || undefined;
  const own: Omit<Job, keyof JobOrStep> = {
    rawId: whole(row.get('jobidraw')) ?? (id === family ? id : undefined),
    family,
    task: parseCount(task),
    unstartedTasks: unstarted === undefined ? undefined : tasksIn(unstarted),
    user: row.get('user'),
    uid: parseCount(row.get('uid')),
    account: row.get('account'),
    partition: row.get('partition'),
    qos: row.get('qos'),
    cluster: row.get('cluster'),
    submit: parseTime(row.get('submit')),
    timeLimitSeconds: parseDuration(row.get('timelimit')) ?? (minutes && minutes * 60),
    memory: parseMemoryRequest(row.get('reqmem')) ?? parseMemoryRequest(tresAmount(tres, 'mem')),
    gpus: parseCount(tresAmount(tres, 'gres/gpu')) ?? (whole(tres) === undefined ? undefined : 0),
    reason: row.get('reason') ?? (isWaiting(run) && bracketed !== 'None' ? bracketed : undefined),
    dependency: row.get('dependency'),
    failedNode: whole(row.get('failednode')),
    batchHost: row.get('batchhost'),
    restarts: parseCount(row.get('restarts')),
    workDir: whole(row.get('workdir')),
    stdout: whole(row.get('stdout')),
    stderr: whole(row.get('stderr')),
    command: row.get('command'),
    submitLine: whole(row.get('submitline')),
    createsLogFolders: (row.source === 'sacct' && SINCE_23_02.some(row.has)) || undefined,
    sources: [row.source as RecordSource],
    steps: [],
    earlier: [],
  };
  // Spreading, or adding the many fields to the few, takes V8 several times as long.
  return Object.assign(own, run);
}

/** The indices in `1-9:2,12`. */
function tasksIn(list: string): number[] {
  return list.split(',').flatMap((part) => {
    const [range = '', stride = '1'] = part.split(':');
    return parseRanges(range).filter((_, index) => index % Number(stride) === 0);
  });
}
