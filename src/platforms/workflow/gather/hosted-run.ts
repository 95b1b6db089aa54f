import path from 'node:path';
import type { Analysis } from '../../../diagnosis/analysis.js';
import { plural } from '../../../model/format.js';
import type { Fact, OtherRun } from '../../../model/report.js';
import type { Driver } from '../../platform.js';
import { joinWithHost, runsAround } from '../host.js';
import type { Manager } from '../manager.js';
import { RunFinder } from './newest-run.js';
import { Project, type Site } from './project.js';
import type { RunLog } from './read-runs.js';
import { diagnoseRun, factsOf, retriesOf } from './report.js';

const MOST_FOLLOWED_SHOWN = 2;
const MOST_OTHER_RUNS = 20;
const OUTCOMES = { finished: 'succeeded', failed: 'failed', stopped: 'failed', unseen: 'unknown' } as const;

/** The report of a log's last run. `host` is the diagnosis of that log, or of the job that wrote it. */
export async function diagnoseHosted(
  log: RunLog,
  host: Analysis,
  place: Omit<Site, 'log'>,
  manager: Manager,
  driver: Driver,
): Promise<Analysis> {
  const { context } = driver;
  const own = manager.consoleTellsMore ? undefined : await new RunFinder(place.root, manager, context).ownLogOf(log);
  if (own && !context.logSources.has(own.file.name))
    context.keepLog(own.file, path.relative(place.root, own.file.path));
  const { run, file } = own ?? log;
  const project = new Project({ ...place, log: file }, run, manager, driver);
  const workflow = await diagnoseRun(run, project);
  const followed = [...(own ? [file.name] : []), ...project.taskLogs];
  const analysis = joinWithHost({ manager, run, log, followed: new Set(followed), workflow, host }, context.rulebook);

  const { report } = analysis;
  const isOver = host.submission !== undefined || report.cause !== null;
  report.facts.push(...factsOf(run, manager, isOver), ...followedFact(followed));
  report.otherRuns = log.earlier.length > 0 && !run.isTask ? earlierRuns(log, manager) : runsAround(log, host);
  report.ruledOut.push(...retriesOf(run));
  context.identify('name', run.name);
  const isHostAlive = host.submission
    ? host.submission.verdict?.outcome === 'running'
    : host.fault?.force !== 'verdict';
  const isForgiven = run.failures.every(({ isIgnored }) => isIgnored);
  analysis.manager = { goesOn: isForgiven && run.ending === 'unseen' && isHostAlive };
  return analysis;
}

/** Their tasks' logs may have been written again, so only their endings are told. */
function earlierRuns({ earlier, file }: RunLog, manager: Manager): OtherRun[] {
  return earlier
    .slice(-MOST_OTHER_RUNS)
    .reverse()
    .map(({ name, firstLine, ending, failures }) => ({
      label: `${manager.name} run${name ? ` ${name}` : ''} from ${file.name}:${firstLine}`,
      outcome: failures.length > 0 ? 'failed' : OUTCOMES[ending],
      category: null,
    }));
}

function followedFact(names: readonly string[]): Fact[] {
  const rest = names.length - MOST_FOLLOWED_SHOWN;
  const value = names.slice(0, MOST_FOLLOWED_SHOWN).join(', ') + (rest > 0 ? ` and ${plural(rest, 'more log')}` : '');
  return names.length > 0 ? [{ label: 'Followed', value }] : [];
}
