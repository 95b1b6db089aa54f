import { groupBy } from '../../model/collections.js';
import { clip, formatRanges, plural } from '../../model/format.js';
import { familyOf, type JobList, type SweepJob } from '../../model/sweep.js';
import { CATEGORY_LABELS, isFailure } from '../../model/vocabulary.js';
import { describeRedaction } from '../phrases.js';
import { renderJson } from '../printable.js';
import { joinBlocks, Layout, type TextStyle } from '../text/layout.js';

export type ListFormat = 'text' | 'json' | 'csv' | 'jsonl';

const LONGEST_NAME = 40;

/** A line for each job. An array's tasks that fared alike share one. `csv` and `jsonl` give a sweep's rows. */
export async function renderList(
  list: JobList,
  { format = 'text', ...style }: TextStyle & { format?: ListFormat } = {},
): Promise<string> {
  if (format === 'json') return renderJson(list);
  if (format === 'csv') return (await import('./rows.js')).renderCsv(list.jobs);
  if (format === 'jsonl') return (await import('./rows.js')).renderJsonLines(list.jobs);
  const { jobs, source, hasMore, redacted } = list;
  const layout = new Layout(style, 200);
  const failed = jobs.filter(isFailure).length;
  const alike = groupBy(jobs, (job) =>
    /^\d+_\d+$/.test(job.id) ? `${familyOf(job.id)} ${job.outcome} ${job.signature}` : job,
  );
  const rows = [['JOB', 'NAME', 'ENDED', 'OUTCOME', 'CAUSE'], ...[...alike.values()].map(cellsOf)];
  const columns = rows.map((row) => (jobs.every(({ id, name }) => id === name) ? row.toSpliced(1, 1) : row));
  return joinBlocks([
    layout.headline(`${source}: ${plural(jobs.length, 'job')}, ${failed} failed`, failed > 0 ? 'red' : 'bold'),
    jobs.length > 0 ? layout.table(columns) : [],
    layout.row('Not shown', hasMore ? 'Older jobs: raise --limit, or narrow the list with --name or --until.' : ''),
    layout.row('Redacted', describeRedaction(redacted)),
  ]);
}

function cellsOf(alike: readonly SweepJob[]): string[] {
  const { id, name, ended, outcome, category, summary, missing } = alike[0] as SweepJob;
  const tasks = alike.map((job) => Number(job.id.split('_')[1])).sort((a, b) => a - b);
  const cause = category === null ? '' : CATEGORY_LABELS[category];
  const isInOrder = outcome === 'succeeded' || outcome === 'running' || outcome === 'pending';
  const reason = category === 'unknown' || category === null ? (isInOrder ? '' : missing) : summary;
  return [
    alike.length > 1 ? `${familyOf(id)}_[${clip(formatRanges(tasks), 16)}]` : lastOf(id),
    lastOf(name ?? ''),
    ended?.slice(0, 16).replace('T', ' ') ?? '',
    outcome,
    [cause, reason].filter(Boolean).join(': '),
  ];
}

/** A path's end tells it from its neighbours. */
function lastOf(name: string): string {
  return name.length > LONGEST_NAME ? `…${name.slice(1 - LONGEST_NAME)}` : name;
}
