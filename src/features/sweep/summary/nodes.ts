import { groupBy, maxBy } from '../../../model/collections.js';
import { expandHostlist } from '../../../model/hostlist.js';
import type { SuspectNode, SweepJob } from '../../../model/sweep.js';
import { type Category, isFailure } from '../../../model/vocabulary.js';

/** How often a sweep of healthy nodes may name one of them. */
const FALSE_ALARMS = 0.01;
/** Over enough jobs any difference is beyond chance, so it must also be large. */
const LEAST_ODDS_RATIO = 3;
/** These jobs were stopped from outside, and say nothing of their nodes. */
const NO_TRIAL: readonly (Category | null)[] = ['cancelled', 'preempted', 'job-dependency'];
/** These faults are the doing of the one node where they arose. */
const ONE_NODES_DOING: readonly (Category | null)[] = ['node-failure', 'gpu-hardware'];

interface Trials {
  jobs: number;
  failures: SweepJob[];
}

/** Compares each node with all the others by Fisher's exact test, corrected for the number of nodes. */
export function findSuspectNodes(jobs: readonly SweepJob[]): SuspectNode[] {
  const { all, byNode } = countTrials(jobs);
  const logFactorials = logFactorialsTo(all.jobs);
  const suspects: SuspectNode[] = [];
  for (const [node, here] of byNode) {
    const failed = here.failures.length;
    const [jobsElsewhere, failedElsewhere] = [all.jobs - here.jobs, all.failures.length - failed];
    if (failed * (jobsElsewhere - failedElsewhere) <= LEAST_ODDS_RATIO * failedElsewhere * (here.jobs - failed))
      continue;
    const chance = byNode.size * chanceOfAsMany(here, all, logFactorials);
    if (chance > FALSE_ALARMS) continue;
    const byCategory = groupBy(here.failures, (job) => job.category);
    suspects.push({
      node,
      jobs: here.jobs,
      failed,
      rateElsewhere: Number((failedElsewhere / jobsElsewhere).toPrecision(3)),
      chance: Number(chance.toPrecision(2)),
      category: maxBy(byCategory, ([, same]) => same.length)?.[0] ?? 'unknown',
      users: new Set(here.failures.map((job) => job.user)).size,
    });
  }
  return suspects.sort((a, b) => a.chance - b.chance);
}

function countTrials(jobs: readonly SweepJob[]): { all: Trials; byNode: Map<string, Trials> } {
  const all: Trials = { jobs: 0, failures: [] };
  const byNode = new Map<string, Trials>();
  const count = (trials: Trials, job: SweepJob): Trials => {
    trials.jobs++;
    if (isFailure(job)) trials.failures.push(job);
    return trials;
  };
  for (const job of jobs) {
    const isTrial = isFailure(job) ? !NO_TRIAL.includes(job.category) : job.outcome === 'succeeded';
    if (!isTrial || job.nodes === null) continue;
    count(all, job);
    const nodes = expandHostlist(job.nodes);
    const culprit = ONE_NODES_DOING.includes(job.category)
      ? nodes.filter((node) => node === job.host?.split('.')[0])
      : [];
    for (const node of new Set(culprit.length > 0 ? culprit : nodes)) {
      byNode.set(node, count(byNode.get(node) ?? { jobs: 0, failures: [] }, job));
    }
  }
  return { all, byNode };
}

/** The chance that as many jobs, drawn at random from them all, hold at least as many failures. */
function chanceOfAsMany(here: Trials, all: Trials, logFactorials: Float64Array): number {
  const logFactorial = (n: number): number => logFactorials[n] as number;
  const logChoose = (n: number, k: number): number => logFactorial(n) - logFactorial(k) - logFactorial(n - k);
  const failed = all.failures.length;
  let chance = 0;
  for (let drawn = here.failures.length; drawn <= Math.min(here.jobs, failed); drawn++) {
    const ways = logChoose(failed, drawn) + logChoose(all.jobs - failed, here.jobs - drawn);
    chance += Math.exp(ways - logChoose(all.jobs, here.jobs));
  }
  return chance;
}

function logFactorialsTo(last: number): Float64Array {
  const table = new Float64Array(last + 1);
  for (let n = 2; n <= last; n++) table[n] = (table[n - 1] as number) + Math.log(n);
  return table;
}
