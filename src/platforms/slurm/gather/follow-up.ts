import path from 'node:path';
import { isInside } from '../../../io/files/roots.js';
import { uniqueBy } from '../../../model/collections.js';
import { DAY } from '../../../model/time.js';
import type { Category } from '../../../model/vocabulary.js';
import { awaitedBy } from '../diagnosis/chain.js';
import type { Case, JobEvidence } from '../diagnosis/findings.js';
import { pathToLookAt, unopenedLog } from '../diagnosis/paths.js';
import { lacksInput } from '../diagnosis/predecessor.js';
import { failedToLaunch } from '../diagnosis/steps.js';
import { isWaiting, type Job, type PathNeed } from '../job.js';
import { predecessorsOf } from '../records/dependencies.js';
import type { Cluster } from './cluster.js';
import { type Account, lookAtPath, parseAccount } from './path-look.js';
import * as queries from './queries.js';

const MOST_PATHS = 20;
/** Of a chain of dependencies: its length, the jobs in one generation, and those of them that scontrol is asked about. */
const [MOST_GENERATIONS, MOST_AWAITED, MOST_SHOWN] = [1000, 500, 3];

/** Fetches what the records alone call for, which the decision needs. Each kind of query runs once for all jobs. */
export async function askBefore(jobs: readonly Omit<JobEvidence, 'around'>[], cluster: Cluster): Promise<void> {
  const first = (test: (job: Job) => unknown): Job | undefined => jobs.find(({ job }) => test(job))?.job;
  const unlaunched = jobs.filter(({ job }) => failedToLaunch(job)).map(unopenedLog);
  await Promise.all([
    askAboutNodes(
      first(({ state }) => state === 'NODE_FAIL'),
      cluster,
    ),
    askAboutChain(
      jobs.find((each) => awaitedBy(each).length > 0),
      cluster,
    ),
    askWhoCancelled(
      first(({ cancelledBy, uid }) => Number(cancelledBy) && Number(cancelledBy) !== uid),
      cluster,
    ),
    lookAtPaths(
      uniqueBy(unlaunched, (want) => path.posix.dirname(want.path)),
      jobs[0]?.job,
      'log-paths.txt',
      cluster,
    ),
  ]);
}

/** Fetches what only the advice on these causes needs. */
export async function askAfter(examples: readonly Case[], cluster: Cluster): Promise<void> {
  const withCause = (...categories: Category[]): Job | undefined =>
    examples.find(({ analysis }) => categories.some((category) => category === analysis.report.cause?.category))?.job;
  const needsLimits = withCause('host-oom', 'time-limit') ?? examples.find(({ job }) => isWaiting(job));
  const paths = examples.flatMap(({ job, analysis }) => pathToLookAt(job, analysis) ?? []);
  const predecessors = examples.filter(lacksInput).flatMap(({ job, script }) => predecessorsOf(job, script));
  await Promise.all([
    askAboutPredecessors([...new Set(predecessors)].slice(0, MOST_AWAITED), cluster),
    needsLimits && cluster.ask(queries.partitionsQuery(), 'sinfo-partitions.txt'),
    askAboutNodes(withCause('node-failure'), cluster),
    lookAtPaths(paths, examples[0]?.job, 'paths.txt', cluster),
  ]);
}

async function askAboutPredecessors(ids: readonly string[], cluster: Cluster): Promise<void> {
  if (ids.length > 0) await cluster.ask(queries.briefJobsQuery([`--jobs=${ids.join(',')}`]), 'sacct-dependency-0.txt');
}

async function askAboutNodes(job: Job | undefined, cluster: Cluster): Promise<void> {
  const { nodes, user, end } = job ?? {};
  if (nodes === undefined) return;
  await cluster.ask(queries.nodeReasonsQuery(nodes), 'sinfo.txt', 'Why the node is out of service');
  if (user === undefined || end === undefined) return;
  await cluster.ask(
    queries.failuresOnNodesQuery(user, nodes, { from: end - 7 * DAY, to: end + DAY }),
    'sacct-node.txt',
  );
}

/** Goes back through the jobs awaited, a generation to each query, as far as those that did start. */
async function askAboutChain(last: Pick<JobEvidence, 'job' | 'script'> | undefined, cluster: Cluster): Promise<void> {
  const asked = new Set([last?.job.family]);
  for (let waiting = last ? [last] : [], generation = 1; generation <= MOST_GENERATIONS; generation++) {
    const ids = [...new Set(waiting.flatMap(awaitedBy).map(({ id }) => id))]
      .filter((id) => !asked.has(id))
      .slice(0, MOST_AWAITED);
    if (ids.length === 0) return;
    for (const id of ids) asked.add(id);
    const query = queries.jobsQuery(ids, await cluster.fields());
    await cluster.ask(query, `sacct-dependency${generation > 1 ? `-${generation}` : ''}.txt`);
    const awaited = (): Job[] =>
      cluster.records.jobs.filter(({ id, family }) => ids.includes(id) || ids.includes(family));
    // Accounting lags, and its submit line is absent before 21.08 and knows nothing of `scontrol update`.
    const unexplained = ids.filter((id) => {
      const job = awaited().find((each) => each.id === id || each.family === id);
      return !job || (isWaiting(job) && awaitedBy({ job }).length === 0);
    });
    for (const id of unexplained.slice(0, MOST_SHOWN))
      await cluster.ask(queries.controllerQuery(id), `scontrol-dependency-${id}.txt`);
    waiting = awaited().map((job) => ({ job }));
  }
}

async function askWhoCancelled(job: Job | undefined, cluster: Cluster): Promise<void> {
  const account = await accountOf(job?.cancelledBy, cluster);
  if (account) cluster.note(`UID|USER\n${account.uid}|${account.name}\n`, 'users.txt');
}

async function accountOf(user: string | undefined, cluster: Cluster): Promise<Account | undefined> {
  return user === undefined ? undefined : parseAccount((await cluster.run(queries.userQuery(user))).stdout);
}

async function lookAtPaths(
  needs: readonly PathNeed[],
  job: Job | undefined,
  keepAs: string,
  cluster: Cluster,
): Promise<void> {
  const { machine, options } = cluster.context;
  // A log can name any path, so a reader that is confined looks no further than the job's own folder.
  const roots = options.roots?.concat(job?.workDir ?? []);
  const wanted = needs.slice(0, MOST_PATHS).filter((want) => roots?.some((root) => isInside(root, want.path)) ?? true);
  if (wanted.length === 0) return;
  const account = await accountOf(job?.user, cluster);
  const rows = ['PATH|FINDING|PART|NOTE'];
  for (const { path, need } of wanted) {
    const look =
      account || need === 'exist' ? await lookAtPath(machine, path, need, account).catch(() => undefined) : undefined;
    if (look) rows.push([look.path, look.finding, look.part, look.note ?? ''].join('|'));
  }
  cluster.note(`${rows.join('\n')}\n`, keepAs);
}
