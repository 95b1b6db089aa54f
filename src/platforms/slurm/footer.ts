import { formatSize } from '../batch/resources.js';
import { JOB_ID } from '../batch/saved/footer-marks.js';
import { type Footer, readFooters } from '../batch/saved/footers.js';
import type { Ending, Scheduler } from '../batch/saved/scheduler.js';
import { formatLimit } from './diagnosis/limits.js';
import { RULINGS } from './diagnosis/verdict.js';
import { parseState } from './records/values.js';

const OUT_OF_MEMORY = [
  'host-oom',
  'The job went over its memory limit, and the kernel killed a process in it.',
] as const;

function endingOf(footer: Footer): Ending | undefined {
  const [stateField, exitField] = [footer.get('state'), footer.get('exit')];
  const state = parseState(stateField?.value);
  const [, code, signal] =
    /^(\d+)(?::(\d+))?/.exec(exitField?.value ?? '') ?? /exit code (\d+)/.exec(stateField?.value ?? '') ?? [];
  const exit = { code: Number(code) || undefined, signal: Number(signal) || undefined };
  if (stateField && state) {
    const citation = stateField.line;
    const [category, summary] = (state === 'OUT_OF_MEMORY' ? OUT_OF_MEMORY : RULINGS[state]) ?? [];
    if (category && summary) return { citation, ruling: { category, summary } };
    if (state === 'COMPLETED') return { citation, code: 0 };
    if (state === 'FAILED') return { citation, hasFailed: true, ...exit };
  }
  // Accounting shows 0:0 until the job has ended, and also after a time-out.
  if (exitField && (exit.code || exit.signal)) return { citation: exitField.line, ...exit };
  return state === 'RUNNING' ? undefined : footer.bareEnding;
}

export const scheduler: Scheduler = {
  name: 'Slurm',
  mark: JOB_ID,
  read: (lines) =>
    readFooters(lines, (footer) => {
      const job = footer.job();
      return /^\d[\d_+]*$/.test(job.id ?? '') ? { ...job, ending: endingOf(footer) } : undefined;
    }),
  askTime: (seconds) => `--time=${formatLimit(seconds)}`,
  askMemory: (bytes) => `${formatSize(bytes)} of memory in all (--mem=${formatSize(bytes)} on one node)`,
  stderrOption: '--error',
  history: 'sacct -P -o JobID,State%30,ExitCode,End,Timelimit,ReqMem,MaxRSS -j',
};
