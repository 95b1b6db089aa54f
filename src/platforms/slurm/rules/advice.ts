import { shellQuote } from '../../../model/format.js';
import type { Advice, Captures } from '../../../model/rule.js';

/** The accounting query for the job that a message names, with every step and attempt. */
export function accountingOf({ job }: Captures): string | undefined {
  const id = job?.split('.')[0];
  return (
    id && `sacct -j ${shellQuote(id)} --duplicates -P -o JobID,State,ExitCode,Elapsed,Timelimit,ReqMem,MaxRSS,NodeList`
  );
}

export const RAISE_MEMORY: Advice = {
  kind: 'fix',
  action: ({ job }) =>
    `Raise --mem (or --mem-per-cpu), or run fewer processes at once on each node.${job ? ' This command shows the limit (ReqMem) and the peak (MaxRSS).' : ''}`,
  command: accountingOf,
  expect: 'The job finishes, with MaxRSS below the new limit. If it fills any limit, memory may be leaking.',
};

export const AVOID_NODE: Advice = {
  kind: 'retry',
  action: ({ host }) =>
    `Submit the job again${host ? ` with --exclude=${host}` : ''}, and give support the job id, the node and the time.`,
  expect: 'The job runs on other nodes. If they fail too, the job itself may be bringing them down.',
};

export const CHECK_REQUEST: Advice = {
  kind: 'fix',
  action: 'Compare the request with what the partitions offer, and ask for what one of them has.',
  command: "sinfo -o '%P %l %D %c %m %G %f'",
  expect: '`sbatch --test-only` accepts the request.',
};
