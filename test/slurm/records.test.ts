import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isJobId, isSlurmRecord, jobIdInName } from '../../src/platforms/slurm/records/recognise.js';
import { parseJobs, Records } from '../../src/platforms/slurm/records/records.js';
import { sacct } from './support.js';

const G = 1024 ** 3;
const corpus = (file) => fs.readFileSync(`test/corpus/slurm/${file}`, 'utf8');
const parse = (text) => parseJobs(text, 'records.txt');
const joined = (...texts) => {
  const records = new Records();
  for (const [index, text] of texts.entries()) records.add(text, `${index}.txt`);
  return records;
};

describe('tables', () => {
  const TABLE = corpus('completed-hides-oom-step/sacct.txt');
  const PIPES = 'JobID|JobName|State|ExitCode\n48229|asm|COMPLETED|0:0\n48229.1|assemble|OUT_OF_MEMORY|0:125\n';

  test.each([
    ['the default table', TABLE],
    ['a paste under a prompt', `[ana@login1 run]$ sacct -j 48229\n${TABLE}[ana@login1 run]$\n`],
    ['an indented paste', TABLE.replace(/^/gm, '    ')],
    ['a paste whose spaces were collapsed', TABLE.replace(/ +/g, ' ')],
    ['a paste with no-break spaces', TABLE.replaceAll(' ', '\u00a0')],
    ['a paste with colour codes', TABLE.replace(/.+/g, '\x1b[32m$&\x1b[0m')],
    ['headers in words', PIPES.replace('JobID', 'Job ID').replace('ExitCode', 'Exit Code')],
    ['a name with a line break', PIPES.replace('asm', 'a\nsm')],
    ['--parsable', PIPES.replaceAll('\n', '|\n')],
    ['--noheader', PIPES.slice(PIPES.indexOf('\n') + 1)],
    ['--delimiter', PIPES.replaceAll('|', ';')],
    ['a quoted CSV', PIPES.replace(/[^|\n]+/g, '"$&"').replaceAll('|', ',')],
    ['a Markdown table', PIPES.replace(/.+/g, (line) => `| ${line.replaceAll('|', ' | ')} |`)],
  ])('reads %s', (_, text) => {
    expect(isSlurmRecord(text)).toBe(true);
    const [job, ...others] = parse(text);
    expect(others).toEqual([]);
    expect(job).toMatchObject({ id: '48229', state: 'COMPLETED' });
    expect(job.steps.at(-1)).toMatchObject({ id: '48229.1', state: 'OUT_OF_MEMORY', exit: { signal: 125 } });
    expect(text.split('\n')[job.steps.at(-1).citation.line - 1]).toContain('OUT_OF_ME');
  });

  test('puts back cells that a pipe in a name or a command shifted', () => {
    const [job] = parse(sacct({ JobName: 'a|b|c', SubmitLine: 'sbatch --wrap zcat x | wc -l' }));
    expect(job).toMatchObject({
      name: 'a|b|c',
      workDir: '/data/run',
      cpus: 4,
      submitLine: 'sbatch --wrap zcat x | wc -l',
    });
  });

  test('counts the lines of a wrapped command as part of its row', () => {
    const text = sacct({ SubmitLine: 'sbatch --wrap cd x\nmake\necho error' }, { JobID: '700.batch' });
    expect(new Records().add(text, 'sacct.txt')).toMatchObject({ strayLines: 0, rows: { length: 2 } });
  });

  test('keeps steps with their job where long ids are cut', () => {
    const rows = [
      ['12345678', 'main', 'FAILED'],
      ['12345678.ba+', '', 'OUT_OF_ME+'],
      ['12345679_100', 'main', 'CANCELLED+'],
      ['12345679_10+', '', 'CANCELLED'],
    ].map(([id, partition, state]) => `${id.padEnd(12)} ${partition.padStart(10)} ${state.padStart(10)} `);
    const jobs = parse(
      ['       JobID  Partition      State ', '------------ ---------- ---------- ', ...rows].join('\n'),
    );
    expect(jobs.map(({ id, state, steps }) => [id, state, steps.length])).toEqual([
      ['12345678', 'FAILED', 1],
      ['12345679_100', 'CANCELLED', 1],
    ]);
    expect(jobs[0].steps[0].step).toBe('batch');
  });

  test.each([
    ['4000Mn', { bytes: 4000 * 1024 ** 2, per: 'node' }],
    ['2Gc', { bytes: 2 * G, per: 'cpu' }],
    ['62.50G', { bytes: 62.5 * G, per: 'job' }],
    ['0?', undefined],
    ['0n', undefined],
  ])('reads ReqMem %s', (ReqMem, memory) => {
    expect(parse(sacct({ ReqMem }))[0].memory).toEqual(memory);
  });

  test('reads GPUs, days, who cancelled, and waiting tasks', () => {
    const [job, waiting] = parse(
      sacct(
        {
          State: 'CANCELLED by 1005',
          Timelimit: '2-12:00:00',
          AllocTRES: 'cpu=4,gres/gpu:a100=2,gres/gpu=2,gres/gpumem=80G',
        },
        { JobID: '701_[1-7:3,12%2]', State: 'PENDING' },
      ),
    );
    expect(job).toMatchObject({ state: 'CANCELLED', cancelledBy: '1005', timeLimitSeconds: 216_000, gpus: 2 });
    expect(waiting.unstartedTasks).toEqual([1, 4, 7, 12]);
  });

  test('never throws on a damaged table', () => {
    const text = corpus('requeued-then-failed/sacct.txt') + TABLE + corpus('oom-batch-step/scontrol.txt');
    const place = fc.nat(text.length);
    fc.assert(
      fc.property(place, place, fc.string(), (from, to, put) =>
        Array.isArray(parse(`x${text.slice(0, from)}${put}${text.slice(to)}`)),
      ),
    );
  });
});

