// A week of failed jobs: their logs, and accounting that knows them.
import fs from 'node:fs';
import path from 'node:path';

const LOG_BYTES = 50_000;
/** The jobs' logs are hard links to this many files, which keeps 100,000 of them off the disk. */
const DISTINCT_LOGS = 1000;
const WEEK_MS = 7 * 86_400_000;
const NOW = Date.UTC(2025, 5, 10);

const traceback = (last) =>
  `Traceback (most recent call last):\n  File "/home/ana/train.py", line 63, in <module>\n    main()\n${last}\n`;
export const ENDINGS = [
  ['gpu-oom', (n) => traceback(`torch.OutOfMemoryError: CUDA out of memory. Tried to allocate ${n}.00 MiB`)],
  ['disk-full', () => traceback('OSError: [Errno 28] No space left on device')],
  ['missing-file', (n) => traceback(`FileNotFoundError: [Errno 2] No such file or directory: '/data/${n}.npy'`)],
  ['time-limit', (n, at) => `slurmstepd: error: *** JOB ${n} ON cn01 CANCELLED AT ${at} DUE TO TIME LIMIT ***\n`],
];

const moment = (time) => new Date(time).toISOString().slice(0, 19);

export function logText(seed) {
  let text = 'UserWarning: TypedStorage is deprecated\n';
  let at;
  for (let step = 1; text.length < LOG_BYTES; step++) {
    at = moment(NOW - WEEK_MS + step * 1000);
    const loss = (3 / Math.sqrt(step) + ((step * seed) % 97) / 1000).toFixed(4);
    text += `${at} INFO step ${step}/9000 loss=${loss} lr=3.0e-04 tokens/s=${41_000 + seed}\n`;
    if (step % 200 === 0) text += `Saved checkpoint to /scratch/ana/run${seed}/step_${step}.pt\n`;
  }
  return text + ENDINGS[seed % ENDINGS.length][1](seed, at);
}

export function makeLogs(scratch, jobs) {
  const folder = fs.mkdtempSync(path.join(scratch, 'logs-'));
  const logOf = (id) => path.join(folder, `slurm-${id}.out`);
  for (let id = 1; id <= jobs; id++) {
    if (id <= DISTINCT_LOGS) fs.writeFileSync(logOf(id), logText(id));
    else fs.linkSync(logOf(id % DISTINCT_LOGS || DISTINCT_LOGS), logOf(id));
  }
  return folder;
}

/** Stand-ins for `date` and `sacct` that serve a week of records. Their own time is part of the figure. */
export function makeAccounting(scratch, jobs, logs) {
  const bin = fs.mkdtempSync(path.join(scratch, 'bin-'));
  const records = Array.from({ length: jobs }, (_, at) => {
    const id = at + 1;
    const end = NOW - Math.floor((WEEK_MS * at) / jobs);
    const times = `${moment(end)}|${moment(end - 600_000)}|00:10:00`;
    const states =
      ENDINGS[id % ENDINGS.length][0] === 'time-limit'
        ? ['TIMEOUT|0:0', 'CANCELLED|0:15']
        : ['FAILED|1:0', 'FAILED|1:0'];
    const size = `8|cpu=8,gres/gpu=1,node=1|cn${id % 199}`;
    const owner = `user${id % 53}|${process.getuid()}|${logs}`;
    return `${id}|${times}|${states[0]}|train|${size}|${owner}\n${id}.batch|${times}|${states[1]}|batch|${size}|||\n`;
  });
  fs.writeFileSync(path.join(bin, 'records'), records.join(''));
  const programs = {
    date: `echo ${moment(NOW)}`,
    sacct: `echo >>"$0.calls"
      for arg; do case $arg in --helpformat) exit;; --jobs=*) ids=\${arg#*=};; --starttime=*) from=\${arg#*=};; --endtime=*) to=\${arg#*=};; esac; done
      echo 'JobID|End|Start|Elapsed|State|ExitCode|JobName|AllocCPUS|AllocTRES|NodeList|User|UID|WorkDir'
      [ -z "$ids" ] || { echo "$ids" | tr , '\\n' | sed 's/.*/^&[.|]/' | rg -Nf - '${bin}/records'; exit; }
      awk -F'|' -v from="$from" -v to="$to" '$2 < from { exit } $2 <= to' '${bin}/records'`,
  };
  for (const [name, body] of Object.entries(programs)) {
    fs.writeFileSync(path.join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  return { PATH: `${bin}:${process.env.PATH}` };
}
