import type { NumberedLine } from '../../model/event.js';
import { parseBytes } from '../../model/format.js';
import type { Ruling } from '../batch/job.js';
import { formatSize } from '../batch/resources.js';
import { fieldsIn } from '../batch/saved/footer-fields.js';
import { type Footer, readFooters } from '../batch/saved/footers.js';
import { formatClock, type Reading, type SavedJob, type Scheduler } from '../batch/saved/scheduler.js';
import { TERMS } from './rules.js';

const OWN_KEYS = { id: /^pbs job ?(?:id|number)$/, other: /^pbs o \w+$/ };
const KILL =
  /PBS: job killed: (?:(walltime|cput|p?v?mem|swap) (?:job total |rate )?(\w+)(?: kb)? exceeded limit (\w+))?/;
/** A mail's reason for an abort. */
const REASON = /^(?:Job exceeded |Job deleted at request)/;
/** Cray's launcher ends each program with its resources, and says first if it failed. */
const ALPS = /^Application \d+ (resources|exit)/;

const TIME: Ruling = { category: 'time-limit', summary: 'PBS ended the job at its time limit.' };
const MEMORY: Ruling = {
  category: 'host-oom',
  summary: 'PBS stopped the job for going over its memory limit.',
};
const CORES: Ruling = {
  category: 'resource-limit',
  summary: 'PBS ended the job for using more cores than it asked for.',
};
/** OpenPBS's JOB_EXEC_KILL codes. Torque's -10 to -12 mean other things there, so its mail's words decide. */
const RULINGS: Record<string, Ruling> = {
  '-24': CORES,
  '-25': CORES,
  '-26': MEMORY,
  '-27': MEMORY,
  '-28': TIME,
  '-29': TIME,
};

function jobOfFooter(footer: Footer, lines: readonly NumberedLine[]): SavedJob | undefined {
  const id = footer.get('id');
  const isPbs =
    /^\d+(?:\[\d*\])?\.[A-Za-z]/.test(id?.value ?? '') ||
    footer.fields.some(({ line }) => /\bPBS|resources_used/.test(line.text));
  if (!id || !isPbs) return undefined;
  const exit = footer.get('exit');
  const status = Number.parseInt(exit?.value ?? '', 10);
  const reason = lines.find(({ line, text }) => line > id.line.line && line < id.line.line + 8 && REASON.test(text));
  const plain = footer.job();
  const virtual = footer.job(true);
  // A mail gives no limits, and blames "vmem, pvmem, etc." for any of them.
  const isVirtual =
    status === -26 || (!plain.memory && (virtual.memory !== undefined || /vmem/.test(reason?.text ?? '')));
  const job = { ...(isVirtual ? virtual : plain), id: /^\d+(?:\[\d*\])?/.exec(id.value)?.[0] };
  if (exit && !Number.isNaN(status)) {
    const fate = status > 256 ? { signal: status - 256 } : { code: status };
    return {
      ...job,
      ending: { citation: exit.line, reason, isInLog: reason !== undefined, ruling: RULINGS[status], ...fate },
    };
  }
  if (reason) return { ...job, ending: { citation: reason, reason, hasFailed: true, isInLog: true } };
  const [before, last] = lines
    .filter(({ line, text }) => line < (footer.fields[0]?.line.line ?? 0) && /\w/.test(text))
    .slice(-2);
  const isInTime = (job.elapsedSeconds ?? 0) < (job.timeLimitSeconds ?? 0);
  const ranWell =
    isInTime && ALPS.exec(last?.text ?? '')?.[1] === 'resources' && ALPS.exec(before?.text ?? '')?.[1] !== 'exit';
  return { ...job, ending: last && ranWell ? { citation: last, code: 0 } : footer.bareEnding };
}

function jobOfKill(line: NumberedLine): SavedJob {
  const [, name, used = '', limit = ''] = KILL.exec(line.text) ?? [];
  const job: SavedJob = {
    id: /\.[oe](\d+)$/.exec(line.file)?.[1],
    ending: { citation: line, reason: line, hasFailed: true, isInLog: true },
    output: [1, Number.POSITIVE_INFINITY],
  };
  if (name === 'walltime' || name === 'cput')
    return { ...job, limits: { time: name }, elapsedSeconds: Number(used), timeLimitSeconds: Number(limit) };
  const unit = / kb exceeded/.test(line.text) ? 'kb' : '';
  const bytes = parseBytes(limit + unit);
  if (!name || !bytes) return job;
  return {
    ...job,
    limits: { memory: name === 'swap' ? 'vmem' : name },
    peakBytes: parseBytes(used + unit),
    memory: { bytes, per: 'job' },
  };
}

function read(lines: readonly NumberedLine[]): Reading {
  const fields = lines.flatMap((line) => fieldsIn(line, OWN_KEYS));
  const reading = readFooters(lines, fields, (footer) => jobOfFooter(footer, lines));
  const last = reading.jobs.at(-1);
  const kill = lines.findLast(({ line, text }) => line >= (last?.output?.[0] ?? 0) && KILL.test(text));
  if (!kill) return reading;
  const killed = jobOfKill(kill);
  if (!last) return { jobs: [killed] };
  Object.assign(last, killed, { id: last.id, output: last.output });
  return reading;
}

export const scheduler: Scheduler = {
  terms: TERMS,
  mark: /PBS: job killed|\bjob[ _]?id\b/i,
  read,
  askTime: (seconds, { limits }) => `-l ${limits?.time ?? 'walltime'}=${formatClock(seconds)}`,
  askMemory: (bytes, { limits }) => `-l ${limits?.memory ?? 'mem'}=${formatSize(bytes).toLowerCase()}b`,
  stderrOption: '-e',
  history: 'tracejob',
};
