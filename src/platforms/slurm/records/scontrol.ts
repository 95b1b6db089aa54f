import type { Citation } from '../../../model/report.js';
import { meaningful, type Row, rowOf } from './row.js';

/** A value runs to the next key, since names, paths and reasons may hold spaces. */
const KEY = /(?:^|\s)([A-Z][\w/:]*)=/g;
/** Each of these has a line to itself, so whatever follows is its value. */
const WHOLE_LINE = /^\s*(Command|WorkDir|StdOut|StdErr|StdIn|Comment|SubmitLine)=(.*)$/;

export const opensScontrolBlock = (line: string): boolean => /^\s*JobId=\d/.test(line);
export const continuesScontrolBlock = (line: string): boolean => /^\s*[A-Z][\w/:]*=/.test(line);

/** One job of `scontrol show job`, on many lines or, with `--oneliner`, on one. */
export function readScontrolBlock(lines: readonly string[], cite: (offset: number) => Citation): Row {
  const values = new Map<string, string>();
  for (const line of lines) addValues(line, values);
  const get = (key: string): string | undefined => meaningful(values.get(key));
  const [, user, uid] = /^(.*)\((\d+)\)$/.exec(get('UserId') ?? '') ?? [];
  const stateLine = lines.findIndex((line) => line.includes('JobState='));
  const perCpu = get('MinMemoryCPU');
  const perNode = get('MinMemoryNode');
  const fields = {
    jobid: idOf(get),
    jobidraw: get('JobId'),
    jobname: get('JobName') ?? get('Name'),
    user,
    uid,
    account: get('Account'),
    qos: get('QOS'),
    partition: get('Partition'),
    state: get('JobState'),
    reason: get('Reason'),
    dependency: get('Dependency'),
    restarts: get('Restarts'),
    exitcode: get('ExitCode'),
    elapsed: get('RunTime'),
    timelimit: get('TimeLimit'),
    submit: get('SubmitTime'),
    start: get('StartTime'),
    end: get('EndTime'),
    nodelist: get('NodeList'),
    batchhost: get('BatchHost'),
    failednode: get('FailedNode'),
    nnodes: get('NumNodes'),
    alloccpus: get('NumCPUs'),
    ntasks: get('NumTasks'),
    alloctres: get('AllocTRES') ?? get('TRES'),
    reqtres: get('ReqTRES'),
    reqmem: perCpu ? `${perCpu}c` : perNode && `${perNode}n`,
    command: get('Command'),
    submitline: get('SubmitLine'),
    workdir: get('WorkDir'),
    stdout: get('StdOut'),
    stderr: get('StdErr'),
  };
  return rowOf('scontrol', fields, cite(Math.max(0, stateLine)));
}

function addValues(line: string, values: Map<string, string>): void {
  const [, wholeKey, wholeValue = ''] = WHOLE_LINE.exec(line) ?? [];
  if (wholeKey) {
    values.set(wholeKey, wholeValue.trim());
    return;
  }
  // A job's name ends its line and may look like more keys.
  const name = line.includes(' JobState=') ? -1 : line.indexOf(' JobName=');
  if (name >= 0) values.set('JobName', line.slice(name + ' JobName='.length).trim());
  const parts = (name < 0 ? line : line.slice(0, name)).split(KEY);
  for (let at = 1; at < parts.length; at += 2) {
    const key = parts[at] ?? '';
    if (!values.has(key)) values.set(key, parts[at + 1]?.trim() ?? '');
  }
}

function idOf(get: (key: string) => string | undefined): string | undefined {
  const task = get('ArrayTaskId');
  if (task) return `${get('ArrayJobId')}_${/^\d+$/.test(task) ? task : `[${task}]`}`;
  return get('HetJobOffset') ? `${get('HetJobId')}+${get('HetJobOffset')}` : get('JobId');
}
