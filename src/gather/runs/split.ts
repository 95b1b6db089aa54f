import { groupBy, maxBy } from '../../model/collections.js';
import { type EvidenceFile, isRecord } from '../../model/evidence.js';
import { withNumbersPadded } from '../../model/format.js';
import { MINUTE } from '../../model/time.js';
import { mayBeMetrics } from '../read-logs.js';
import { type Bundle, bundlesOf, joined } from './bundles.js';
import { readLogName } from './names.js';

/** A job's last writes to its several files, with a file server's skew. Also a copy or a checkout, which keeps no times. */
export const SAME_MOMENT = 2 * MINUTE;
/** Ranks that wait for a dead peer give up within PyTorch's default of 10 to 30 minutes. */
export const SAME_HOUR = 60 * MINUTE;
/** Of 211 real jobs, none but a workflow has over 3 differently named logs. */
const MOST_LOGS_OF_ONE_RUN = 12;
const MOST_STAGES = 4;

/** The files of one run among several. */
export interface FoundRun extends Bundle {
  label: string;
}

/**
 * Tells the runs among some files apart, newest first, by ids, names, records and times. Files stay together unless
 * something shows them to be apart, and those that the user named one by one are parted only by their job ids.
 */
export function splitIntoRuns(files: readonly EvidenceFile[]): FoundRun[] {
  const logs = files.filter((file) => file.kind === 'log' || file.kind === 'empty' || mayBeMetrics(file));
  const records = files.filter(({ kind }) => isRecord(kind) || kind === 'core');
  const bundles = bundlesOf(files, logs);
  const isOneFolder = files.every(({ folder }) => folder !== undefined && folder === files[0]?.folder);
  if (!isOneFolder && !bundles.every(({ isJob }) => isJob)) return [];
  if (!giveRecords(records, bundles)) return [];
  const jobs = gatherAround(bundles, ({ isJob }) => isJob, mainOutputsAmong(bundles));
  const others = gatherAround(jobs.rest, mainOutputsAmong(jobs.rest), () => false);
  const loose = [...groupBy(others.rest, ({ isDoubtful }) => isDoubtful).values()].flatMap((same) =>
    spells(same, SAME_HOUR).map(joined),
  );
  const runs = [...jobs.runs, ...others.runs, ...loose].filter(
    ({ isJob, files: own }) => isJob || own.some(({ kind }) => kind === 'log'),
  );
  return spells(runs, SAME_MOMENT / 2)
    .flatMap((together) => together.sort(byIdAndName))
    .map((run) => ({ ...run, label: labelOf(run) }));
}

/** Gives each record to the job that it is named after. False if another is recent: then its platform knows better which logs count. */
function giveRecords(records: readonly EvidenceFile[], bundles: readonly Bundle[]): boolean {
  const jobs = new Map(bundles.filter(({ isJob }) => isJob).map((job) => [job.id, job]));
  const taken = new Set(records.length > 0 ? bundles.flatMap(({ files }) => files) : []);
  const newest = maxBy(bundles, ({ ended }) => ended)?.ended ?? 0;
  return records.every((record) => {
    if (taken.has(record)) return true;
    const job = jobs.get(readLogName(record.name).id ?? '');
    job?.files.push(record);
    return job !== undefined || record.kind === 'core' || (record.modified ?? newest) < newest - SAME_HOUR;
  });
}

