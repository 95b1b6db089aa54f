import { describe, expect, test } from 'vitest';
import { diagnose, diff, renderReport } from '../../src/index.js';
import { diagnoseSaved, factOf, sacct } from '../slurm/support.js';
import { scratchFolder } from '../support/cli.js';
import { steps, traceback } from '../support/engine.js';
import { buildWorkflow, ENDINGS } from '../support/workflows.mjs';
import { openStandIn } from '../terra/support.js';

const OPENING = 'Reading the mesh\nBuilding the operator\n';
const ENDING = 'Residual is within the bound\nWriting the field\n';
const NOISE = 'ERROR: could not reach the telemetry service\n';
const ODD = 'Mesh has a seam along the inlet\n';
const EXIT = 'srun: error: n01: task 0: Exited with exit code 1\n';

async function both(good, bad) {
  const folder = scratchFolder({ 'good.log': good, 'bad.log': bad });
  const run = (options) => diagnose(`${folder}/bad.log`, { offline: true, ...options });
  return [await run(), await run({ baseline: `${folder}/good.log`, why: true })];
}

const quoted = ({ cause }) => cause?.evidence[0].text;

describe('a baseline', () => {
  test('rules out a message that the good run printed too', async () => {
    const [alone, weighed] = await both(OPENING + NOISE + steps(1, 20) + ENDING, OPENING + NOISE + EXIT);
    expect(quoted(alone)).toBe(NOISE.trim());
    expect([weighed.outcome, weighed.cause.category]).toEqual(['failed', 'unknown']);
    expect(weighed.ruledOut[0].summary).toContain('a good run printed it too');
  });

  test('rules out a stack that the good run logged and survived', async () => {
    const logged = OPENING + traceback('ConnectionError: the catalogue did not answer');
    const [alone, weighed] = await both(logged + steps(1, 90), logged);
    expect([alone.outcome, weighed.outcome]).toEqual(['failed', 'unknown']);
    expect(weighed.why[1].signals.map(({ name }) => name)).toContain('familiar');
  });

  test('prefers a stated error to a new line beside it', async () => {
    const [, weighed] = await both(
      OPENING + ENDING,
      `${OPENING}${ODD}Error in select(rows): column id is absent\nExecution halted\n`,
    );
    expect(weighed.why.map(({ citation }) => citation?.text)).not.toContain(ODD.trim());
  });

  test("takes the records' exit status as proof that a familiar exception went uncaught", async () => {
    const logged = OPENING + traceback('ConnectionError: the catalogue did not answer');
    const baseline = `${scratchFolder({ 'good.log': logged + steps(1, 90) })}/good.log`;
    const report = await diagnoseSaved(
      { 'sacct.txt': sacct({}), 'slurm-700.out': `${logged}Closing the tracker\n` },
      { baseline },
    );
    expect(quoted(report)).toContain('ConnectionError');
  });

  test('says nothing of a stream that it lacks', async () => {
    const folder = scratchFolder({ 'a/stderr': OPENING + ENDING, 'b/stderr': OPENING, 'b/stdout': ODD });
    expect((await diagnose(`${folder}/b`, { offline: true, baseline: `${folder}/a` })).cause).toBeNull();
  });

  test('makes a new last line the suspect, whatever its words', async () => {
    const [alone, weighed] = await both(OPENING + ENDING, OPENING + ODD + EXIT);
    expect(alone.cause.category).toBe('unknown');
    expect([quoted(weighed), weighed.cause.confidence]).toEqual([ODD.trim(), 'possible']);
    expect(weighed.why[0].signals.map(({ name }) => name)).toContain('new-last-line');
  });

  test.each([
    ['that the good run printed long before its end', OPENING + steps(1, 500) + ENDING, OPENING],
    [
      "that differs only in a sample's name",
      `Sample alpha\nNow at alpha again\n${ENDING}`,
      'Sample beta\nNow at beta again\n',
    ],
  ])('does not suspect a last line %s', async (_, good, bad) => {
    expect((await both(good, bad + EXIT))[1].cause.category).toBe('unknown');
  });

  test('does not take one missing file for another', async () => {
    const missing = (name) => traceback(`FileNotFoundError: [Errno 2] No such file or directory: '/data/${name}'`);
    const [, weighed] = await both(missing('cache.bin') + steps(1, 90), missing('rows.csv'));
    expect(quoted(weighed)).toContain('rows.csv');
  });

  test('does not excuse an exception that went uncaught this time, nor one from an earlier run in its file', async () => {
    const crash = traceback('ConnectionError: the catalogue did not answer');
    expect(quoted((await both(OPENING + crash + steps(1, 90), OPENING + crash + EXIT))[1])).toContain(
      'ConnectionError',
    );
    const appended = OPENING + crash + OPENING + steps(1, 90);
    expect(quoted((await both(appended, OPENING + crash))[1])).toContain('ConnectionError');
  });

  test('that died of the same fault rules nothing out', async () => {
    const crash = traceback('ValueError: no rows');
    const [alone, weighed] = await both(crash, crash);
    expect(weighed.cause).toEqual(alone.cause);
    expect(factOf(weighed, 'Baseline')).toContain('failed too');
  });

  test('adds the changes to every format', async () => {
    const [, weighed] = await both(`cells: 400\n${ENDING}`, `cells: 9000\n${EXIT}`);
    for (const format of ['text', 'json', 'markdown', 'html'])
      expect(await renderReport(weighed, { format })).toMatch(/400.{1,30}9000/s);
  });
});

