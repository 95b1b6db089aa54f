import { groupBy, isDefined } from '../../model/collections.js';
import { clip, formatDuration, plural, sortedSet } from '../../model/format.js';
import type { Clue, Excerpt, Report, TimelineEntry } from '../../model/report.js';
import { secondsBetween } from '../../model/time.js';
import { describeRanks, describeSpread, locate } from '../phrases.js';
import { linesAround } from '../selection.js';
import { type Content, html, type Markup, prose } from './markup.js';
import { leftOut, numberedLines } from './quotes.js';

type Part = TimelineEntry['part'];

/** In the order in which they earn a place on a crowded timeline. */
const PART_NAMES: Record<Part, string> = {
  'first-fault': 'First fault',
  'other-fault': 'Also failed',
  fallout: 'Fallout',
  'ruled-out': 'Ruled out',
};
const MOST_ENTRIES = 14;
const MOST_RANK_LANES = 8;
const WIDTH = 1040;
const LABEL_WIDTH = 215;
const LANE_HEIGHT = 32;
const WIDEST_STEP = 190;

interface Lane {
  label: string;
  has(entry: TimelineEntry): boolean;
}

/** What happened in order, drawn by rank or step where there are several. Nothing when the first fault is all there is. */
export function timeline(report: Report, excerpts: readonly Excerpt[]): Content {
  const ordered = report.details?.timeline ?? [];
  const all = withCause(ordered.length > 0 ? ordered : entriesOf(report), report);
  if (all.every(({ part }) => part === 'first-fault')) return null;
  const worth = (entry: TimelineEntry): number => Object.keys(PART_NAMES).indexOf(entry.part);
  const kept = new Set(all.toSorted((a, b) => worth(a) - worth(b)).slice(0, MOST_ENTRIES));
  const entries = all.filter((entry) => kept.has(entry));
  const lanes = [...rankLanes(entries), ...unitLanes(entries)];
  return [
    lanes.length > 1 && ordered.length > 0 && picture(entries, lanes),
    entries.map((_, index) => listed(entries, index, excerpts)),
    all.length > entries.length && leftOut(all.length - entries.length),
  ];
}

/** A silence is a first fault that printed nothing, so the events may lack it. */
function withCause(entries: TimelineEntry[], { cause }: Report): TimelineEntry[] {
  if (!cause || cause.category === 'unknown' || entries.some(({ part }) => part === 'first-fault')) return entries;
  const {
    summary,
    ranks,
    unit,
    evidence: [evidence = null],
  } = cause;
  const at = entries.findIndex(({ part }) => part !== 'ruled-out');
  return entries.toSpliced(at < 0 ? entries.length : at, 0, {
    part: 'first-fault',
    summary,
    count: 1,
    ranks,
    unit,
    evidence,
    time: null,
  });
}

/** For a report that was made without details. */
function entriesOf({ otherFaults, fallout, ruledOut }: Report): TimelineEntry[] {
  const as = (part: Part) => (clue: Clue) => ({ ...clue, part, time: null, unit: null });
  return [...otherFaults.map(as('other-fault')), ...fallout.map(as('fallout')), ...ruledOut.map(as('ruled-out'))];
}

/** Ranks that printed the same things share a lane, so 4,096 of them take no more room than 8. */
function rankLanes(entries: readonly TimelineEntry[]): Lane[] {
  const sets = entries.map(({ ranks }) => new Set(ranks));
  const suspects = new Set(entries.flatMap(({ part, ranks }) => (part === 'first-fault' ? ranks : [])));
  const ranks = sortedSet(entries.flatMap((entry) => entry.ranks));
  const alike = [...groupBy(ranks, (rank) => sets.map((set) => Number(set.has(rank))).join('')).values()];
  const isSuspect = ([rank = -1]: number[]): number => Number(suspects.has(rank));
  alike.sort((a, b) => isSuspect(b) - isSuspect(a));
  const rest = alike.length > MOST_RANK_LANES ? alike.splice(MOST_RANK_LANES - 1).flat() : [];
  const lane = (members: number[], label: string): Lane => {
    const set = new Set(members);
    return { label, has: (entry) => entry.ranks.some((rank) => set.has(rank)) };
  };
  const lanes = alike.map((members) => lane(members, describeRanks(members, 14)));
  return rest.length > 0 ? [...lanes, lane(rest, `some of ${plural(rest.length, 'other rank')}`)] : lanes;
}