/** The test for a bundle that looks like a run's own output: a pair, a dated name, one of a series, or one of a crowd. */
function mainOutputsAmong(bundles: readonly Bundle[]): (bundle: Bundle) => boolean {
  const whole = bundles.filter(({ isPart, isDoubtful, isJob }) => !isPart && !isDoubtful && !isJob);
  const inSeries = (keyOf: (bundle: Bundle) => string, gap: number): Bundle[] =>
    [...groupBy(whole, keyOf).values()].filter((same) => spells(same, gap).length > 1).flat();
  const pairs = whole.filter(({ isPair, stamp }) => isPair || stamp !== undefined);
  const paired = new Set(pairs.map(({ home }) => home));
  const crowded = [...groupBy(whole, ({ home }) => home).values()].filter(
    ({ length }) => length > MOST_LOGS_OF_ONE_RUN,
  );
  // Where each run has a folder, its logs stay together, and the errors or else the first stands for them.
  const homes = [...groupBy(whole, ({ home }) => home).values()].filter(([first]) => !paired.has(first?.home ?? ''));
  const main = new Set([
    ...spells(pairs, SAME_MOMENT).flatMap((together) => (areStages(together) ? nearestTheTop(together) : together)),
    ...inSeries(({ shape }) => shape, 5 * SAME_MOMENT),
    ...inSeries(({ stem }) => stem, 5 * SAME_MOMENT),
    ...crowded.flat(),
    ...(homes.length > MOST_LOGS_OF_ONE_RUN ? homes.map(([first]) => first) : []),
  ]);
  return (bundle) => main.has(bundle);
}

/** A few outputs with unlike names that ended together are one job's programs. */
function areStages(together: readonly Bundle[]): boolean {
  return (
    together.length <= MOST_STAGES &&
    new Set(together.map(({ stem }) => stem.replace(/\d+/g, '0'))).size === together.length
  );
}

function nearestTheTop(bundles: readonly Bundle[]): Bundle[] {
  return bundles.toSorted((a, b) => a.home.length - b.home.length).slice(0, 1);
}

/** Each other bundle joins the one leader near it that ended with it, or else, unless it stands alone, soon after it. */
function gatherAround(
  bundles: readonly Bundle[],
  isLeader: (bundle: Bundle) => boolean,
  standsAlone: (bundle: Bundle) => boolean,
): { runs: Bundle[]; rest: Bundle[] } {
  const leaders = bundles.filter(isLeader);
  const byHome = groupBy(leaders, ({ home }) => home);
  const members = new Map(leaders.map((leader) => [leader, [leader]]));
  const rest: Bundle[] = [];
  for (const bundle of bundles.filter((each) => !isLeader(each))) {
    const near = nearest(bundle.home, byHome) ?? leaders;
    const within = (longest: number): Bundle[] =>
      near.filter(({ ended }) => ended >= bundle.ended - SAME_MOMENT && ended <= bundle.ended + longest);
    const together = within(SAME_MOMENT);
    const [leader, rival] = together.length > 0 || standsAlone(bundle) ? together : within(SAME_HOUR);
    if (leader && !rival) members.get(leader)?.push(bundle);
    else rest.push(bundle);
  }
  return { runs: [...members.values()].map(joined), rest };
}

function nearest(home: string, byHome: ReadonlyMap<string, Bundle[]>): Bundle[] | undefined {
  return byHome.get(home) ?? (home === '' ? undefined : nearest(home.replace(/\/?[^/]*$/, ''), byHome));
}

/** Newest first, in groups with no longer pause than `gap` within them. */
function spells(bundles: readonly Bundle[], gap: number): Bundle[][] {
  const groups: Bundle[][] = [];
  let last = Number.POSITIVE_INFINITY;
  for (const bundle of bundles.toSorted((a, b) => b.ended - a.ended)) {
    if (last - bundle.ended > gap) groups.push([]);
    groups.at(-1)?.push(bundle);
    last = bundle.ended;
  }
  return groups;
}

/** For runs whose times do not tell: the later id, date or number is the newer. */
function byIdAndName(a: Bundle, b: Bundle): number {
  const padded = ({ isJob, isDoubtful, id, stamp, home, stem }: Bundle): string =>
    withNumbersPadded(
      `${Number(isJob)} ${Number(!isDoubtful)} ${isJob ? (id ?? 0) : 0} ${(stamp ?? '').padEnd(14, '0').slice(0, 14)} ${home} ${stem}`,
    );
  return padded(a) < padded(b) ? 1 : -1;
}

function labelOf({ files, home, isFolder }: Bundle): string {
  if (isFolder) return home;
  return (files.find(({ name }) => readLogName(name).stream === 'out') ?? files[0])?.name ?? home;
}
