import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { collect, diagnose } from '../../src/index.js';
import { scratchFolder } from '../support/cli.js';
import * as nf from './nextflow-logs.mjs';
import { factOf, groupsOf, reportOn, TIME_LIMIT } from './support.js';

const NOT_FOUND = '.command.sh: line 2: bwa: command not found';
const OOM =
  'slurmstepd: error: Detected 1 oom_kill event in StepId=8812.batch. Some of the step tasks have been OOM Killed.';
const IGNORED = 'Error is ignored';

const failing = (name, options = {}) =>
  nf.ran(name, options.code ?? 1) + nf.logged(nf.taskReport(name, options)) + nf.aborted('Process failed') + nf.GOODBYE;
const workFile = (name, file) => `work/${nf.folderOf(name)}/${file}`;

describe('.nextflow.log', () => {
  test("a task's quoted error is the cause, despite the goodbye, and its script is no evidence", async () => {
    const script = 'echo "ERROR: No space left on device"\nbwa mem ref.fa';
    const log =
      nf.opening() + nf.ran('TRIM (s1)') + failing('WGS:ALIGN (s1)', { code: 127, script, stderr: [NOT_FOUND] });
    const report = await reportOn({ '.nextflow.log': log });
    expect(report.subject).toMatchObject({
      label: 'Nextflow run calm_lichen',
      members: { byStatus: { completed: 1, failed: 1 } },
    });
    expect(groupsOf(report)).toEqual([['WGS:ALIGN', 'environment', ['s1']]]);
    expect(report.next.action).toMatch(/^Add bwa to the `conda`.* of process ALIGN .*-resume\.$/);
    expect(JSON.stringify(report)).not.toContain('No space');
  });

  test('a task with no known error is unknown, with its last words and the way to run it alone', async () => {
    const { cause, next, lastWords } = await reportOn({
      '.nextflow.log': nf.opening() + failing('QC (s1)', { stderr: ['Tidying up'] }),
    });
    expect([cause.category, lastWords.at(-1).text]).toEqual(['unknown', 'Tidying up']);
    expect(next.command).toBe(`cd ${nf.WORK}/${nf.folderOf('QC (s1)')} && bash .command.run`);
  });

  test('tasks of which nothing is quoted never outrank the one that is explained', async () => {
    const log = nf.opening() + nf.ran('A (s2)', 127) + nf.ran('A (s3)', 1) + nf.ran('A (s4)', 1);
    const { cause } = await reportOn({ '.nextflow.log': log + failing('A (s1)', { code: 127, stderr: [NOT_FOUND] }) });
    expect(cause.evidence[0].text).toBe(NOT_FOUND);
  });

  test('a retried task is ruled out', async () => {
    const retry = nf.ran('A (s1)', 137) + nf.noted('A (s1)', 137, 'Execution is retried (1)') + nf.ran('A (s1) ');
    const report = await reportOn({ '.nextflow.log': nf.opening() + retry + nf.GOODBYE });
    expect([report.outcome, report.cause, report.ruledOut.length]).toEqual(['succeeded', null, 1]);
  });

  test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])(
    '%s cancels the run, and the tasks that it kills are no cause',
    async (signal) => {
      const { cause, groups } = await reportOn({
        '.nextflow.log': nf.opening() + nf.ran('A (s1)', 143) + nf.aborted(signal),
      });
      expect([cause.category, groups]).toEqual(['cancelled', []]);
      expect(cause.summary).toContain(signal);
    },
  );

  test.each([
    [
      'nextflow.config:17',
      "Unable to parse config file: '/p/nextflow.config'\n\n  /groovy/script/Script0D: 17: Unexpected input: '{' @ line 17, column 5.",
    ],
    [
      'main.nf:3',
      'Script compilation error\n- file : /p/main.nf\n- cause: Invalid process definition @ line 3, column 1.',
    ],
    ['main.nf:40', '@unknown\ngroovy.lang.MissingPropertyException: Unknown variable\n\tat Script_1f.run(main.nf:40)'],
  ])('a slip at %s is configuration, with its line', async (place, message) => {
    const { cause } = await reportOn({ '.nextflow.log': nf.opening() + nf.launcher('ERROR', message) });
    expect(cause.category).toBe('config');
    expect(cause.owner.frame.endsWith(place)).toBe(true);
  });

  test('a refusal that is logged only for debugging is still a failure', async () => {
    const refusal = 'Operation aborted\nnextflow.exception.AbortOperationException: Cannot find script file: man.nf';
    const { cause } = await reportOn({ '.nextflow.log': nf.opening() + nf.launcher('DEBUG', refusal) });
    expect(cause.summary).toBe('Nextflow found no pipeline at man.nf.');
  });
});