describe('attempts', () => {
  test('keeps each attempt with its own steps', () => {
    const [job] = parse(corpus('requeued-then-failed/sacct.txt'));
    expect([...job.earlier, job].map(({ state, steps }) => [state, steps[0].state])).toEqual([
      ['PREEMPTED', 'CANCELLED'],
      ['FAILED', 'FAILED'],
    ]);
  });

  test("drops another user's job that had the id before", () => {
    const [job] = parse(sacct({ User: 'bo', State: 'TIMEOUT', Submit: '2021-01-01T00:00:00' }, {}));
    expect(job).toMatchObject({ user: 'ana', state: 'FAILED', earlier: [] });
  });

  test('takes a new attempt from the controller before accounting has it', () => {
    const queued =
      'JobId=700 JobName=fit\n   JobState=PENDING Reason=BeginTime\n   Restarts=1\n   SubmitTime=2025-06-01T11:00:01\n';
    const [job] = joined(sacct({ State: 'PREEMPTED' }), queued).jobs;
    expect([job.earlier[0].state, job.state]).toEqual(['PREEMPTED', 'PENDING']);
  });

  test("takes the controller's word over accounting's stand-in for a new job", () => {
    const held = 'JobId=700 JobName=fit\n   UserId=ana(1001)\n   JobState=FAILED\n';
    expect(joined(sacct({ JobName: 'allocation', UID: '0' }), held).jobs).toMatchObject([{ name: 'fit', uid: 1001 }]);
  });

  test('prefers an ended record to one saved while the job ran', () => {
    const running = 'JobId=700 JobName=fit\n   JobState=RUNNING Reason=None\n   StdOut=/data/run/o.log\n';
    expect(joined(running, sacct({})).jobs).toMatchObject([{ state: 'FAILED', stdout: '/data/run/o.log' }]);
  });
});

