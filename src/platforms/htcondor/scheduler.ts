import type { NumberedLine } from '../../model/event.js';
import { clip, MEBIBYTE } from '../../model/format.js';
import type { Category } from '../../model/vocabulary.js';
import { formatSize } from '../batch/resources.js';
import type { Ending, Reading, SavedJob, Scheduler } from '../batch/saved/scheduler.js';
import { TERMS } from './rules.js';

const EVENT = /^(0\d\d) \((\d+)\.(\d+)\.\d+\) /;
/** The event log's codes. */
const CODES = { submit: 0, execute: 1, evicted: 4, terminated: 5, exception: 7, aborted: 9, held: 12, released: 13 };
/** By HoldReasonCode. A site's own policy (3, 21, 26) is known only by its words. */
const HOLDS: Record<string, Category> = {
  1: 'cancelled',
  6: 'environment',
  7: 'missing-file',
  8: 'missing-file',
  12: 'missing-file',
  13: 'missing-file',
  14: 'missing-file',
  34: 'host-oom',
  46: 'time-limit',
  47: 'time-limit',
};
const POLICIES: [RegExp, Category][] = [
  [/\bmemory/i, 'host-oom'],
  [/\b(?:wall ?time|run ?time|time limit|duration)\b/i, 'time-limit'],
  [/\bdisk/i, 'resource-limit'],
];

interface Event {
  code: number;
  head: NumberedLine;
  body: NumberedLine[];
}

function holdOf({ head, body }: Event): Ending {
  const [reason = head] = body;
  const code = /Code (\d+) Subcode/.exec(body.map(({ text }) => text).join())?.[1] ?? '';
  const category = HOLDS[code] ?? POLICIES.find(([pattern]) => pattern.test(reason.text))?.[1];
  const summary = `HTCondor stopped the job: ${clip(reason.text.trim().replace(/^Error from \S+ /, ''), 300)}`;
  return { citation: reason, reason, hasFailed: true, ruling: category && { category, summary } };
}

function apply(job: SavedJob, event: Event): void {
  const { code, head, body } = event;
  const text = body.map((line) => line.text).join('\n');
  const [, used, asked] = /Memory \(MB\) +: +(\d+) +(\d+) +\d/.exec(text) ?? [];
  const peak = Number(used ?? /(\d+) +- +MemoryUsage/.exec(text)?.[1] ?? 0) * MEBIBYTE;
  const limit = Number(asked ?? /^\s*Memory = (\d+)|memory limit of (\d+)/m.exec(text)?.slice(1).find(Boolean));
  job.peakBytes = Math.max(job.peakBytes ?? 0, peak) || undefined;
  if (limit) job.memory = { bytes: limit * MEBIBYTE, per: 'job' };
  job.elapsedSeconds = Number(/TimeExecute \(s\) +: +(\d+)/.exec(text)?.[1]) || job.elapsedSeconds;
  job.user ??= /\(by user ([^)]+)\)/.exec(text)?.[1];
  job.name ??= /DAG Node: (\S+)/.exec(text)?.[1];
  if (code === CODES.execute) Object.assign(job, { state: 'running', ending: undefined });
  else if (code === CODES.evicted || code === CODES.released)
    Object.assign(job, { state: 'pending', ending: undefined });
  else if (code === CODES.held) job.ending = holdOf(event);
  else if (code === CODES.exception && holdOf(event).ruling) job.ending = holdOf(event);
  else if (code === CODES.aborted) {
    // People remove a job because it was held.
    const ruling = holdOf(event).ruling ?? { category: 'cancelled', summary: 'The job was removed from the queue.' };
    job.ending ??= { citation: head, reason: ruling.category === 'cancelled' ? head : body[0], ruling };
  } else if (code === CODES.terminated) {
    const citation = body.find((line) => / termination \(/.test(line.text)) ?? head;
    const [, status, signal] = /\((?:return value (\d+)|signal (\d+))\)/.exec(citation.text) ?? [];
    job.ending = signal
      ? { citation, signal: Number(signal) }
      : { citation, code: status ? Number(status) : undefined };
  }
}

/** Jobs that were in the queue together, or are one DAG's, are a family. The log may hold earlier submissions too. */
function read(lines: readonly NumberedLine[]): Reading {
  const events: (Event & { id: string })[] = [];
  let isOpen = false;
  let strangers = 0;
  for (const line of lines) {
    const [, code, cluster, proc] = EVENT.exec(line.text) ?? [];
    if (code) events.push({ code: Number(code), id: `${Number(cluster)}.${Number(proc)}`, head: line, body: [] });
    else if (isOpen) events.at(-1)?.body.push(line);
    else if (line.text !== '') strangers++;
    isOpen = code !== undefined || (isOpen && line.text !== '...');
  }
  // Some other log quotes an event.
  if (strangers > lines.length / 2) return { jobs: [] };
  const jobs = new Map<string, SavedJob>();
  const queued = new Set<string>();
  const families: SavedJob[][] = [];
  for (const event of events) {
    let job = jobs.get(event.id);
    if (!job) {
      const last = families.at(-1);
      const isNode = event.body.some(({ text }) => text.includes('DAG Node:'));
      const isSibling = last?.at(-1)?.id?.split('.')[0] === event.id.split('.')[0];
      if (!last || (queued.size === 0 && !isNode && !isSibling)) families.push([]);
      job = { id: event.id, state: 'pending' };
      jobs.set(event.id, job);
      families.at(-1)?.push(job);
    }
    apply(job, event);
    if (job.ending) queued.delete(event.id);
    else queued.add(event.id);
  }
  // A resubmission that has not ended says nothing yet, so the jobs before it are reported with it.
  if (families.length > 1 && families.at(-1)?.every(({ ending }) => !ending))
    families.at(-2)?.push(...(families.pop() ?? []));
  const isRetried = (job: SavedJob, family: SavedJob[]): boolean =>
    job.name !== undefined &&
    family.findLast(({ name }) => name === job.name)?.id?.split('.')[0] !== job.id?.split('.')[0];
  return {
    jobs: families.flatMap((family) =>
      family.map((job) => ({ ...job, family: isRetried(job, family) ? job.id : `with ${family[0]?.id}` })),
    ),
  };
}

export const scheduler: Scheduler = {
  terms: TERMS,
  mark: /^0\d\d \(\d+\./m,
  read,
  askTime: (seconds) => `a limit of ${seconds} seconds, in the setting that the hold names`,
  askMemory: (bytes) => `request_memory = ${formatSize(bytes)}B`,
  stderrOption: '`error`',
  history: 'condor_history -long',
};
