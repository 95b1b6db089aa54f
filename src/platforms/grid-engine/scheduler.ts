import type { NumberedLine } from '../../model/event.js';
import { parseBytes, parseDuration } from '../../model/format.js';
import type { Ruling } from '../batch/job.js';
import { formatSize } from '../batch/resources.js';
import { formatClock, type Reading, type SavedJob, type Scheduler } from '../batch/saved/scheduler.js';
import { isAtMemoryLimit } from '../batch/saved/verdict.js';
import { TERMS } from './rules.js';

const FIELD = /^([a-z_]+) +(\S.*)/;
/** By `failed`. The other codes leave the exit status to tell. */
const RULINGS: Record<number, Ruling> = {
  26: {
    category: 'missing-file',
    summary: "Grid Engine could not open the job's input or output file (-i, -o or -e).",
  },
  27: { category: 'environment', summary: 'Grid Engine did not find the shell that the job asks for (-S).' },
  28: { category: 'missing-file', summary: "Grid Engine could not change into the job's working folder." },
};
const ONE_OF_THREE = 37;

/** Code 37 stands for any of three limits, so the job's numbers must tell which. */
function limitReached(job: SavedJob): Ruling {
  const { elapsedSeconds = 0, timeLimitSeconds } = job;
  if (timeLimitSeconds && elapsedSeconds >= timeLimitSeconds)
    return { category: 'time-limit', summary: 'Grid Engine ended the job at its time limit.' };
  if (isAtMemoryLimit(job)) return { category: 'host-oom', summary: 'Grid Engine ended the job at its memory limit.' };
  if (!timeLimitSeconds && elapsedSeconds >= 300 && elapsedSeconds % 300 <= 2)
    return {
      category: 'time-limit',
      summary: 'Grid Engine ended the job at a limit, and its round run time points to h_rt.',
    };
  return {
    category: 'resource-limit',
    summary: 'Grid Engine ended the job at its h_rt, h_cpu or h_vmem limit; the record does not show which.',
  };
}

function jobOf(record: ReadonlyMap<string, NumberedLine>): SavedJob[] {
  const value = (name: string): string => FIELD.exec(record.get(name)?.text ?? '')?.[2] ?? '';
  const request = (name: string): string =>
    new RegExp(`\\b${name}=([^,\\s]+)`).exec(`${value('category')} ${value('submit_cmd')}`)?.[1] ?? '';
  const [failure, exit, family] = [record.get('failed'), record.get('exit_status'), value('jobnumber')];
  if (!failure || !exit || !family) return [];
  const cpus = Number(value('slots')) || 1;
  const perSlot = parseBytes(request('h_vmem'));
  const job: SavedJob = {
    id: /^\d/.test(value('taskid')) ? `${family}.${value('taskid')}` : family,
    family,
    name: value('jobname') || undefined,
    user: value('owner'),
    queue: value('qname'),
    host: value('hostname'),
    cpus,
    elapsedSeconds: Number.parseFloat(value('ru_wallclock')) || undefined,
    timeLimitSeconds: parseDuration(request('h_rt')) ?? (Number(request('h_rt')) || undefined),
    peakBytes: parseBytes(value('maxvmem')),
    memory: perSlot ? { bytes: perSlot * cpus, per: 'job' } : undefined,
    limits: { memory: 'h_vmem' },
  };
  const [failed, code] = ['failed', 'exit_status'].map((name) => Number.parseInt(value(name), 10)) as [number, number];
  const ruling = failed === ONE_OF_THREE ? limitReached(job) : RULINGS[failed];
  return [
    {
      ...job,
      ending: {
        citation: code || !failed ? exit : failure,
        reason: failed ? failure : undefined,
        ruling,
        code,
        hasFailed: failed > 0,
      },
    },
  ];
}

/** `qacct -j` parts its records with rulers. */
function read(lines: readonly NumberedLine[]): Reading {
  const records = [new Map<string, NumberedLine>()];
  for (const line of lines) {
    const name = FIELD.exec(line.text)?.[1];
    if (line.text.startsWith('=====')) records.push(new Map());
    else if (name) records.at(-1)?.set(name, line);
  }
  const reportLines = new Set(
    records.flatMap((record) => (record.has('jobnumber') ? [...record.values()].map(({ line }) => line) : [])),
  );
  const jobs = records.flatMap(jobOf);
  // A record that was appended to the job's log.
  const [only] = jobs;
  if (only && jobs.length === 1) only.output = [1, Number.POSITIVE_INFINITY];
  return { jobs, reportLines };
}

export const scheduler: Scheduler = {
  terms: TERMS,
  mark: /^jobnumber /m,
  read,
  askTime: (seconds) => `-l h_rt=${formatClock(seconds)}`,
  askMemory: (bytes, { cpus = 1 }) => `-l h_vmem=${formatSize(bytes / cpus)}${cpus > 1 ? ', which is per slot' : ''}`,
  stderrOption: '-e',
  history: 'qacct -j',
};
