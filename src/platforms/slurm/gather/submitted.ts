import type { Analysis } from '../../../diagnosis/analysis.js';
import { tolerated } from '../../../model/errors.js';
import { plural } from '../../../model/format.js';
import type { Report } from '../../../model/report.js';
import { CATEGORY_LABELS } from '../../../model/vocabulary.js';
import type { Driver } from '../../platform.js';

const SUBMITTED = /^Submitted batch job (\d+)$/;
/** Each costs a few queries. */
const MOST_ASKED = 8;

/** Says how the jobs fared that a live job's log says it submitted. Its own outcome stays its own. */
export async function tellOfSubmitted({ report, logs, rows }: Analysis, driver: Driver): Promise<void> {
  const said = logs.flatMap(({ tail }) => tail.flatMap(({ text }) => SUBMITTED.exec(text.trim())?.[1] ?? []));
  const ids = [...new Set(said)];
  const fates: { id: string; own: Report }[] = [];
  for (const id of ids.slice(-MOST_ASKED)) {
    const child = await diagnoseApart(id, driver);
    if (child && child.rows?.[0]?.user === rows?.[0]?.user) fates.push({ id, own: child.report });
  }
  if (fates.length === 0) return;
  const told = fates.map(
    ({ id, own: { outcome, cause } }) => `${id} ${outcome}${cause ? ` (${CATEGORY_LABELS[cause.category]})` : ''}`,
  );
  const rest = ids.length > MOST_ASKED ? `; ${plural(ids.length - MOST_ASKED, 'earlier job')} not looked up` : '';
  report.facts.unshift({ label: 'Submitted', value: `${told.join(', ')}${rest}.` });
  const failed = fates.find(({ own }) => own.cause);
  if (!failed || (report.cause && report.cause.category !== 'unknown')) return;
  report.next = {
    kind: 'check',
    action: `Job ${failed.id}, which this one submitted, has a fault. ${failed.own.cause?.summary}`,
    command: `firstfault ${failed.id}`,
    expect: "That job's evidence, and what to do about it.",
    cost: 'Seconds.',
  };
}

/** Its records are no part of this job's evidence. */
async function diagnoseApart(id: string, driver: Driver): Promise<Analysis | undefined> {
  const apart = driver.fork();
  apart.context.isBrief = true;
  const diagnosis = apart.openJob({ id }).then((run) => run && apart.diagnose(run));
  return diagnosis.catch(tolerated).finally(() => driver.context.takeNoteOf(apart.context));
}
