import type { Query } from '../../../io/programs/query.js';
import type { Period } from '../../../model/period.js';
import type { AccountingFilter } from '../../../model/sweep.js';
import { formatMoment } from '../../../model/time.js';

const SLURM_PROGRAMS = ['sacct', 'scontrol', 'sinfo', 'squeue'];
const TIMEOUT_SECONDS = 20;
export const FORGOTTEN = /Invalid job id/;

/** A user's own settings would change every time and size that is printed, and cut long array ids. */
const ENV = { SLURM_TIME_FORMAT: 'standard', SLURM_BITSTR_LEN: '0', LC_ALL: 'C' };
/** They would hide jobs from squeue. */
const UNSET = ['USERS', 'STATES', 'PARTITION', 'ACCOUNT', 'QOS', 'NAMES', 'LICENSES'].map(
  (filter) => `SQUEUE_${filter}`,
);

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
/** With these states, sacct selects a job by when it ended. */
const ENDED_STATES = 'BF,CA,CD,DL,F,NF,OOM,PR,RQ,TO';
const QUEUE_FORMAT = '--format=%i|%T|%M|%l|%D|%u|%P|%R|%j|%Z';

function slurm(program: Query['program'], args: string[]): Query {
  return { program, args, env: ENV, unset: UNSET, timeoutSeconds: TIMEOUT_SECONDS, unknownIf: FORGOTTEN };
}

/** Puts a question about jobs or nodes to the cluster that the user named. */
export function onCluster(query: Query, cluster: string | undefined): Query {
  const isAboutCluster = SLURM_PROGRAMS.includes(query.program) && query !== FIELDS_QUERY;
  return cluster !== undefined && isAboutCluster ? { ...query, args: [`--clusters=${cluster}`, ...query.args] } : query;
}

export const FIELDS_QUERY = slurm('sacct', ['--helpformat']);

/** The fields to ask for, given what `FIELDS_QUERY` printed. */
export function accountingFields(help: string): string[] {
  const known = new Set(help.toLowerCase().split(/\s+/));
  return [...FIELDS, ...NEWER_FIELDS.filter((field) => known.has(field.toLowerCase()))];
}

/** Every step and every attempt of the jobs that `selection` picks. */
function accountingQuery(selection: string[], fields: readonly string[]): Query {
  return slurm('sacct', [...selection, '--parsable2', '--duplicates', `--format=${fields.join(',')}`]);
}

/** The user's own jobs of the last days, with their steps. */
export function recentJobsQuery(days: number, fields: readonly string[]): Query {
  return accountingQuery([`--starttime=now-${days}days`, '--endtime=now'], fields);
}

export function jobsQuery(ids: readonly string[], fields: readonly string[]): Query {
  return accountingQuery([`--jobs=${ids.join(',')}`], fields);
}

const during = ({ from, to }: Period): string[] => [
  `--starttime=${formatMoment(from)}`,
  `--endtime=${formatMoment(to)}`,
];

/** The jobs that ended in a period, with only those of their steps that ran in it. */
export function endedJobsQuery(period: Period, filter: AccountingFilter, fields: readonly string[]): Query {
  const { user, account, partition } = filter;
  const whose = [...options({ user }), ...(isEveryones(filter) ? ['--allusers'] : [])];
  const where = options({ accounts: account, partition });
  return accountingQuery([...during(period), `--state=${ENDED_STATES}`, ...whose, ...where], fields);
}

/** The jobs that wait or run. Accounting lists no job that is held, or that waits for another, except by its id. */
export function unendedJobsQuery(filter: AccountingFilter): Query {
  const { user, account, partition } = filter;
  const whose = user !== undefined || isEveryones(filter) ? [] : ['--me'];
  return slurm('squeue', ['--all', ...whose, ...options({ user, account, partition }), QUEUE_FORMAT]);
}

const isEveryones = ({ user, account, partition, allUsers }: AccountingFilter): boolean =>
  user === undefined && (!!allUsers || account !== undefined || partition !== undefined);

const options = (values: Record<string, string | undefined>): string[] =>
  Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`));

export function failuresOnNodesQuery(user: string, nodes: string, period: Period): Query {
  return briefJobsQuery([`--user=${user}`, `--nodelist=${nodes}`, ...during(period), `--state=${FAILED_STATES},RQ`]);
}

/** A user's jobs of one name. The report is whole without the answer, so it is not waited for long. */
export function namesakesQuery(user: string, name: string, period: Period): Query {
  const selection = ['--allocations', `--user=${user}`, `--name=${name}`, ...during(period)];
  const fields = ['JobID', 'State', 'ExitCode', 'JobName', 'Submit', 'End', 'WorkDir'];
  return { ...accountingQuery(selection, fields), timeoutSeconds: 5 };
}

export function briefJobsQuery(selection: string[]): Query {
  const fields = ['JobID', 'State', 'ExitCode', 'JobName', 'Submit', 'End', 'User', 'NodeList'];
  return accountingQuery(['--allocations', ...selection], fields);
}

/** Prints the script only where the site stores scripts. */
export function scriptQuery(jobId: string): Query {
  return slurm('sacct', [`--jobs=${jobId}`, '--batch-script']);
}

export function controllerQuery(jobId: string): Query {
  return slurm('scontrol', ['show', 'job', jobId]);
}

export function queueQuery(jobId: string): Query {
  return slurm('squeue', [`--jobs=${jobId}`, '--states=all', QUEUE_FORMAT]);
}

/** The user's failed jobs that the controller still holds, for a site with no accounting. */
export function failedInQueueQuery(): Query {
  return slurm('squeue', ['--me', `--states=${FAILED_STATES}`, QUEUE_FORMAT]);
}

export function nodeReasonsQuery(nodes: string): Query {
  return slurm('sinfo', ['--list-reasons', `--nodes=${nodes}`, '--format=%E|%u|%H|%N']);
}

export function partitionsQuery(): Query {
  return slurm('sinfo', ['--exact', '--format=%R|%l|%m']);
}

/** A user's uid, name and groups. */
export function userQuery(user: string): Query {
  return { program: 'id', args: ['--', user], env: ENV, timeoutSeconds: 5 };
}

/** sacct reads and prints times on the cluster's clock, which need not be this machine's. */
export const CLOCK_QUERY: Query = { program: 'date', args: ['+%Y-%m-%dT%H:%M:%S'], timeoutSeconds: TIMEOUT_SECONDS };
