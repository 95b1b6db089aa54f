import { costOf } from '../../model/cost.js';
import { capitalise } from '../../model/format.js';
import type { SweepGroup, SweepReport } from '../../model/sweep.js';
import { CATEGORY_LABELS } from '../../model/vocabulary.js';
import { html, type Markup, prose } from '../html/markup.js';
import { banner, bar, dataTable, page, section } from '../html/page.js';
import { describeRedaction, locate } from '../phrases.js';
import * as view from './view.js';

export function renderSweepHtml(report: SweepReport): string {
  const { totals, groups, missing, redacted } = report;
  const title = view.sweepHeadline(report);
  const calm = totals.undecided > 0 || missing.length > 0 || totals.jobs === 0 ? 'unsure' : 'good';
  const tables = view.sectionsOf(report, view.ROWS_IN_A_PAGE, '--json');
  return page(
    title,
    html`${banner({ tone: totals.failed > 0 ? 'bad' : calm, above: view.describeScope(report), title, lead: view.describeRest(report) })}
${tables.map(({ title, rows, more }) => section(title, html`${dataTable(rows)}${more && html`<p>${more}</p>`}`))}
${section(
  'An example of each cause',
  groups.map((group) => example(group, report)),
)}
${section('Missing evidence', missing.length > 0 && html`<ul>${missing.map(({ what }) => html`<li>${what}</li>`)}</ul>`)}`,
    describeRedaction(redacted),
  );
}

function example(group: SweepGroup, { totals }: SweepReport): Markup {
  const job = group.example;
  const share = costOf(totals.lost) > 0 ? costOf(group) / costOf(totals.lost) : group.count / totals.failed;
  return html`<h3>${capitalise(CATEGORY_LABELS[group.category])}</h3>
<p>${view.describeSize(group)} ${bar(share, 'Its share of all that was lost')}</p>
<p><strong>${view.describeJob(job)}</strong>${job.summary && `: ${job.summary}`}</p>
${view.citationOf(job).map((citation) => html`<pre>${locate(citation)}  ${citation.text}</pre>`)}
${job.next && html`<p><strong>Next:</strong> ${prose(job.next)}</p>`}`;
}
