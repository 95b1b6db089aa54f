import path from 'node:path';
import type { Context } from '../../gather/context.js';
import { type FoundRun, splitIntoRuns } from '../../gather/runs/split.js';
import { describeUnreadable } from '../../io/files/problems.js';
import { errorCode, FirstfaultError } from '../../model/errors.js';
import { isRecord } from '../../model/evidence.js';
import { periodOf } from '../../model/period.js';
import type { SweepPlan, SweepTask } from '../../model/sweep.js';
import { formatMoment } from '../../model/time.js';
import { sortTargets } from '../diagnose/targets.js';
import { mountIfArchive, refuseFilters } from '../sweep/plan.js';
import type { ListOptions } from './list.js';

/** The runs that a diagnosis of the folder would tell apart, newest first. */
export async function planRuns(folder: string, options: ListOptions, context: Context): Promise<SweepPlan> {
  const { since, until, ...others } = options;
  refuseFilters(others, folder);
  const archive = await mountIfArchive(folder, context);
  const { laidOut } = await sortTargets([folder], context);
  const real = await realFolder(folder, context);
  const { files } = await context.inventory(laidOut.length > 0 ? [] : [real]);
  if (laidOut.length === 0 && !files.some(({ kind }) => kind === 'log' || isRecord(kind)))
    throw new FirstfaultError('no-evidence', `${folder} holds no log; give the folder with the jobs' output.`);
  const runs = splitIntoRuns(files);
  const sure = runs.filter(({ isDoubtful }) => !isDoubtful);
  const { from, to } = periodOf({ since: since ?? '2008-01-01', until }, onWallClock(Date.now()));
  const isInPeriod = ({ ended }: FoundRun): boolean =>
    (since === undefined || onWallClock(ended) >= from) && (until === undefined || onWallClock(ended) <= to);
  const tasks: SweepTask[] =
    runs.length === 0
      ? [{ id: path.basename(real), path: real, known: { name: path.basename(real) } }]
      : (sure.length > 0 ? sure : runs).filter(isInPeriod).map((run) => taskOf(run, real));
  return { source: folder, scope: real, archive, pages: [{ tasks, share: 1 }] };
}

async function realFolder(folder: string, { machine }: Context): Promise<string> {
  const facts = await machine.stat(folder).catch((cause) => {
    const absent = `${folder} does not exist; to choose jobs by name, give --name.`;
    throw new FirstfaultError(
      'no-evidence',
      errorCode(cause) === 'ENOENT' ? absent : describeUnreadable(folder, cause),
      { cause },
    );
  });
  if (facts.type === 'folder') return machine.realPath(folder);
  throw new FirstfaultError('usage', `${folder} is not a folder; give its folder, or run firstfault without \`list\`.`);
}

function taskOf({ id, isJob, isFolder, label, ended, files }: FoundRun, folder: string): SweepTask {
  return {
    id: (isJob && id) || label,
    path: folder,
    files: isFolder ? [path.join(folder, label)] : files.map((file) => file.path),
    known: { name: label, ended: formatMoment(onWallClock(ended)) },
  };
}

function onWallClock(time: number): number {
  return time - 60_000 * new Date(time).getTimezoneOffset();
}
