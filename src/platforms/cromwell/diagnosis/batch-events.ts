import { digestMessages } from '../../../logs/digest.js';
import type { Observation } from '../../../model/event.js';
import type { Clue } from '../../../model/report.js';
import type { Rulebook } from '../../../rules/rulebook.js';
import type { BatchJob } from '../workflow.js';

/** A Batch job, under the name that citations use. */
export interface BatchRecord {
  file: string;
  job: BatchJob;
}

/** A job's events, on either side of the moment when it last got a VM. */
export function historyOf({ status }: BatchJob) {
  const events = status?.statusEvents ?? [];
  const texts = events.map(({ description = '' }) => description);
  const started = texts.findLastIndex((text) => /^Job state is set from \w+ to RUNNING/.test(text));
  const exit = texts.map((text) => /^.*with exit code (\d+).*/s.exec(text)).findLast(Boolean);
  return {
    startTime: events[started]?.eventTime,
    before: texts.slice(0, Math.max(started, 0)),
    after: texts.slice(started + 1),
    exit: exit ? { code: Number(exit[1]), event: exit[0] } : undefined,
  };
}

export function batchRulings({ file, job }: BatchRecord, rulebook: Rulebook): Observation[] {
  const { events } = digestMessages(file, historyOf(job).after, rulebook);
  return events.map((event) => ({ ...event, witness: 'scheduler' }));
}

/** A full quota or zone only delayed a job that went on to run. */
export function batchDelays({ file, job }: BatchRecord, rulebook: Rulebook): Clue[] {
  const delay = digestMessages(file, historyOf(job).before, rulebook).events.find(({ role }) => role === 'start');
  const summary = 'Trouble in getting a VM only delayed the job, which then ran.';
  return delay ? [{ summary, count: delay.count, ranks: [], evidence: delay.citation }] : [];
}
