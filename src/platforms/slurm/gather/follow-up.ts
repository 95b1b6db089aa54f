import { isInside } from '../../../io/files/roots.js';
import type { Category } from '../../../model/vocabulary.js';
import type { Examined } from '../diagnosis/array.js';
import { formatTime } from '../diagnosis/findings.js';
import { pathToLookAt } from '../diagnosis/paths.js';
import { awaitedJobs } from '../diagnosis/waiting.js';
import { isWaiting } from '../job.js';
import type { Cluster } from './cluster.js';
import { type Account, lookAtPath, parseAccount } from './path-look.js';
import * as queries from './queries.js';

const DAY = 86_400_000;
const MOST_PATHS = 20;

/** Fetches what the causes found so far call for. Each kind of query runs once, however many jobs there are. */
export async function followUp(examples: readonly Examined[], cluster: Cluster): Promise<void> {
  const withCause = (...categories: Category[]): Examined | undefined =>
    examples.find(({ analysis }) => categories.some((category) => category === analysis.report.cause?.category));
  const needsLimits = withCause('host-oom', 'time-limit') ?? examples.find(({ job }) => isWaiting(job));
  await Promise.all([
    needsLimits && cluster.ask(queries.partitionsQuery(cluster.name), 'sinfo-partitions.txt'),
    askAboutNodes(withCause('node-failure'), cluster),
    askAboutDependency(
      examples.find(({ job }) => job.dependency),
      cluster,
    ),
    askWhoCancelled(withCause('cancelled'), cluster),
    lookAtPaths(examples.slice(0, MOST_PATHS), cluster),
  ]);
}

async function askAboutNodes(example: Examined | undefined, cluster: Cluster): Promise<void> {
  const { nodes, user, end } = example?.job ?? {};
  if (nodes === undefined) return;
  await cluster.ask(queries.nodeReasonsQuery(nodes, cluster.name), 'sinfo.txt', 'Why the node is out of service');
  if (user === undefined || end === undefined) return;
  const query = queries.failuresOnNodesQuery(
    user,
    nodes,
    formatTime(end - 7 * DAY),
    formatTime(end + DAY),
    cluster.name,
  );
  await cluster.ask(query, 'sacct-node.txt');
}

async function askAboutDependency(example: Examined | undefined, cluster: Cluster): Promise<void> {
  const ids = example ? awaitedJobs(example.job).slice(0, 20) : [];
  if (ids.length > 0)
    await cluster.ask(queries.relatedJobsQuery([`--jobs=${ids.join(',')}`], cluster.name), 'sacct-dependency.txt');
}

async function askWhoCancelled(example: Examined | undefined, cluster: Cluster): Promise<void> {
  const { cancelledBy, uid } = example?.job ?? {};
  const account =
    Number(cancelledBy) && Number(cancelledBy) !== uid ? await accountOf(cancelledBy, cluster) : undefined;
  if (account) cluster.note(`UID|USER\n${account.uid}|${account.name}\n`, 'users.txt');
}

async function accountOf(user: string | undefined, cluster: Cluster): Promise<Account | undefined> {
  return user === undefined ? undefined : parseAccount((await cluster.run(queries.userQuery(user))).stdout);
}

async function lookAtPaths(examples: readonly Examined[], cluster: Cluster): Promise<void> {
  const { machine, options } = cluster.context;
  // A log can name any path, so a reader that is confined looks no further than the job's own folder.
  const wanted = examples.flatMap(({ job, analysis }) => {
    const want = pathToLookAt(job, analysis);
    const isAllowed =
      want && (options.roots?.concat(job.workDir ?? []).some((root) => isInside(root, want.path)) ?? true);
    return isAllowed ? [want] : [];
  });
  if (wanted.length === 0) return;
  const account = await accountOf(examples[0]?.job.user, cluster);
  const rows = ['PATH|FINDING|PART|NOTE'];
  for (const { path, need } of wanted) {
    const look =
      account || need === 'exist' ? await lookAtPath(machine, path, need, account).catch(() => undefined) : undefined;
    if (look) rows.push([look.path, look.finding, look.part, look.note ?? ''].join('|'));
  }
  cluster.note(`${rows.join('\n')}\n`, 'paths.txt');
}
