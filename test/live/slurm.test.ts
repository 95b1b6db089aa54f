import { describe, test } from 'vitest';
import { LAB_USER, startSlurmLab } from './support/slurm-lab.js';

const lab = startSlurmLab();

/** tail holds a line with no end in memory. */
const HOG = 'head -c 300M /dev/zero | tail -n 1 > /dev/null';
const SMALL = '--mem=50M';

async function diagnose(args, options) {
  const { stdout, stderr, status } = await lab.firstfault([...args, '--json'], options);
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

const factOf = ({ facts }, label) => facts.find((fact) => fact.label === label)?.value;

describe.skipIf(!lab).concurrent('real Slurm jobs, diagnosed by their owner', { timeout: 300_000 }, () => {
  test('a time limit, with the --time that the pace calls for', async ({ expect }) => {
    const script = 'for i in $(seq 300); do echo "$(date "+%F %T") step $i/300"; sleep 1; done';
    const { id } = await lab.runJob(script, { args: [SMALL, '--time=1'] });
    const { cause, next } = await diagnose([id]);
    expect(cause.category).toBe('time-limit');
    expect(next.command).toMatch(/sbatch --mem=50M --time=00:(0[6-9]|1\d):00 job.sh$/);
  });

  test('out of memory, by id and from its evidence folder, and the advice cures it', async ({ expect }) => {
    // The lab's accounting outlives a run of the tests, and the cured job would be the next run's last good one.
    const name = `a|b${process.pid}`;
    const { id, folder } = await lab.runJob(HOG, { args: ['--mem=200M', `--job-name=${name}`] });
    const live = await diagnose([id], { env: { SLURM_TIME_FORMAT: 'relative', SACCT_FORMAT: 'JobName' } });
    expect(live).toMatchObject({ subject: { label: `Job ${id} (${name})` }, cause: { category: 'host-oom' } });

    await lab.firstfault(['collect', id, '-o', `${folder}/evidence`]);
    const saved = await diagnose([`${folder}/evidence`, '--offline']);
    expect([saved.cause.summary, saved.facts, saved.next]).toEqual([live.cause.summary, live.facts, live.next]);

    const [again] = /\d+/.exec((await lab.run(['sh', '-c', live.next.command])).stdout);
    await lab.waitFor(again);
    expect((await diagnose([again])).outcome).toBe('succeeded');
  });

  test('exit 127 in a separate stderr, by id and from the log alone', async ({ expect }) => {
    const args = [SMALL, '--output=logs/%x-%8j.%N.out', '--error=logs/%j.err'];
    const { id, folder } = await lab.runJob('echo start\nno-such-aligner reads.fq', {
      args,
      files: { 'logs/.keep': '' },
    });
    for (const target of [id, `${folder}/logs/${id}.err`]) {
      const { subject, cause } = await diagnose([target]);
      expect([subject.kind, cause.category]).toEqual(['slurm-job', 'environment']);
      expect(cause.evidence[0].text).toContain('no-such-aligner: command not found');
    }
  });

  test('a mixed array, and one of its tasks', async ({ expect }) => {
    const script = `case $SLURM_ARRAY_TASK_ID in 2|3|6) ${HOG};; 4|5) cat part$SLURM_ARRAY_TASK_ID.txt;; esac`;
    const { id } = await lab.runJob(script, { args: [SMALL, '--array=1-6'] });
    const { groups } = await diagnose([id]);
    expect(groups.map(({ category, next }) => [category, /--array=(\S+)/.exec(next.command)[1]])).toEqual([
      ['host-oom', '2-3,6'],
      ['missing-file', '4-5'],
    ]);
    expect((await diagnose([`${id}_5`])).cause.evidence[0].text).toContain('part5.txt');
  });

  test('a failed step under COMPLETED', async ({ expect }) => {
    const { id } = await lab.runJob('srun true\nsrun cat absent.txt\necho finished', { args: [SMALL] });
    const report = await diagnose([id]);
    expect([report.outcome, report.cause.category]).toEqual(['failed', 'missing-file']);
    expect(factOf(report, 'State')).toContain(`Step ${id}.1 (cat) is FAILED`);
  });

  test('a heterogeneous job', async ({ expect }) => {
    const script = `#SBATCH ${SMALL}\n#SBATCH hetjob\n#SBATCH --mem=60M\nsrun --het-group=1 sh -c '${HOG}'`;
    const report = await diagnose([(await lab.runJob(script)).id]);
    expect(report.cause.category).toBe('host-oom');
    expect(factOf(report, 'Memory')).toContain('60M');
  });

  test.for([
    ['absent/%j.out', 'missing-file'],
    ['/usr/%j.out', 'permission'],
  ])('a log at %s that cannot be opened', async ([output, category], { expect }) => {
    const { id } = await lab.runJob('true', { args: [SMALL, `--output=${output}`] });
    expect((await diagnose([id])).cause).toMatchObject({ category, confidence: 'likely' });
  });

  test('a job that can never start', async ({ expect }) => {
    const { id } = await lab.submit('true', { args: [SMALL, '--time=7-0'] });
    await expect
      .poll(async () => (await diagnose([id])).next.command, { timeout: 60_000, interval: 2000 })
      .toContain('TimeLimit=2-00:00:00');
  });

  test('a running job, and the same job cancelled', async ({ expect }) => {
    const { id } = await lab.submit('echo waiting\nsleep 600', { args: [SMALL] });
    await lab.waitFor(id, 'RUNNING');
    expect((await diagnose([id])).outcome).toBe('running');
    await lab.run(['scancel', id]);
    await lab.waitFor(id);
    expect((await diagnose([id])).cause.summary).toContain(`by its owner, ${LAB_USER}`);
  });

  test("an error in the script's own redirect, live and from its evidence folder", async ({ expect }) => {
    const script = 'OUT=results/$SLURM_JOB_NAME\nmkdir -p $OUT && cd $OUT\ncat absent.csv 2> norm.err';
    const { id, folder } = await lab.runJob(script, { args: [SMALL, '--job-name=s4'] });
    const live = await diagnose([id]);
    expect(live.cause).toMatchObject({ category: 'missing-file' });
    expect(live.cause.evidence[0]).toMatchObject({ file: 'results/s4/norm.err', line: 1 });
    expect(factOf(live, 'Script')).toBe('Line 4: cat absent.csv 2> norm.err');

    await lab.firstfault(['collect', id, '-o', `${folder}/evidence`]);
    const saved = await diagnose([`${folder}/evidence`, '--offline']);
    expect([saved.cause.summary, saved.facts, saved.next]).toEqual([live.cause.summary, live.facts, live.next]);
  });

  test('a background job that died under COMPLETED', async ({ expect }) => {
    const script = 'for s in S1 S4 S5; do sort $s.csv > logs/$s.log 2>&1 & done\nwait\necho "All done"';
    const files = { 'S1.csv': 'a\n', 'S5.csv': 'b\n', 'logs/.keep': '' };
    const report = await diagnose([(await lab.runJob(script, { args: [SMALL], files })).id]);
    expect([report.outcome, report.cause.evidence[0].file]).toEqual(['failed', 'logs/S4.log']);
  });

  test('a chain of three jobs, live and from its evidence folder', async ({ expect }) => {
    const first = await lab.submit('no-such-aligner reads.fq', { args: [SMALL] });
    const second = await lab.submit('true', { args: [SMALL, `--dependency=afterok:${first.id}`] });
    const third = await lab.submit('true', { args: [SMALL, `--dependency=afterok:${second.id}`] });
    await lab.waitFor(first.id);
    const live = await diagnose([third.id]);
    expect(live).toMatchObject({ outcome: 'pending', cause: { category: 'job-dependency' } });
    expect(factOf(live, 'Waiting')).toContain('never start');
    expect(factOf(live, 'Its fault')).toMatch(new RegExp(`^Job ${first.id} .*no-such-aligner`));

    await lab.firstfault(['collect', third.id, '-o', `${third.folder}/evidence`]);
    const saved = await diagnose([`${third.folder}/evidence`, '--offline']);
    expect([saved.subject.label, saved.facts]).toEqual([live.subject.label, live.facts]);
  });

  test('a missing input after a failed job that it followed with afterany', async ({ expect }) => {
    const first = await lab.submit('exit 2', { args: [SMALL] });
    // With a name of its own it has no last good run, which a replay could not look up.
    const args = [SMALL, `--job-name=after${first.id}`, `--dependency=afterany:${first.id}`];
    const { id, folder } = await lab.runJob('cat result.txt', { args });
    const live = await diagnose([id]);
    expect([live.cause.category, live.next.command]).toEqual(['missing-file', `firstfault ${first.id}`]);

    await lab.firstfault(['collect', id, '-o', `${folder}/evidence`]);
    const saved = await diagnose([`${folder}/evidence`, '--offline']);
    expect([saved.subject.label, saved.facts, saved.next]).toEqual([live.subject.label, live.facts, live.next]);
  });

  test('a running job whose output is buffered', async ({ expect }) => {
    // sed writes its first blocks at once, and keeps the slow lines after them.
    const lines = 'for i in $(seq 900); do echo "$(date "+%F %T") step $i/900"; [ $i -lt 400 ] || sleep 1; done';
    const { id } = await lab.submit(`${lines} | sed s/step/epoch/`, { args: [SMALL] });
    await lab.waitFor(id, 'RUNNING');
    await expect
      .poll(async () => factOf(await diagnose([id]), 'Quiet'), { timeout: 90_000, interval: 5000 })
      .toBeDefined();
    expect(await diagnose([id])).toMatchObject({ outcome: 'running', cause: null });
    await lab.run(['scancel', id]);
  });

  test('the latest failed job, with no argument', async ({ expect }) => {
    await lab.runJob('exit 3', { args: [SMALL] });
    expect(await diagnose([])).toMatchObject({ subject: { kind: 'slurm-job' }, outcome: 'failed' });
  });
});
