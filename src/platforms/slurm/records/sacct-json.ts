import type { Citation } from '../../../model/report.js';
import { type Row, rowOf } from './row.js';

/** Slurm's marks for no value and for no limit, in 32 bits. */
const NO_VALUE = 0xffff_fffe;

/** The rows of `sacct --json`, whose shape changed in most releases from 21.08 on. */
export function readSacctJson(json: unknown, file: string): Row[] {
  return listAt(json, 'jobs').flatMap((job) => {
    const id = idOf(job);
    const row = (fields: Record<string, string | undefined>): Row => {
      const text = [fields.jobid, fields.state, fields.exitcode].filter(Boolean).join('  ');
      const citation: Citation = { file, line: null, text };
      return rowOf('sacct', fields, citation);
    };
    return [row({ jobid: id, ...jobFields(job) }), ...listAt(job, 'steps').map((step) => row(stepFields(id, step)))];
  });
}

function idOf(job: unknown): string {
  const array = Number(textAt(job, 'array.job_id'));
  const het = Number(textAt(job, 'het.job_id'));
  if (array) return `${array}_${textAt(job, 'array.task_id') ?? `[${textAt(job, 'array.task') ?? ''}]`}`;
  return het ? `${het}+${textAt(job, 'het.job_offset') ?? 0}` : (textAt(job, 'job_id') ?? '');
}

function jobFields(job: unknown): Record<string, string | undefined> {
  const perCpu = textAt(job, 'required.memory_per_cpu');
  const perNode = textAt(job, 'required.memory_per_node');
  const minutes = textAt(job, 'time.limit');
  return {
    ...runFields(job, textAt(job, 'state.current')),
    jobidraw: textAt(job, 'job_id'),
    jobname: textAt(job, 'name'),
    user: textAt(job, 'user'),
    account: textAt(job, 'account'),
    partition: textAt(job, 'partition'),
    qos: textAt(job, 'qos'),
    cluster: textAt(job, 'cluster'),
    reason: textAt(job, 'state.reason'),
    cancelledby: textAt(job, 'kill_request_user'),
    submit: textAt(job, 'time.submission'),
    timelimit: minutes && `${minutes}:00`,
    nodelist: textAt(job, 'nodes'),
    failednode: textAt(job, 'failed_node'),
    restarts: textAt(job, 'restart_cnt'),
    reqmem: Number(perCpu) ? `${perCpu}Mc` : Number(perNode) ? `${perNode}Mn` : undefined,
    reqtres: tresAt(job, 'tres.requested'),
    workdir: textAt(job, 'working_directory'),
    stdout: textAt(job, 'stdout_expanded') || textAt(job, 'stdout'),
    stderr: textAt(job, 'stderr_expanded') || textAt(job, 'stderr'),
    submitline: textAt(job, 'submit_line'),
  };
}

function stepFields(jobId: string, step: unknown): Record<string, string | undefined> {
  const id = textAt(step, 'step.id') ?? textAt(step, 'step.id.step_id') ?? textAt(step, 'step.name');
  const peak = listAt(step, 'tres.requested.max').find((tres) => textAt(tres, 'type') === 'mem');
  return {
    ...runFields(step, textAt(step, 'state')),
    jobid: `${jobId}.${id?.split('.').at(-1)}`,
    jobname: textAt(step, 'step.name'),
    nodelist: textAt(step, 'nodes.range'),
    ntasks: textAt(step, 'tasks.count'),
    maxrss: textAt(peak, 'count'),
    maxrsstask: textAt(peak, 'task'),
  };
}

function runFields(run: unknown, state: string | undefined): Record<string, string | undefined> {
  const code = Number(textAt(run, 'exit_code.return_code') ?? 0);
  const signal = Number(textAt(run, 'exit_code.signal.id') ?? textAt(run, 'exit_code.signal.signal_id') ?? 0);
  const elapsed = textAt(run, 'time.elapsed');
  // Up to 22.05 the exit code of a failed job reads as a success.
  const isLost = state === 'FAILED' && code === 0 && signal === 0;
  return {
    state,
    json: '',
    exitcode: isLost ? undefined : `${signal ? 0 : code > 255 ? code >> 8 : code}:${signal}`,
    start: textAt(run, 'time.start'),
    end: textAt(run, 'time.end'),
    elapsed: elapsed && `0:${elapsed}`,
    alloctres: tresAt(run, 'tres.allocated'),
  };
}

function tresAt(value: unknown, path: string): string {
  const entry = (tres: unknown): string =>
    `${[textAt(tres, 'type'), textAt(tres, 'name')].filter(Boolean).join('/')}=${textAt(tres, 'count') ?? ''}`;
  return listAt(value, path).map(entry).join(',');
}

function valueAt(value: unknown, path: string): unknown {
  return path.split('.').reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], value);
}

function listAt(value: unknown, path: string): unknown[] {
  const list = valueAt(value, path);
  return Array.isArray(list) ? list : [];
}

/** A scalar, the first of a list of flags, or the number in `{ set, infinite, number }`. */
function textAt(value: unknown, path: string): string | undefined {
  let found = valueAt(value, path);
  if (Array.isArray(found)) [found] = found;
  if (typeof found === 'object' && valueAt(found, 'set') && !valueAt(found, 'infinite'))
    found = valueAt(found, 'number');
  if (typeof found === 'number') return found === NO_VALUE || found === NO_VALUE + 1 ? undefined : String(found);
  return typeof found === 'string' ? found : undefined;
}