describe('the members that passed are a baseline unasked', () => {
  test.each([3, 80])('in an array of %i', async (count) => {
    const tasks = Array.from({ length: count }, (_, at) => `700_${at}`);
    const rows = tasks.map((JobID, at) => (at === 1 ? { JobID } : { JobID, State: 'COMPLETED', ExitCode: '0:0' }));
    const logs = tasks.map((id, at) => [`slurm-${id}.out`, OPENING + (at === 1 ? ODD : ENDING)]);
    const report = await diagnoseSaved({ 'sacct.txt': sacct(...rows), ...Object.fromEntries(logs) });
    expect([quoted(report), report.cause.confidence]).toEqual([ODD.trim(), 'possible']);
  });

  test('in a scatter, where one is read, and only if the cause is in doubt', async () => {
    const { targetOf, diagnosed, standIn } = await openStandIn();
    const scatter = async (failure) => {
      const shards = [failure, ...Array(5).fill(ENDINGS.done(OPENING + NOISE + ENDING))];
      const asked = standIn.requests.length;
      const report = await diagnosed(
        targetOf({ Solve: shards.map((shard, shardIndex) => ({ ...shard, shardIndex })) }),
      );
      return { report, others: JSON.stringify(standIn.requests.slice(asked)).match(/shard-[1-5]/g) ?? [] };
    };
    const doubtful = await scatter(ENDINGS.exit(1, OPENING + NOISE + ODD));
    expect([quoted(doubtful.report), [...new Set(doubtful.others)]]).toEqual([ODD.trim(), ['shard-1']]);
    expect((await scatter(ENDINGS.heap())).others).toEqual([]);
  });
});

test("a workflow's changes are its image, its resources and its inputs", async () => {
  const { standIn } = await openStandIn();
  const metadata = (ending, runtime, inputs) =>
    JSON.stringify(buildWorkflow(standIn, { Sort: { ...ending, runtime } }, { inputs }));
  const folder = scratchFolder({
    'good.json': metadata(ENDINGS.done(), {}, { reference: 'hg19.fa', api_key: 'Zq8vT3xLp0aW5nRk' }),
    'bad.json': metadata(
      ENDINGS.exit(1),
      { docker: 'lab/tools:5.0', memory: '2 GB' },
      { reference: 'hg38.fa', api_key: 'Mh4cY7bJe2sD9uGf' },
    ),
  });
  const { changes } = await diff(`${folder}/good.json`, `${folder}/bad.json`, { offline: true });
  expect(changes.map(({ what, before, after }) => [what, before, after])).toEqual([
    ['Pipeline.Sort docker', 'lab/tools:4.2', 'lab/tools:5.0'],
    ['Pipeline.Sort memory', '4 GB', '2 GB'],
    ['input reference', 'hg19.fa', 'hg38.fa'],
    ['input api_key', '[masked]', '[masked]'],
  ]);
});
