import type { Context } from '../../gather/context.js';
import { FirstfaultError, tolerated } from '../../model/errors.js';
import { investigate } from '../diagnose/investigate.js';
import { earlierNeighbours } from './neighbours.js';
import type { Diagnosed } from './side.js';

/** Each is read in full. */
const MOST_TRIED = 12;

/** In a context of its own: its logs may have the other run's names, and its evidence folder has its own walls. */
export async function diagnoseApart(targets: readonly string[], main: Context): Promise<Diagnosed> {
  const context = main.fork();
  const analysis = await investigate(targets, context).finally(() => main.takeNoteOf(context));
  return { analysis, context };
}

/** The last run of the same name that succeeded; failing that, the last that shows no fault. */
export async function findGoodRun(targets: readonly string[], bad: Diagnosed): Promise<Diagnosed & { chosen: string }> {
  const { analysis, context } = bad;
  const known = (await analysis.goodRuns?.()) ?? [];
  const candidates = known.length > 0 ? known : await earlierNeighbours(targets, context);
  let faultless: Diagnosed | undefined;
  for (const candidate of candidates.slice(0, MOST_TRIED)) {
    const run = await diagnoseApart(candidate.targets, context).catch(tolerated);
    const outcome = run?.analysis.report.outcome;
    if (run && outcome === 'succeeded')
      return { ...run, chosen: 'The last earlier run of a like name that succeeded.' };
    if (outcome === 'unknown') faultless ??= run;
  }
  if (faultless) return { ...faultless, chosen: 'The last earlier run of a like name that shows no fault.' };
  const label = analysis.report.subject.label.replace(/,$/, '');
  throw new FirstfaultError(
    'no-evidence',
    `No earlier good run was found for ${label}; name one: \`firstfault diff GOOD BAD\`.`,
  );
}

export function refuseTwoPipes(one: readonly string[], other: readonly string[]): void {
  if (one.includes('-') && other.includes('-'))
    throw new FirstfaultError('usage', 'Only one run can come from standard input; give the other as a file.');
}
