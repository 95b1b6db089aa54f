import type { Context } from '../../../gather/context.js';
import type { LogDigest } from '../../../model/event.js';
import type { Manager } from '../manager.js';
import type { TaskFailure } from '../run.js';
import { filesOf, readRunLog } from './read-runs.js';

/**
 * Snakemake starts itself again in each batch job, so that job's log has a run of one task in it. That run tells more
 * of the failure, and its lines are then read as the manager's, and not as the task's.
 */
export async function readInnerRuns(
  told: TaskFailure,
  all: readonly LogDigest[],
  manager: Manager,
  context: Context,
): Promise<{ failure: TaskFailure; logs: LogDigest[] }> {
  let failure = told;
  const logs: LogDigest[] = [];
  for (const log of all) {
    const [file] = manager.isMarked(log) ? filesOf([log], [], context) : [];
    const run = file && (await readRunLog(file, manager, context))?.run;
    const inner = run?.isTask && run.failures[0];
    if (!run || !inner) {
      logs.push(log);
      continue;
    }
    const { exit = inner.exit, error = inner.error, frame = inner.frame } = failure;
    failure = { ...failure, exit, error, frame, quoted: [...inner.quoted, ...failure.quoted] };
    const isOutside = (line: number | null): boolean => (line ?? 0) < run.firstLine || (line ?? 0) > run.lastLine;
    const events = log.events.filter(({ force, citation }) => force === 'verdict' || isOutside(citation.line));
    logs.push({ ...log, events, tail: log.tail.filter(({ line }) => (line ?? 0) > run.lastLine), landmarks: [] });
  }
  return { failure, logs };
}
