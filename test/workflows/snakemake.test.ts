import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/index.js';
import { scratchFolder } from '../support/cli.js';
import { factOf, groupsOf, reportOn, TIME_LIMIT } from './support.js';

const OWN_LOG = '.snakemake/log/2025-03-04T101500.000001.snakemake.log';
const STAMP = '[Tue Mar  4 10:15:02 2025]\n';
const PLAN = 'Building DAG of jobs...\nJob stats:\ntotal        3\n\nSelect jobs to execute...\n';
const EXITING = 'Exiting because a job execution failed. Look above for error message\n';
const KILLED = '/usr/bin/bash: line 1: 40112 Killed                  align\n';
const OOM =
  'slurmstepd: error: Detected 1 oom_kill event in StepId=7.batch. Some of the step tasks have been OOM Killed.\n';

const fields = (all) =>
  Object.entries(all)
    .map(([name, value]) => `    ${name}: ${value}\n`)
    .join('');
const start = (jobid, more = {}) =>
  `${STAMP}rule align:\n${fields({ input: `in/s${jobid}.fq`, output: `out/s${jobid}.bam`, jobid, wildcards: `sample=s${jobid}`, ...more })}\n`;
const failure = (jobid, more = {}, script = 'align') =>
  `${STAMP}Error in rule align:\n${fields({ ...more, jobid })}    shell:\n        ${script}\n        (command exited with non-zero exit code)\n\n`;
const finished = (jobid, done) => `${STAMP}Finished jobid: ${jobid} (Rule: align)\n${done} of 3 steps (9%) done\n`;

