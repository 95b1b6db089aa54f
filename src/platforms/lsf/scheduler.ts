import type { NumberedLine } from '../../model/event.js';
import { parseBytes } from '../../model/format.js';
import { formatSize } from '../batch/resources.js';
import { type Ending, formatClock, type Reading, type SavedJob, type Scheduler } from '../batch/saved/scheduler.js';
import { TERMS } from './rules.js';

const SENDER = /^Sender: LSF System/;
const CLOSE = /^The output \(if any\) (?:is above|(follows))|^Read file <.*> for stdout/;
const POSTSCRIPT = /^(?:PS:|Read file <(.*)> for stderr.*|Unable to read (?:stderr|output) data.*|-{20,}|)$/;
const STATUS =
  /^(?:(Successfully completed)|Exited(?: with exit code (\d+)| with signal termination: (.*?))?)\.?(?:, and core dumped\.)?$/;
const SIGNALS: Record<string, number> = {
  Interrupt: 2,
  Aborted: 6,
  Abort: 6,
  'Bus error': 7,
  Killed: 9,
  'Segmentation fault': 11,
  Terminated: 15,
};
const LONGEST_REPORT = 2000;
const MEMORY_OPTION = /-M *[\d.]+\w*|rusage\[[^\]]*\bmem=[\d.]+\w*/g;

function endingOf(report: readonly NumberedLine[]): Ending | undefined {
  const at = report.findLastIndex(({ text }) => STATUS.test(text));
  const citation = report[at];
  if (!citation) return undefined;
  const [, isDone, code, signal] = STATUS.exec(citation.text) ?? [];
  if (isDone) return { citation, code: 0 };
  const reason = report.slice(Math.max(0, at - 2), at).find(({ text }) => text.startsWith('TERM_'));
  const number = signal && (Number.parseInt(signal, 10) || SIGNALS[signal.replace(/,.*/, '')]);
  return { citation, reason, hasFailed: true, code: Number(code) || undefined, signal: number || undefined };
}

function jobOf(report: readonly NumberedLine[]): SavedJob {
  const text = report.map((line) => line.text).join('\n');
  const found = (pattern: RegExp): string | undefined => pattern.exec(text)?.[1];
  const figure = (label: string): string => found(new RegExp(`^ +${label} *: +([\\d.]+(?: [KMGT]B)?)`, 'm')) ?? '';
  const options = (text.match(/^#BSUB .*/gm) ?? []).join('\n');
  const id = found(/^Subject: Job (\d+(?:\[\d+\])?)/m);
  const [, hours = 0, minutes] = /.*-W *(?:(\d+):)?(\d+)/s.exec(options) ?? [];
  const bytes = parseBytes(figure('Total Requested Memory'));
  const [start, end] = [/^Started at (.*)/m, /^(?:Terminated at|Results reported (?:at|on)) (.*)/m].map((pattern) =>
    Date.parse(`${found(pattern)} UTC`),
  ) as [number, number];
  const ending = endingOf(report);
  return {
    id,
    family: id?.split('[')[0],
    name: found(/^Subject: Job \S+ <([^>\n]{1,60})>/m),
    user: found(/ by user <([^>]+)>/),
    queue: found(/ in queue <([^>]+)>/),
    host: found(/executed on host\(s\) <(?:\d+\*)?([^>]+)>/),
    cpus: Number(/.*-n *(\d+)/s.exec(options)?.[1]) || undefined,
    // "Run time" is sampled, and may be longer than the job lasted.
    elapsedSeconds: end >= start ? (end - start) / 1000 : Number(figure('Run time')) || undefined,
    timeLimitSeconds: minutes === undefined ? undefined : (Number(hours) * 60 + Number(minutes)) * 60,
    peakBytes: parseBytes(figure('Max Memory')),
    memory: bytes ? { bytes, per: 'job' } : undefined,
    limits: ending?.reason?.text.startsWith('TERM_CPULIMIT') ? { time: 'cpu' } : undefined,
    options,
    script: found(/^# LSBATCH: User input\n([\s\S]*?)^-{20,}$/m),
    ending,
  };
}

/** LSF appends to a file that exists, and a site chooses whether the report stands before or after the output. */
function read(lines: readonly NumberedLine[]): Reading {
  const jobs: SavedJob[] = [];
  const reportLines = new Set<number>();
  let from = 1;
  let open: SavedJob['output'];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as NumberedLine;
    const stderr = POSTSCRIPT.exec(line.text)?.[1];
    const last = jobs.at(-1);
    if (last && (stderr !== undefined || line.text === 'PS:')) {
      last.stderr = stderr;
      reportLines.add(line.line);
    }
    if (!SENDER.test(line.text)) continue;
    const rest = lines.slice(at, at + LONGEST_REPORT);
    const close = rest.findIndex(({ text }, index) => CLOSE.test(text) || (index > 0 && SENDER.test(text)));
    const report = rest.slice(0, close < 0 ? rest.length : close + Number(CLOSE.test(rest[close]?.text ?? '')));
    const lead = lines.slice(Math.max(0, at - 2), at).filter(({ text }) => POSTSCRIPT.test(text));
    for (const each of [...lead, ...report]) reportLines.add(each.line);
    const end = report.at(-1) as NumberedLine;
    const isBefore = CLOSE.exec(end.text)?.[1] !== undefined;
    if (open) open[1] = line.line - 1;
    const output: SavedJob['output'] = isBefore ? [end.line + 1, Number.POSITIVE_INFINITY] : [from, end.line];
    open = isBefore ? output : undefined;
    jobs.push({ ...jobOf(report), output });
    from = end.line + 1;
    at += report.length - 1;
  }
  // Output below the last report is that of a job that has none yet.
  const hasSequel = jobs.length > 0 && !open && lines.some(({ line, text }) => line >= from && !POSTSCRIPT.test(text));
  if (hasSequel) jobs.push({ output: [from, Number.POSITIVE_INFINITY] });
  return { jobs, reportLines };
}

/** A site chooses the unit and whether a request is per core, so the script's own figures are scaled. */
function askMemory(bytes: number, { options = '', memory }: SavedJob): string {
  const factor = memory ? Math.ceil(bytes / memory.bytes - 0.1) : 2;
  const scaled = (options.match(MEMORY_OPTION) ?? []).map((option) => {
    const raised = option.replace(/[\d.]+(?=[A-Za-z]*$)/, (amount) => String(factor * Number(amount)));
    return raised.startsWith('-M') ? raised : `-R "rusage[${raised.slice(raised.lastIndexOf('mem='))}]"`;
  });
  return scaled.join(' and ') || `-M and -R "rusage[mem=…]" raised to give it ${formatSize(bytes)} in all`;
}

export const scheduler: Scheduler = {
  terms: TERMS,
  mark: /Sender: LSF System|for stderr output of this job/,
  read,
  askTime: (seconds, { limits }) => (limits?.time ? 'a higher -c' : `-W ${formatClock(seconds).slice(0, -3)}`),
  askMemory,
  stderrOption: '-e',
  history: 'bhist -n 0 -l',
};
