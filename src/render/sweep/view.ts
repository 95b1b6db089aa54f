// The words and tables that a sweep's text, Markdown and HTML share.
import { formatCount, plural } from '../../model/format.js';
import type { Citation } from '../../model/report.js';
import type { Hours, SuspectNode, SweepGroup, SweepJob, SweepReport } from '../../model/sweep.js';
import { CATEGORY_LABELS } from '../../model/vocabulary.js';

/** The first row is the heading. */
type Table = string[][];

interface Section {
  title: string;
  rows: Table;
  /** Where to find the rows that were left out; empty when none was. */
  more: string;
}

export const ROWS_IN_A_PAGE = 50;

/** Every cause, and the first `most` repeats and nodes. */
export function sectionsOf(report: SweepReport, most: number, restIsIn: string): Section[] {
  const { groups, repeats, nodes } = report;
  const more = (all: number): string => (all > most ? `${formatCount(all - most)} more in ${restIsIn}` : '');
  return [
    { title: 'Causes', rows: groupTable(groups, report), more: '' },
    { title: 'Repeats of one fault', rows: repeatTable(repeats.slice(0, most), report), more: more(repeats.length) },
    { title: 'Nodes that stand out', rows: nodeTable(nodes.slice(0, most)), more: more(nodes.length) },
  ].filter(({ rows }) => rows.length > 1);
}

export function sweepHeadline({ totals: { jobs, failed, lost } }: SweepReport): string {
  if (jobs === 0) return 'No jobs found';
  if (failed === 0) return `No failure found in ${plural(jobs, 'job')}`;
  const cost = describeHours(lost);
  return `${formatCount(failed)} of ${plural(jobs, 'job')} failed${cost && `, losing ${cost}`}`;
}

export function describeScope({ source, shard }: SweepReport): string {
  return shard ? `${source} (shard ${shard.index} of ${shard.count})` : source;
}

/** `9,120 succeeded, 3 undecided, 12 with missing evidence`. */
export function describeRest({ totals: { jobs, succeeded, undecided, missingEvidence } }: SweepReport): string {
  if (jobs === 0) return 'Try an earlier --since, or --all-users.';
  const counts = { succeeded, undecided, 'with missing evidence': missingEvidence };
  return Object.entries(counts)
    .flatMap(([what, count]) => (count > 0 ? `${formatCount(count)} ${what}` : []))
    .join(', ');
}

function groupTable(groups: readonly SweepGroup[], report: SweepReport): Table {
  return tableOf(groups, report, ['Cause', ({ category }) => CATEGORY_LABELS[category]]);
}

function repeatTable(repeats: readonly SweepGroup[], report: SweepReport): Table {
  const table = tableOf(repeats, report);
  return table.map((row, at) => [...row, at === 0 ? 'Fault' : describeFault(repeats[at - 1] as SweepGroup)]);
}

function nodeTable(nodes: readonly SuspectNode[]): Table {
  const rows = nodes.map(({ node, jobs, failed, rateElsewhere, users, category }) => [
    node,
    `${formatCount(failed)} of ${formatCount(jobs)} (${percent(failed / jobs)})`,
    percent(rateElsewhere),
    formatCount(users),
    CATEGORY_LABELS[category],
  ]);
  return [['Node', 'Failed', 'Elsewhere', 'Users hit', 'Mostly'], ...rows];
}

/** `Job 48139 (spinup) of mchen`, or a name in the swept folder. */
export function describeJob({ id, name, user }: SweepJob): string {
  return `${/^\d[\d_+]*$/.test(id) ? 'Job ' : ''}${id}${name ? ` (${name})` : ''}${user ? ` of ${user}` : ''}`;
}

export function citationOf({ file, line, text }: SweepJob): Citation[] {
  return file === null || text === null ? [] : [{ file, line, text }];
}

/** `14 jobs, 310 core-hours`. */
export function describeSize(group: SweepGroup): string {
  return [plural(group.count, 'job'), describeHours(group)].filter(Boolean).join(', ');
}

type Column = [heading: string, cell: (group: SweepGroup) => string];

/** A column that no job has a value for is left out. */
function tableOf(groups: readonly SweepGroup[], report: SweepReport, ...lead: Column[]): Table {
  const { lost } = report.totals;
  const columns: Column[] = [...lead, ['Jobs', ({ count }) => formatCount(count)]];
  if (lost.coreHours > 0) columns.push(['Core-hours', ({ coreHours }) => formatHours(coreHours)]);
  if (lost.gpuHours > 0) columns.push(['GPU-hours', ({ gpuHours }) => formatHours(gpuHours)]);
  if (report.groups.some(({ users }) => users.length > 0)) columns.push(['Users', describeUsers]);
  columns.push(['Example', ({ example }) => example.id]);
  return [columns.map(([heading]) => heading), ...groups.map((group) => columns.map(([, cell]) => cell(group)))];
}

function describeFault({ example, category }: SweepGroup): string {
  return example.summary ?? CATEGORY_LABELS[category];
}

function describeUsers({ users: [first = '', ...others] }: SweepGroup): string {
  return others.length > 0 ? `${first} +${formatCount(others.length)}` : first;
}

function describeHours({ coreHours, gpuHours }: Hours): string {
  const parts = [
    coreHours > 0 && `${formatHours(coreHours)} core-hours`,
    gpuHours > 0 && `${formatHours(gpuHours)} GPU-hours`,
  ];
  return parts.filter(Boolean).join(' and ');
}

function formatHours(hours: number): string {
  if (hours >= 10) return formatCount(Math.round(hours));
  return hours > 0 && hours < 0.05 ? '<0.1' : String(Number(hours.toFixed(1)));
}

function percent(share: number): string {
  return `${Number((100 * share).toFixed(share < 0.1 ? 1 : 0))}%`;
}
