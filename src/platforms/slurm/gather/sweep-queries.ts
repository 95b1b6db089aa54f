import type { Query } from '../../../io/programs/query.js';
import type { AccountingFilter } from '../../../model/sweep.js';
import { accountingQuery } from './queries.js';

/** With these states, sacct selects a job by when it ended. */
const ENDED = 'BF,CA,CD,DL,F,NF,OOM,PR,RQ,TO';
const WINDOW_SECONDS = 120;

/** sacct reads times on the cluster's clock, which need not be this machine's. */
export const CLOCK_QUERY: Query = { program: 'date', args: ['+%Y-%m-%dT%H:%M:%S'], timeoutSeconds: 20 };

/** The jobs that ended between two times, with only those of their steps that ran between them. */
export function endedJobsQuery(
  [from, to]: readonly [string, string],
  { user, account, partition, allUsers, cluster }: AccountingFilter & { cluster?: string },
  fields: readonly string[],
): Query {
  const selection = [`--starttime=${from}`, `--endtime=${to}`, `--state=${ENDED}`];
  if (user !== undefined) selection.push(`--user=${user}`);
  else if (allUsers || account !== undefined || partition !== undefined) selection.push('--allusers');
  if (account !== undefined) selection.push(`--accounts=${account}`);
  if (partition !== undefined) selection.push(`--partition=${partition}`);
  return { ...accountingQuery(selection, fields, cluster), timeoutSeconds: WINDOW_SECONDS };
}

export function wholeJobsQuery(ids: readonly string[], fields: readonly string[], cluster?: string): Query {
  return { ...accountingQuery([`--jobs=${ids.join(',')}`], fields, cluster), timeoutSeconds: WINDOW_SECONDS };
}
