import type { Query } from '../../../io/programs/query.js';

const TIMEOUT_SECONDS = 20;
export const FORGOTTEN = /Invalid job id/;

/** A user's own settings would change every time and size that is printed, and cut long array ids. */
const ENV = { SLURM_TIME_FORMAT: 'standard', SLURM_BITSTR_LEN: '0', LC_ALL: 'C' };
/** They would hide jobs from squeue. */
const UNSET = ['USERS', 'PARTITION', 'ACCOUNT', 'QOS', 'NAMES', 'LICENSES'].map((filter) => `SQUEUE_${filter}`);

/** Free text lies before a time or a path, or last, so that a delimiter inside it can be told from a real one. */
const FIELDS = [
  ...['JobID', 'State', 'ExitCode', 'JobName', 'Submit', 'Start', 'End', 'Elapsed', 'Timelimit', 'JobIDRaw'],
  ...['User', 'UID', 'Account', 'Partition', 'QOS', 'Cluster', 'ReqMem', 'MaxRSS', 'MaxRSSNode', 'MaxRSSTask'],
  ...['MaxDiskWrite', 'AllocCPUS', 'NNodes', 'NTasks', 'NodeList', 'ReqTRES', 'AllocTRES', 'TotalCPU', 'Reason'],
  'WorkDir',
];
/** Added after 20.11. One unknown field fails the whole call. OriginalSLUID only shows that exit codes are exact. */
const NEWER_FIELDS = ['OriginalSLUID', 'FailedNode', 'Restarts', 'StdOut', 'StdErr', 'SubmitLine'];

const FAILED_STATES = 'F,TO,OOM,NF,PR,BF,DL';
const QUEUE_FORMAT = '--format=%i|%T|%M|%l|%D|%u|%P|%R|%j|%Z';

function slurm(program: Query['program'], args: string[], cluster?: string): Query {
  const onCluster = cluster === undefined ? [] : [`--clusters=${cluster}`];
  const settings = { env: ENV, unset: UNSET, timeoutSeconds: TIMEOUT_SECONDS, unknownIf: FORGOTTEN };
  return { program, args: [...onCluster, ...args], ...settings };
}

export const FIELDS_QUERY = slurm('sacct', ['--helpformat']);

/** The fields to ask for, given what `FIELDS_QUERY` printed. */
export function accountingFields(help: string): string[] {
  const known = new Set(help.toLowerCase().split(/\s+/));
  return [...FIELDS, ...NEWER_FIELDS.filter((field) => known.has(field.toLowerCase()))];
}

/** Every step and every attempt of the jobs that `selection` picks. */
export function accountingQuery(selection: string[], fields: readonly string[], cluster?: string): Query {
  return slurm('sacct', [...selection, '--parsable2', '--duplicates', `--format=${fields.join(',')}`], cluster);
}

/** The user's own jobs of the last days, with their steps. */
export function recentJobsQuery(days: number, fields: readonly string[], cluster?: string): Query {
  return accountingQuery([`--starttime=now-${days}days`, '--endtime=now'], fields, cluster);
}

/** A user's jobs that failed on some nodes between two times. */
export function failuresOnNodesQuery(user: string, nodes: string, from: string, to: string, cluster?: string): Query {
  const window = [`--starttime=${from}`, `--endtime=${to}`, `--state=${FAILED_STATES},RQ`];
  return relatedJobsQuery([`--user=${user}`, `--nodelist=${nodes}`, ...window], cluster);
}

/** A user's jobs of one name. The report is whole without the answer, so it is not waited for long. */
export function namesakesQuery(
  user: string,
  name: string,
  [from, to]: readonly [string, string],
  cluster?: string,
): Query {
  const selection = ['--allocations', `--user=${user}`, `--name=${name}`, `--starttime=${from}`, `--endtime=${to}`];
  const fields = ['JobID', 'State', 'ExitCode', 'JobName', 'Submit', 'End', 'WorkDir'];
  return { ...accountingQuery(selection, fields, cluster), timeoutSeconds: 5 };
}

export function relatedJobsQuery(selection: string[], cluster?: string): Query {
  const fields = ['JobID', 'State', 'ExitCode', 'JobName', 'Submit', 'End', 'User', 'NodeList'];
  return accountingQuery(['--allocations', ...selection], fields, cluster);
}

/** Prints the script only where the site stores scripts. */
export function scriptQuery(jobId: string, cluster?: string): Query {
  return slurm('sacct', [`--jobs=${jobId}`, '--batch-script'], cluster);
}

export function controllerQuery(jobId: string, cluster?: string): Query {
  return slurm('scontrol', ['show', 'job', jobId], cluster);
}

export function queueQuery(jobId: string, cluster?: string): Query {
  return slurm('squeue', [`--jobs=${jobId}`, '--states=all', QUEUE_FORMAT], cluster);
}

/** The user's failed jobs that the controller still holds, for a site with no accounting. */
export function failedInQueueQuery(cluster?: string): Query {
  return slurm('squeue', ['--me', `--states=${FAILED_STATES}`, QUEUE_FORMAT], cluster);
}

export function nodeReasonsQuery(nodes: string, cluster?: string): Query {
  return slurm('sinfo', ['--list-reasons', `--nodes=${nodes}`, '--format=%E|%u|%H|%N'], cluster);
}

export function partitionsQuery(cluster?: string): Query {
  return slurm('sinfo', ['--exact', '--format=%R|%l|%m'], cluster);
}

/** A user's uid, name and groups. */
export function userQuery(user: string): Query {
  return { program: 'id', args: ['--', user], env: ENV, timeoutSeconds: 5 };
}

export const TIME_ZONE_QUERY: Query = { program: 'date', args: ['+%z'], timeoutSeconds: 5 };
