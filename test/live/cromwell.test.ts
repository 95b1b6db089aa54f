import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { firstfault, scratchFolder } from '../support/cli.js';
import { startStandIn, uuid } from '../support/terra-stand-in.mjs';
import { startSlurmLab } from './support/slurm-lab.js';

const CANNOT_HOST = 77;
const PORT = process.env.CROMWELL_PORT ?? '8000';
const SERVER = `http://127.0.0.1:${PORT}`;
const PREFIX = process.env.CROMWELL_PREFIX ?? '/opt/lab-cromwell';
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'firstfault-cromwell-'));
const lab = { env: { ...process.env, CROMWELL_DIR: folder, CROMWELL_PORT: PORT }, encoding: 'utf8' };

const task = (name, inputs, command, outputs = '') =>
  `task ${name} {\n input { ${inputs} }\n command <<<\n${command}\n >>>\n output { ${outputs} }\n runtime { memory: "2 GB" }\n}\n`;

const SCATTER = `version 1.0
workflow Cohort { scatter (name in ["ann", "ben", "cat", "dan", "eve"]) { call Unpack { input: sample = name } } }
${task(
  'Unpack',
  'String sample',
  `set -euo pipefail
case ~{sample} in
  ben|dan) seq 9999 | gzip | head -c 500 > ~{sample}.gz || true; gzip -d ~{sample}.gz ;;
  eve) seq 9999 > /dev/full ;;
esac`,
)}`;

const HIDDEN = `version 1.0
workflow Depth { call Extract { input: n = 1 } call Mean { input: table = Extract.table } }
${task('Extract', 'Int n', 'no-such-extractor ~{n} | sort > depth.tsv', 'File table = "depth.tsv"')}
${task('Mean', 'File table', 'set -e\nrows=$(wc -l < ~{table})\nexpr 100 / $rows')}`;

const INNER = `version 1.0
workflow Inner { input { Int n } call Read { input: n = n } }
${task('Read', 'Int n', 'if [ ~{n} = 1 ]; then cat /no/such/reference.fa; fi')}`;

/** Cromwell runs the inner scatter as a subworkflow too. */
const NESTED = `version 1.0
import "inner.wdl" as inner
workflow Outer { scatter (i in [0, 1]) { scatter (j in [0]) { call inner.Inner { input: n = i + j } } } }`;

/** Cromwell takes imports as a zip archive, which git can write. */
function zipOfImports() {
  const git = (...args) => execFileSync('git', args, { cwd: folder });
  fs.writeFileSync(path.join(folder, 'inner.wdl'), INNER);
  git('init', '--quiet');
  git('add', 'inner.wdl');
  return new Blob([git('archive', '--format=zip', git('write-tree').toString().trim())]);
}

async function runWorkflow(source) {
  const body = new FormData();
  body.set('workflowSource', source);
  if (source === NESTED) body.set('workflowDependencies', zipOfImports());
  body.set('workflowOptions', '{"workflow_failure_mode":"ContinueWhilePossible"}');
  const { id } = await (await fetch(`${SERVER}/api/workflows/v1`, { method: 'POST', body })).json();
  for (;;) {
    await sleep(1000);
    const { end } = await (await fetch(`${SERVER}/api/workflows/v1/${id}/metadata?includeKey=end`)).json();
    if (end) return id;
  }
}

const JAVA = [`${PREFIX}/bin/java`, '-Xmx700m', '-XX:TieredStopAtLevel=1', '-Dconfig.file=run.conf'];
const RUN = [...JAVA, '-jar', `${PREFIX}/share/cromwell/cromwell.jar`, 'run', 'main.wdl', '-o', 'options.json'];

/** The files of a project. Like the server, the run looks up no image and fetches no import. */
const project = (wdl, backend) => ({
  'main.wdl': wdl,
  'options.json': '{"workflow_failure_mode":"ContinueWhilePossible"}',
  'run.conf': `include required(classpath("application"))
docker.hash-lookup.enabled = false
languages.WDL.http-allow-list { enabled = true, allowed-http-hosts = [] }
engine.filesystems.http.enabled = false
backend.providers.Local.config { script-epilogue = "", submit-docker = null, kill-docker = null }
${backend}`,
});

const ON_SLURM = `backend.providers.Local.config {
  run-in-background = false
  exit-code-timeout-seconds = 5
  runtime-attributes = "Int memory_mb = 64"
  submit = "sbatch -J \${job_name} -D \${cwd} -o \${out} -e \${err} --mem=\${memory_mb} --wrap '/bin/bash \${script}'"
  kill = "scancel \${job_id}"
  check-alive = "squeue -h -j \${job_id} | grep -q ."
  job-id-regex = "Submitted batch job (\\\\d+).*"
}`;

const HUNGRY = `version 1.0
workflow Cohort { scatter (size in [1, 400]) { call Load { input: size = size } } }
${task('Load', 'Int size', 'set -e\nhead -c ~{size}M /dev/zero | tail > /dev/null').replace('2 GB', '64 MB')}`;