describe('a project that has moved', () => {
  const ignored = (name, code) => nf.ran(name, code) + nf.noted(name, code, IGNORED);
  const PROJECT = {
    '.nextflow.log': nf.launcher('DEBUG', '$> nextflow log'),
    '.nextflow.log.1':
      nf.opening() +
      nf.ran('A (ok)') +
      ignored('A (s1)', 137) +
      ignored('A (s2)', 137) +
      ignored('A (s3)', 127) +
      nf.GOODBYE,
    '.nextflow.log.2': nf.opening('old_run') + failing('OLD (s1)'),
    [workFile('A (ok)', '.command.err')]: 'Segmentation fault\n',
    [workFile('A (s1)', '.command.log')]: `${OOM}\n`,
    [workFile('A (s2)', '.command.log')]: `${OOM}\n`,
    [workFile('A (s3)', '.command.err')]: `${NOT_FOUND}\n`,
    [workFile('A (s3)', '.command.log')]: `${NOT_FOUND}\n`,
  };

  test('gives its newest run, with the ignored tasks grouped from their own logs', async () => {
    const report = await reportOn(PROJECT);
    expect(groupsOf(report)).toEqual([
      ['A', 'host-oom', ['s1', 's2']],
      ['A', 'environment', ['s3']],
    ]);
    expect(report.next.action).toBe('Raise the `memory` directive of process A, and rerun with -resume.');
    expect(factOf(report, 'Ignored')).toContain('finished without 3 failed tasks');
  });

  test("is collected without any finished task's log, and replays alike", async () => {
    const folder = scratchFolder(PROJECT);
    const output = path.join(scratchFolder(), 'evidence');
    await collect([folder], { output, offline: true });
    expect(fs.existsSync(path.join(output, workFile('A (ok)', '.command.err')))).toBe(false);
    expect(groupsOf(await diagnose([output], { offline: true }))).toEqual(groupsOf(await reportOn(PROJECT)));
  });

  test('a link in place of a log does not lead out of the project', async () => {
    const outside = scratchFolder({ 'private.log': 'cat: private: Permission denied\n' });
    const folder = scratchFolder({
      '.nextflow.log': nf.opening() + failing('A (s1)'),
      [workFile('A (s1)', '.keep')]: '',
    });
    fs.symlinkSync(path.join(outside, 'private.log'), path.join(folder, workFile('A (s1)', '.command.err')));
    const { cause, missing } = await diagnose([folder], { offline: true });
    expect(cause.category).toBe('unknown');
    expect(missing[0].what).toContain('outside');
  });

  test('an exit status that Nextflow missed is read from .exitcode', async () => {
    const reason =
      'Process `A (s1)` terminated for an unknown reason -- Likely it has been terminated by the external system';
    const log = nf.opening() + failing('A (s1)', { code: '-', reason });
    const { cause } = await reportOn({ '.nextflow.log': log, [workFile('A (s1)', '.exitcode')]: '137' });
    expect(cause.category).toBe('killed');
  });

  test("a task's own folder is diagnosed as that task", async () => {
    const wrapper = "#!/bin/bash\n### ---\n### name: 'ALIGN (s1)'\n";
    const { cause } = await reportOn({ '.command.run': wrapper, '.exitcode': '127', '.command.err': `${NOT_FOUND}\n` });
    expect([cause.category, cause.unit]).toEqual(['environment', 'process ALIGN (s1)']);
  });
});