describe('other commands', () => {
  test.each(['scontrol.txt', 'seff.txt'])('takes the true exit status from %s', (file) => {
    const { jobs } = joined(corpus('sigkill-not-oom/sacct.txt'), corpus(`sigkill-not-oom/${file}`));
    expect(jobs).toMatchObject([{ exit: { code: 137, isExact: true } }]);
  });

  test('reads scontrol on one line, with spaces in values', () => {
    const [job] = parse(
      'JobId=9 ArrayJobId=7 ArrayTaskId=2 JobName=my job JobState=FAILED MinMemoryCPU=2G WorkDir=/a b StdOut=/a b/o\n',
    );
    expect(job).toMatchObject({ id: '7_2', rawId: '9', name: 'my job', workDir: '/a b', memory: { per: 'cpu' } });
  });

  test('reads squeue, sinfo -R and sinfo', () => {
    const around = joined(
      'Sun Jun  1 10:00:00 2025\n JOBID PARTITION NAME USER STATE TIME TIME_LIMI NODES NODELIST(REASON)\n 5 main my job ana PENDING 0:00 1:00:00 1 (ReqNodeNotAvail, Reserved for maintenance)\n',
      corpus('node-fail-slurmd-stopped/sinfo.txt'),
      'PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\nmain*     up 2-00:00:00      4   idle cn[01-04]\n',
    ).surroundings();
    expect(around.jobs).toMatchObject([{ name: 'my job', reason: 'ReqNodeNotAvail, Reserved for maintenance' }]);
    expect(around.nodeNotes).toMatchObject([{ nodes: 'cn01', reason: 'Not responding' }]);
    expect(around.partitions).toMatchObject([{ name: 'main', maxSeconds: 172_800 }]);
  });

  test("does not believe 22.05's JSON that a failed job exited 0", () => {
    const [job] = parse(corpus('too-many-open-files/sacct.json'));
    expect(job).toMatchObject({ state: 'FAILED', exit: undefined, timeLimitSeconds: 3600, cpus: 1 });
    expect(job.steps[0]).toMatchObject({ step: 'batch', peakBytes: 15_372_288 });
  });

  test('reads the JSON of 23.11 and later, where numbers are objects and states are lists', () => {
    const number = (value) => ({ set: value !== undefined, infinite: false, number: value ?? 0 });
    const step = {
      step: { id: '72.0', name: 'a' },
      state: ['OUT_OF_MEMORY'],
      exit_code: { signal: { id: number(125) } },
    };
    const job = {
      job_id: 72,
      array: { job_id: 70, task_id: number(0) },
      state: { current: ['FAILED'] },
      exit_code: { return_code: number(3), signal: { id: number() } },
      required: { memory_per_cpu: number(), memory_per_node: number(2048) },
      time: { limit: number(90), elapsed: 4000 },
      steps: [step],
    };
    expect(parse(JSON.stringify({ jobs: [job] }))).toMatchObject([
      {
        id: '70_0',
        exit: { code: 3, signal: 0 },
        memory: { bytes: 2 * G, per: 'node' },
        timeLimitSeconds: 5400,
        elapsedSeconds: 4000,
        steps: [{ id: '70_0.0', state: 'OUT_OF_MEMORY' }],
      },
    ]);
  });
});

describe('recognising', () => {
  test.each([
    'Job ID: 700\nNode: n01\nState: starting\nstep 1\n',
    'JobId=700 JobName=fit\n   JobState=RUNNING Reason=None\n\nloading data\nstep 1\n',
    'JobID: 700 State: running\n',
    'checking JobID and State of 3 jobs\n',
  ])('leaves a log that starts with %j a log', (head) => {
    expect(isSlurmRecord(head)).toBe(false);
  });

  test('knows every form of id', () => {
    expect(['7', '7_2', '7_[1-3]', '7+1', '7.0', '7_2.batch', '7+1.0'].filter((id) => !isJobId(id))).toEqual([]);
    expect(['7.log', '7.out', '-7', 'a7'].filter(isJobId)).toEqual([]);
  });

  test('finds an id in the name of a log', () => {
    const names = ['a/slurm-7_2.out', 'fit.48163.err', 'fit.o48163', 'run3.log', '48163/run.log'];
    expect(names.map(jobIdInName)).toEqual(['7_2', '48163', '48163', undefined, undefined]);
  });
});