function unitLanes(entries: readonly TimelineEntry[]): Lane[] {
  const unranked = entries.filter(({ ranks }) => ranks.length === 0);
  return [...groupBy(unranked, ({ unit }) => unit ?? 'the job')].map(([label, same]) => ({
    label,
    has: (entry) => same.includes(entry),
  }));
}

function picture(entries: readonly TimelineEntry[], lanes: readonly Lane[]): Markup {
  const step = Math.min(WIDEST_STEP, (WIDTH - LABEL_WIDTH) / entries.length);
  const y = (lane: number): number => (lane + 0.5) * LANE_HEIGHT;
  const foot = lanes.length * LANE_HEIGHT + 14;
  const start =
    entries.find(({ part }) => part === 'first-fault')?.time ?? entries.map(({ time }) => time).find(isDefined);
  const rules = lanes.map(
    (
      { label },
      at,
    ) => html`<text class="lane" x="${LABEL_WIDTH - 12}" y="${y(at) + 4}" text-anchor="end">${clip(label, 29)}</text>
      <line class="rule" x1="${LABEL_WIDTH}" x2="${WIDTH}" y1="${y(at)}" y2="${y(at)}"/>`,
  );
  const marks = entries.map((entry, index) => {
    const x = Math.round(LABEL_WIDTH + (index + 0.5) * step);
    const ys = lanes.flatMap((lane, at) => (lane.has(entry) ? [y(at)] : []));
    const radius = entry.part === 'first-fault' ? 13 : 10;
    return html`<g class="${entry.part}" text-anchor="middle"><title>${PART_NAMES[entry.part]}: ${entry.summary}</title>
      <line class="link" x1="${x}" x2="${x}" y1="${ys[0]}" y2="${ys.at(-1)}"/>
      ${ys.map((cy) => html`<circle cx="${x}" cy="${cy}" r="${radius}"/><text class="number" x="${x}" y="${cy + 4}">${index + 1}</text>`)}
      <text x="${x}" y="${foot}">${moment(entry, start)}</text></g>`;
  });
  return html`<figure class="scroll">
    <svg class="lanes" viewBox="0 0 ${WIDTH} ${foot + 6}" role="img" aria-label="The events below, in order, by rank or step">${rules}${marks}</svg>
    </figure>`;
}

/** The clock time of the event that others are measured from, the distance from it, or else the line. */
function moment({ time, evidence }: TimelineEntry, start: number | undefined): string {
  if (time === null || start === undefined) return evidence?.line ? `line ${evidence.line}` : '';
  if (time === start) return new Date(time).toISOString().slice(11, 19);
  const seconds = secondsBetween(start, time);
  return `${seconds < 0 ? '−' : '+'}${formatDuration(Math.abs(seconds))}`;
}

/** One line, which opens onto the log. */
function listed(entries: readonly TimelineEntry[], index: number, excerpts: readonly Excerpt[]): Markup {
  const entry = entries[index] as TimelineEntry;
  const { part, summary, unit, evidence } = entry;
  const isEcho = part === 'first-fault' && entries.findIndex((each) => each.part === part) < index;
  const spread = [
    unit && !summary.includes(unit.replace(/^step /, '')) && unit,
    describeSpread({ ...entry, evidence: null }),
  ];
  const line = html`<span class="key">${index + 1}</span><span class="part">${isEcho ? 'Same fault' : PART_NAMES[part]}</span>
    <span>${prose(summary)} <span class="note">${spread.filter(Boolean).join(', ')}</span></span>`;
  if (!evidence) return html`<div class="event ${part}"><p>${line}</p></div>`;
  const around = linesAround(evidence, excerpts);
  return html`<details class="event ${part}"><summary>${line}</summary><div class="quote">
    <p class="quote"><samp class="place">${locate(evidence)}</samp></p>
    ${numberedLines(around.length > 0 ? around : [evidence], evidence.line)}</div></details>`;
}