describe("the console, in a job's log", () => {
  const BEFORE = `${'staging a reference file\n'.repeat(2000)}`;
  const start = BEFORE + nf.banner() + nf.submitted('A (s1)');

  test("a task's time limit raises its directive, and not the job's", async () => {
    const { cause, next } = await reportOn({
      'job.out': `${start + nf.taskReport('A (s1)', { code: 140, stderr: [TIME_LIMIT.trim()] })}\nAll done\n`,
    });
    expect(cause.category).toBe('time-limit');
    expect(next.action).toContain('`time` directive of process A');
  });

  test("the job's own time limit is the job's, though an attempt was killed before it", async () => {
    const retry =
      '[4c/91be02] NOTE: Process `A (s1)` terminated with an error exit status (137) -- Execution is retried (1)\n';
    const { cause, next } = await reportOn({ 'job.out': start + retry + TIME_LIMIT });
    expect(cause.category).toBe('time-limit');
    expect(next.action).toMatch(/Start Nextflow again with -resume\.$/);
    expect(next.action).not.toContain('directive');
  });

  test('a command that fails after a finished run is the cause', async () => {
    const after = 'Completed at: 04-Mar-2025 11:00:00\nSucceeded   : 1\njob.sh: line 9: multiqc: command not found\n';
    const report = await reportOn({ 'job.out': start + after });
    expect([report.cause.category, factOf(report, 'Nextflow')]).toEqual(['environment', 'Its run finished.']);
  });

  test('an animated console repeats its error, which is one failure', async () => {
    const table = 'executor >  local (1)\n\x1b[2m[ab/cdef12]\x1b[m process > A (s1) [100%] 1 of 1, failed: 1 ✘\n';
    const error = nf.taskReport('A (s1)', { code: 127, stderr: [NOT_FOUND] }).replace('ERROR ~ ', '');
    const log = (nf.banner() + table + error + table + error).replaceAll('\n', '\r\n');
    expect(groupsOf(await reportOn({ 'nohup.out': log }))).toEqual([['A', 'environment', ['s1']]]);
  });

  test('of appended runs, the last is reported', async () => {
    const log = `${nf.banner('first_try') + nf.taskReport('A (s1)', { stderr: [NOT_FOUND] }) + nf.banner()}Completed at: 04-Mar-2025 11:00:00\n`;
    const report = await reportOn({ 'nohup.out': log });
    expect([report.outcome, report.subject.label]).toEqual(['succeeded', 'Nextflow run calm_lichen']);
  });

  test("the run's own log is followed to its task's Slurm record, and the advice doubles that job's memory", async () => {
    const name = 'ALIGN (s1)';
    const report = await reportOn({
      'slurm-7.out': nf.banner() + nf.taskReport(name, { code: 137 }),
      '.nextflow.log': nf.opening() + nf.ran(name, 137, 8812) + nf.logged(nf.taskReport(name, { code: 137 })),
      'sacct.txt': [
        'JobID|JobName|State|ExitCode|ReqMem|MaxRSS|NNodes',
        '7|head|FAILED|1:0|2G||1',
        '7.batch|batch|FAILED|1:0||300M|1',
        '8812|nf-ALIGN_(s1)|OUT_OF_MEMORY|0:125|6G||1',
        '8812.batch|batch|OUT_OF_MEMORY|0:125||6G|1\n',
      ].join('\n'),
    });
    expect([report.cause.category, report.cause.unit]).toEqual(['host-oom', 'process ALIGN (s1), batch job 8812']);
    expect(report.next.action).toContain("withName: 'ALIGN' { memory = '12 GB' }");
  });
});

test("a task's Slurm job says whose it was", async () => {
  const report = await reportOn({
    'sacct.txt': 'JobID|JobName|State|ExitCode|Timelimit\n8812|nf-WGS_ALIGN_(s1)|TIMEOUT|0:0|02:00:00\n',
  });
  expect(factOf(report, 'Task of')).toBe('Nextflow ran process WGS_ALIGN (s1) in this job.');
  expect(report.next.action).toContain('`time` directive');
});