describe('errors in the workflow', () => {
  test.each([
    ['5', "NameError in line 12 of /p/Snakefile:\nname 'x' is not defined\n", 'config'],
    ['7', 'SyntaxError in file /p/Snakefile, line 12:\ninvalid syntax\n', 'config'],
    ['9', `ModuleNotFoundError in file "/p/Snakefile", line 12:\nNo module named 'pandas'\n`, 'environment'],
  ])('release %s: an exception in the Snakefile, with its line', async (_, log, category) => {
    const { cause } = await reportOn({ [OWN_LOG]: log });
    expect([cause.category, cause.owner.frame, cause.evidence[0].line]).toEqual([category, '/p/Snakefile:12', 2]);
  });

  test.each([
    'MissingInputException in line 4 of /p/Snakefile:\nMissing input files for rule sort:\na.bam\nb.bam\n',
    'MissingInputException in rule sort in file /p/Snakefile, line 4:\nMissing input files for rule sort:\n    output: c.bam\n    affected files:\n        a.bam\n        b.bam\n',
  ])('missing inputs are named', async (error) => {
    const { cause } = await reportOn({ 'run.out': `Building DAG of jobs...\n${error}` });
    expect(cause.summary).toMatch(/^Rule sort needs a.bam, b.bam, which/);
  });

  test("an input function's exception is told, and what the job's script prints after it is not", async () => {
    const error = "InputFunctionException in line 9 of Snakefile:\nError:\n  KeyError: 's9'\nWildcards:\n  sample=s9\n";
    const { cause } = await reportOn({
      'run.out': `Building DAG of jobs...\n${error}Copying\ncp: cannot stat 'x': No such file or directory\n`,
    });
    expect([cause.category, cause.summary]).toEqual([
      'config',
      "Snakemake could not plan the workflow: KeyError: 's9'",
    ]);
  });

  test.each([
    [
      "WildcardError in line 9 of /p/Snakefile:\nWildcards in input files cannot be determined from output files: (rule a, line 9, /p/Snakefile)\n'lane'",
      /output files: 'lane'.*in its output too/,
    ],
    [
      'WorkflowError in line 1 of /p/Snakefile:\nWorkflow defines configfile config.yaml but it is not present or accessible.',
      /Create config\.yaml, or start Snakemake in/,
    ],
    [
      'WorkflowError:\nFailed to open source file /p/rules/envs/a.yaml',
      /`conda:`.* starts from the folder of the file/,
    ],
    [
      `Traceback (most recent call last):\n  File "/e/site-packages/snakemake/deployment/conda.py", line 168, in _get_content\n    return read()\nFileNotFoundError: [Errno 2] No such file or directory: '/p/rules/envs/a.yaml'`,
      /Create \/p\/rules\/envs\/a\.yaml, or correct the rule's `conda:`/,
    ],
    [
      "WorkflowError in line 5 of /p/Snakefile:\n'Wildcards' object has no attribute 'lane'",
      /Put \{lane\} in the rule's output/,
    ],
    ['AmbiguousRuleException:\nRules a and b are ambiguous for the file x.bam.', /`ruleorder:`/],
    ['IndentationError in file <tokenize>, line 92:\nunindent does not match', /line 92 of the workflow's script/],
  ])('%j names the thing to change', async (error, words) => {
    const { cause, next } = await reportOn({ 'run.out': `Building DAG of jobs...\n${error}\n` });
    expect(`${cause.summary} ${next.action}`).toMatch(words);
  });

  test('a missing output is named, with its job', async () => {
    const error =
      'MissingOutputException in rule align in file "/p/Snakefile", line 4:\nJob 2 completed successfully, but some output files are missing. Missing files after 5 seconds:\nout/s2.bam (missing locally, parent dir contents: )\n';
    const report = await reportOn({ 'run.out': PLAN + start(1) + start(2) + error + finished(1, 1) + EXITING });
    expect(groupsOf(report)).toEqual([['align', 'missing-file', ['sample=s2']]]);
    expect(report.cause.summary).toContain('did not write out/s2.bam.');
  });
});

describe('failed jobs', () => {
  test("each job's log: is followed in the newest run, also when the project has moved", async () => {
    const job = (id) =>
      start(id) + failure(id, { log: `/old/proj/logs/s${id}/err.log (check log file(s) for error details)` });
    const report = await reportOn({
      '.snakemake/log/2025-03-01T090000.000001.snakemake.log': 'NameError in line 1 of /p/Snakefile:\nold\n',
      [OWN_LOG]: PLAN + job(1) + job(2) + job(3) + EXITING,
      '.snakemake/log/2025-03-05T090000.000001.snakemake.log': 'Building DAG of jobs...\nUnlocked working directory.\n',
      'logs/s1/err.log': 'bash: align: command not found\n',
      'logs/s2/err.log': 'cat: in/s2.fq: No such file or directory\n',
      'logs/s3/err.log': 'cat: in/s3.fq: No such file or directory\n',
    });
    expect(groupsOf(report)).toEqual([
      ['align', 'missing-file', ['sample=s2', 'sample=s3']],
      ['align', 'environment', ['sample=s1']],
    ]);
  });

  test('a log: outside the project, or one that a later run wrote, is not read', async () => {
    const outside = scratchFolder({ 'a.log': 'cat: x: Permission denied\n' });
    const log = PLAN + start(1) + failure(1, { log: `${outside}/a.log, logs/b.log` }) + EXITING;
    const folder = scratchFolder({ [OWN_LOG]: log, 'logs/b.log': 'cat: x: Permission denied\n' });
    fs.utimesSync(path.join(folder, OWN_LOG), 1e9, 1e9);
    const { cause, missing } = await diagnose([folder], { offline: true });
    expect(cause.category).toBe('unknown');
    expect(missing.map(({ what }) => what).join()).toMatch(/outside.*written again/);
  });

  test("jobs that print side by side each get the line that names their file, and a script's text is no error", async () => {
    const said = 'cat: in/s1.fq: Permission denied\ncat: in/s2.fq: No such file or directory\n';
    const script = 'set -e\nfalse || echo "Error: No space left on device"';
    const report = await reportOn({
      'run.out': PLAN + start(1) + start(2) + said + failure(2, {}, script) + failure(1) + EXITING,
    });
    expect(groupsOf(report)).toEqual([
      ['align', 'missing-file', ['sample=s2']],
      ['align', 'permission', ['sample=s1']],
    ]);
  });

  test('a file that its command sends its errors to is its log', async () => {
    const log = PLAN + start(1) + failure(1, {}, 'align > out/s1.log 2>&1') + EXITING;
    expect((await reportOn({ [OWN_LOG]: log })).next.action).toMatch(/^Read out\/s1\.log/);
    const { cause } = await reportOn({ [OWN_LOG]: log, 'out/s1.log': 'bash: align: command not found\n' });
    expect(cause.category).toBe('environment');
  });

  test('a script that is missing is no fallout of the kill before it', async () => {
    const lacking = 'run.sh: line 3: bin/plot.R: No such file or directory\n';
    const { cause, fallout } = await reportOn({
      'job.out': PLAN + start(1) + KILLED + lacking + failure(1) + EXITING + OOM,
    });
    expect(cause.category).toBe('host-oom');
    expect(JSON.stringify(fallout)).not.toContain('plot.R');
  });

  test('release 9 repeats each failure at its end', async () => {
    const { subject } = await reportOn({ 'run.out': PLAN + start(1) + failure(1) + EXITING + failure(1) });
    expect(subject.members.byStatus).toEqual({ failed: 1, 'not started': 2 });
  });

  test('a log that --show-failed-logs quotes is read', async () => {
    const quoted = 'Logfile logs/a.log:\n==========\nbash: align: command not found\n==========\n';
    const { cause } = await reportOn({ 'run.out': `${PLAN + start(1) + failure(1).trimEnd()}\n${quoted}${EXITING}` });
    expect(cause.category).toBe('environment');
  });

  test('a job that never finished is the one that failed, when nothing says so', async () => {
    const report = await reportOn({ [OWN_LOG]: PLAN + start(1) + start(2) + finished(1, 1) + EXITING });
    expect(groupsOf(report)).toEqual([['align', 'unknown', ['sample=s2']]]);
  });
});

describe('an old .snakemake folder', () => {
  const OLD = PLAN + start(1) + failure(1) + EXITING;
  const FULL = "cp: cannot create regular file 'x': No space left on device\n";
  test.each([
    ['slurm-8812.out', FULL, 'disk-full'],
    ['logs/train-8812.err', FULL, 'disk-full'],
    ['notes.log', FULL, 'unknown'],
    ['logs/align-8812.out', `Building DAG of jobs...\n${start(0) + FULL + failure(0)}`, 'unknown'],
  ])('yields only to a later job that is not its own: %s', async (name, text, category) => {
    const folder = scratchFolder({ [OWN_LOG]: OLD, [name]: text });
    fs.utimesSync(path.join(folder, OWN_LOG), 1e9, 1e9);
    expect((await diagnose([folder], { offline: true })).cause.category).toBe(category);
  });
});

describe('on a cluster', () => {
  test("the Slurm executor's verdict raises the rule's runtime", async () => {
    const message =
      "SLURM-job '8812' failed, SLURM status is: 'TIMEOUT'. For further error details see the cluster/cloud log";
    const log = PLAN + start(1, { resources: 'mem_mb=1000, runtime=90' }) + failure(1, { message }) + EXITING;
    const { cause, next } = await reportOn({ 'run.out': log });
    expect(cause.category).toBe('time-limit');
    expect(next.action).toContain('`runtime` from 1h 30m to 180 minutes under `resources:` in rule align');
  });

  test("the child's log is found by its id, and Snakemake's own run in it is read", async () => {
    const thrown = "RuleException:\nKeyError in file /p/Snakefile, line 9:\n'depth'\n";
    const { cause } = await reportOn({
      [OWN_LOG]: `${PLAN + start(1)}Submitted job 1 with external jobid 'Submitted batch job 8812'.\n${failure(1) + EXITING}`,
      'logs/slurm/align-8812.out': `Building DAG of jobs...\n${start(0) + thrown + failure(0) + EXITING}`,
    });
    expect([cause.summary, cause.owner.frame]).toEqual(["KeyError: 'depth'", '/p/Snakefile:9']);
  });

  test("a group's jobs share its batch job, and its restart is theirs alone", async () => {
    const indented = (text) => text.replace(/^(?=.)/gm, '    ');
    const submitted = 'Job 1b211f87-e785 has been submitted with SLURM jobid 8812 (log: logs/group.log).\n';
    const group = `${PLAN}Provided remote nodes: 4\n${start(1) + failure(1) + indented(start(2)) + submitted + indented(failure(2))}`;
    const files = { 'logs/group.log': OOM };
    expect(groupsOf(await reportOn({ ...files, [OWN_LOG]: group }))[0]).toEqual(['align', 'host-oom', ['sample=s2']]);
    const restarted = await reportOn({ ...files, [OWN_LOG]: `${group}Trying to restart job 1b211f87-e785.\n` });
    expect(groupsOf(restarted)).toEqual([['align', 'unknown', ['sample=s1']]]);
  });

  test('a refused submission points at the resources of its rule', async () => {
    const refusal =
      'sbatch: error: Batch job submission failed: Invalid partition name specified\nError submitting jobscript (exit code 1):\n';
    const { cause, next } = await reportOn({ 'run.out': PLAN + start(1) + refusal + EXITING });
    expect(cause.category).toBe('config');
    expect(next.action).toContain('`resources:` of rule align');
  });

  test("a child that ran out of memory gets its rule's memory raised, and not the controller's", async () => {
    const folder = 'test/fixtures/snakemake-child-oom';
    const { subject, cause, next } = await diagnose([`${folder}/evidence`, `${folder}/child`], { offline: true });
    expect([subject.label, cause.category, cause.unit]).toEqual([
      'Job 48155 (smk)',
      'host-oom',
      'rule big, batch job 48161',
    ]);
    expect([next.action.includes('in rule big'), next.command]).toEqual([true, undefined]);
    expect(factOf(await diagnose([`${folder}/child`], { offline: true }), 'Task of')).toContain('rule big');
  });
});

describe("inside a job's log", () => {
  test("a local job shares that job's memory", async () => {
    const { cause, next } = await reportOn({ 'job.out': PLAN + start(1) + KILLED + failure(1) + EXITING + OOM });
    expect([cause.category, cause.unit]).toEqual(['host-oom', 'rule align (sample=s1)']);
    expect(next.action).not.toContain('mem_mb');
  });

  test('the time limit is the cause of the failures that follow it, and of none before it', async () => {
    const stopped = `${PLAN + start(1) + TIME_LIMIT}Will exit after finishing currently running jobs (scheduler).\n${failure(1)}`;
    expect((await reportOn({ 'job.out': stopped })).cause.category).toBe('time-limit');
    const waited = `${PLAN + start(1) + start(2)}cat: in/s1.fq: Permission denied\n${failure(1) + TIME_LIMIT}`;
    const { cause, otherFaults } = await reportOn({ 'job.out': waited });
    expect([cause.category, otherFaults[0].evidence.text]).toEqual(['permission', TIME_LIMIT.trim()]);
  });

  test("a job's death that was made good is no fault, but a later command's is", async () => {
    const run = `${PLAN + start(1) + KILLED + failure(1)}Trying to restart job 1.\n${start(1) + finished(1, 3)}`;
    expect(await reportOn({ 'job.out': run })).toMatchObject({ outcome: 'succeeded', cause: null });
    const { cause } = await reportOn({
      'job.out': `${run}cp: cannot create regular file 'x': No space left on device\n`,
    });
    expect(cause.category).toBe('disk-full');
  });

  test.each(['Building DAG of jobs...\nCreating report...\n', `${PLAN + start(1)}This was a dry-run (flag -n).\n`])(
    'a report or a dry run after a failed run does not hide it',
    async (after) => {
      const run = `${PLAN + start(1)}cat: in/s1.fq: Permission denied\n${failure(1) + EXITING}Complete log: a.log\n`;
      expect(groupsOf(await reportOn({ 'job.out': run + after }))).toEqual([['align', 'permission', ['sample=s1']]]);
    },
  );

  test("a failed job's script, whose steps seem to start again, does not cut the run in two", async () => {
    const script = (length) => Array.from({ length }, (_, at) => `echo Step ${at + 1}\nalign in.fq`).join('\n');
    const attempt = (length) => start(1) + failure(1, {}, script(length));
    const report = await reportOn({
      'job.out': `${PLAN + attempt(9)}Trying to restart job 1.\n${attempt(20) + EXITING}`,
    });
    expect(report.otherRuns).toBeUndefined();
  });

  test("a tool's own closing line does not end the run", async () => {
    const report = await reportOn({ 'job.out': `${PLAN + start(1)}Job completed successfully\n` });
    expect([report.outcome, factOf(report, 'Under way')]).toEqual(['unknown', '1 of align.']);
  });

  test('a run that was killed is told from the next one, and from a `run:` job that opens alike', async () => {
    const nested = `${PLAN + start(1)}Building DAG of jobs...\nSelect jobs to execute...\n${failure(1) + EXITING}`;
    expect(groupsOf(await reportOn({ 'job.out': nested }))).toEqual([['align', 'unknown', ['sample=s1']]]);
    const locked = `${PLAN + start(1)}Building DAG of jobs...\nLockException:\nError: Directory cannot be locked. Please make sure\n`;
    const report = await reportOn({ 'job.out': locked });
    expect([report.next.command, report.otherRuns]).toEqual([
      'snakemake --unlock',
      [{ label: 'Snakemake run from job.out:1', outcome: 'unknown', category: null }],
    ]);
  });
});