const slurm = startSlurmLab();
const standIn = await startStandIn();
const started = spawnSync('bash', ['labs/cromwell-up.sh'], lab);
if (started.status === CANNOT_HOST) process.stderr.write(`\n!!! LIVE CROMWELL TESTS ARE SKIPPED: ${started.stderr}\n`);

describe.skipIf(started.status === CANNOT_HOST)('on a real Cromwell', () => {
  const ids = {};
  const run = (...args) => firstfault(args, { env: standIn.env });
  const report = async (...args) => JSON.parse((await run(...args, '--json')).stdout);

  beforeAll(async () => {
    expect(started.status, started.stderr).toBe(0);

    const [scatter, hidden, deep, invalid] = await Promise.all(
      [SCATTER, HIDDEN, NESTED, 'version 1.0\nworkflow W { call Absent }'].map(runWorkflow),
    );
    Object.assign(ids, { scatter, hidden, deep, invalid });
  });

  afterAll(() => {
    standIn.close();
    execFileSync('bash', ['labs/cromwell-down.sh'], lab);
    fs.rmSync(folder, { recursive: true });
  });

  test('a failing scatter is grouped by cause', async () => {
    const { groups, subject } = await report('--cromwell', SERVER, ids.scatter);
    expect(subject.members.byStatus).toEqual({ Done: 2, Failed: 3 });
    expect(groups.map(({ category, members }) => [category, members.map(({ sample }) => sample)])).toEqual([
      ['input-data', ['ben', 'dan']],
      ['disk-full', ['eve']],
    ]);
  });

  test('a failure two subworkflows down is found, and replays from a collected folder', async () => {
    const { cause } = await report('--cromwell', SERVER, ids.deep);
    expect(cause).toMatchObject({ category: 'missing-file', unit: 'Read shard 1.0' });
    const evidence = path.join(scratchFolder(), 'evidence');
    await run('collect', '--cromwell', SERVER, ids.deep, '-o', evidence);
    expect((await report(evidence, '--offline')).cause).toMatchObject({ summary: cause.summary, unit: cause.unit });
  });

  test('a fault in a call marked Done is the cause', async () => {
    expect((await report('--cromwell', SERVER, ids.hidden)).cause).toMatchObject({
      category: 'environment',
      unit: 'Extract',
    });
  });

  test('an invalid WDL and a wrong id each get their answer, and no id means a failed workflow', async () => {
    expect((await report('--cromwell', SERVER, ids.invalid)).cause.category).toBe('config');
    expect(await run('--cromwell', SERVER, uuid(1))).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('knows no workflow'),
    });
    expect((await report('--cromwell', SERVER)).outcome).toBe('failed');
    expect(standIn.requests).toEqual([]);
  });

  test('`cromwell run` gives the same groups from its project, its folders and its console', async () => {
    const cwd = scratchFolder(project(SCATTER, ''));
    const { stdout } = spawnSync(RUN[0], RUN.slice(1), { cwd });
    fs.writeFileSync(`${cwd}/run.out`, stdout);
    const alone = `${scratchFolder({ 'run.out': stdout })}/run.out`;
    const groupsOf = async (...args) =>
      (await report(...args)).groups.map(({ category, members }) => [
        category,
        members.map(({ id, sample }) => `${id} ${sample}`),
      ]);
    const expected = await groupsOf('--cromwell', SERVER, ids.scatter);
    for (const target of [cwd, `${cwd}/cromwell-executions`, alone]) expect(await groupsOf(target)).toEqual(expected);
    await run('collect', cwd, '-o', `${cwd}-evidence`);
    expect(await groupsOf(`${cwd}-evidence`, '--offline')).toEqual(expected);
    fs.rmSync(`${cwd}-evidence`, { recursive: true });
  }, 400_000);

  test.skipIf(!slurm)(
    "a call that Slurm ran is diagnosed with its job's records, and the job knows its call",
    async () => {
      const cwd = slurm.folder(project(HUNGRY, ON_SLURM));
      const { stdout } = await slurm.run(RUN, { cwd });
      const id = /Load:1:1\]: job id: (\d+)/.exec(stdout)?.[1];
      expect(id, stdout).toBeDefined();
      await slurm.waitFor(id);
      const ask = async (target) => JSON.parse((await slurm.firstfault([target, '--json'], { cwd })).stdout);
      const [workflow, job] = [await ask('.'), await ask(id)];
      expect(workflow.facts).toContainEqual({ label: 'Job', value: expect.stringContaining(id) });
      expect(job.facts[0].value).toContain('Load shard 1');
      for (const { cause, next } of [workflow, job]) {
        expect(cause.category).toBe('host-oom');
        expect(cause.confidence).not.toBe('possible');
        expect(next).toEqual(expect.not.objectContaining({ command: expect.anything() }));
        expect(next.action).toMatch(/^In Load, .*`memory`/);
      }
    },
    400_000,
  );
});
