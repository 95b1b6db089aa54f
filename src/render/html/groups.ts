import { formatCount } from '../../model/format.js';
import type { Excerpt, GridCell, Group, Report } from '../../model/report.js';
import { CATEGORY_LABELS } from '../../model/vocabulary.js';
import { describeGroup, describeMembers, describeStatuses, pairsOf } from '../phrases.js';
import { hasMany } from '../selection.js';
import { type Content, html, type Markup, prose } from './markup.js';
import { definitions } from './page.js';
import { capped, quote, stepDetails } from './quotes.js';

/** Later groups share the last colour. */
const LAST_COLOUR = 6;
const MOST_GROUPS = 20;
const MOST_LABELLED_CELLS = 150;
const MOST_LARGE_CELLS = 1500;
const MOST_CELLS = 20_000;
const MEMBER_CHARACTERS = 160;
const FINE = /^(?:completed|cached|done|finished|succeeded)$/i;

/** Every task or shard as a cell in the colour of its cause, and below it each cause. */
export function groupsWithGrid(report: Report, excerpts: readonly Excerpt[]): Content {
  const cells = report.details?.grid ?? [];
  if (!hasMany(report)) return null;
  const statuses = describeStatuses(report.subject);
  return [
    cells.length > 1 && grid(cells, report.groups, statuses),
    statuses && html`<p class="note">${statuses}</p>`,
    capped(report.groups, MOST_GROUPS, (group, index) => groupCard(group, index, report, excerpts)),
  ];
}

function colourOf(group: number): string {
  return `g${Math.min(group, LAST_COLOUR)}`;
}

function grid(all: readonly GridCell[], groups: readonly Group[], statuses: string): Markup {
  const cells = all.slice(0, MOST_CELLS);
  const size = cells.length > MOST_LARGE_CELLS ? 'swarm' : cells.length > MOST_LABELLED_CELLS ? 'many' : '';
  const squares = cells.map(({ id, status, group }) => {
    const category = groups[group ?? -1]?.category;
    const title = `${id}: ${category ? `group ${(group ?? 0) + 1}, ${CATEGORY_LABELS[category]}` : status}`;
    const colour = group === null ? !FINE.test(status) && 'ungrouped' : colourOf(group);
    const number = !size && /(?:^|[_ :[])(\d{1,4})\]?$/.exec(id)?.[1];
    return html`<i${colour && html` class="${colour}"`} title="${title}">${number}</i>`;
  });
  return html`<div class="grid ${size}" role="img" aria-label="${statuses}; the groups below list their members">${squares}</div>
    ${all.length > cells.length && html`<p class="note">The grid shows the first ${formatCount(MOST_CELLS)}.</p>`}`;
}

function groupCard(group: Group, index: number, { subject }: Report, excerpts: readonly Excerpt[]): Markup {
  const members = (room?: number): string => describeMembers(group.members, room).replace(/,(?! )/g, ', ');
  const [some, every] = [members(MEMBER_CHARACTERS), members()];
  // The first group's evidence and next step stand at the top of the page.
  const isFirst = index === 0;
  return html`<article class="${colourOf(index)}">
    <div class="title"><span class="key">${index + 1}</span><h3>${describeGroup(group, subject)}</h3>
    <span class="badge">${group.confidence}</span>${group.safeToRetry && html`<span class="badge">safe to retry</span>`}</div>
    <p>${prose(group.summary)}</p>
    ${definitions([['Members', some], ...pairsOf(group.facts)])}
    ${some !== every && html`<details><summary>All ${formatCount(group.members.length)} members</summary><p class="note">${every}</p></details>`}
    ${!isFirst && group.evidence[0] && quote(group.evidence[0], excerpts)}
    ${!isFirst && group.next && html`<details><summary><strong>Next:</strong> ${prose(group.next.action)}</summary>${stepDetails(group.next)}</details>`}</article>`;
}
