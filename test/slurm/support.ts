import fs from 'node:fs';
import path from 'node:path';
import { diagnose } from '../../src/features/diagnose/diagnose.js';
import { scratchFolder } from '../support/cli.js';
import { inProcess } from '../support/in-process.js';

const JOB = {
  JobID: '700',
  State: 'FAILED',
  ExitCode: '1:0',
  JobName: 'fit',
  Submit: '2025-06-01T09:59:00',
  Start: '2025-06-01T10:00:00',
  End: '2025-06-01T11:00:00',
  Elapsed: '01:00:00',
  Timelimit: '04:00:00',
  JobIDRaw: '',
  User: 'ana',
  UID: String(process.getuid()),
  Partition: 'main',
  ReqMem: '8G',
  MaxRSS: '',
  TotalCPU: '',
  AllocCPUS: '4',
  NNodes: '1',
  NTasks: '',
  NodeList: 'n01',
  AllocTRES: 'billing=4',
  Reason: 'None',
  WorkDir: '/data/run',
  StdOut: '',
  SubmitLine: 'sbatch job.sh',
};
const JOB_ONLY = {
  Timelimit: '',
  User: '',
  UID: '',
  Partition: '',
  ReqMem: '',
  Reason: '',
  WorkDir: '',
  SubmitLine: '',
};

/** What `sacct -P` prints for these rows, each of which changes an ordinary failed job or one of its steps. */
export function sacct(...rows) {
  const full = rows.map((row) => ({ ...JOB, ...(row.JobID?.includes('.') && JOB_ONLY), ...row }));
  return `${[Object.keys(JOB), ...full.map(Object.values)].map((cells) => cells.join('|')).join('\n')}\n`;
}

/** A line each `every` seconds from the job's start. */
export function timedLines(count, every, textOf, start = JOB.Start) {
  const lineAt = (_, index) => {
    const time = new Date(Date.parse(`${start}Z`) + (index + 1) * every * 1000);
    return `${time.toISOString().slice(0, 19).replace('T', ' ')} ${textOf(index + 1)}\n`;
  };
  return Array.from({ length: count }, lineAt).join('');
}

export const diagnoseSaved = (files, options) => diagnose(scratchFolder(files), { offline: true, ...options });

export const factOf = ({ facts }, label) => facts.find((fact) => fact.label === label)?.value;

/**
 * Stands shell scripts in for Slurm's commands, on a PATH that has no real ones. A string is what the command
 * prints; `{ script }` is its body.
 */
export function fakeSlurm(commands) {
  const bin = scratchFolder();
  for (const [name, answer] of Object.entries(commands)) {
    fs.writeFileSync(path.join(bin, `${name}.txt`), answer.script ? '' : answer);
    const body = answer.script ?? `exec /bin/cat "${bin}/${name}.txt"`;
    fs.writeFileSync(path.join(bin, name), `#!/bin/sh\necho "${name} $*" >> "${bin}/calls"\n${body}\n`, {
      mode: 0o755,
    });
  }
  const run = (args, options) => inProcess(args, { ...options, env: { PATH: bin, TZ: 'UTC', ...options?.env } });
  return {
    bin,
    run,
    report: async (args, options) => JSON.parse((await run([...args, '--json'], options)).stdout),
    calls: () => (fs.existsSync(`${bin}/calls`) ? fs.readFileSync(`${bin}/calls`, 'utf8').trim().split('\n') : []),
  };
}

export const FORGETFUL = { script: 'echo "slurm_load_jobs error: Invalid job id specified" >&2; exit 1' };
