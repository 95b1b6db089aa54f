import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { collect } from '../../src/index.js';
import { readEvents } from '../../src/logs/metrics/events.js';
import { Recording } from '../../src/logs/metrics/recording.js';
import { scratchFolder } from '../support/cli.js';
import { steps } from '../support/engine.js';
import { factOf, fixture, marksOf, reportOn, reportOnFiles } from './support.js';

const EVENTS = fs.readFileSync(fixture('tensorboard/simple.tfevents'));
const DONE = { 'run.log': 'Training complete\n' };
const lossAt = (step) => (step < 30 ? 1 / (step + 1) : Number.NaN);
const entry = (step) =>
  `    {\n      "epoch": ${step / 40},\n      "loss": ${lossAt(step)},\n      "step": ${step}\n    },`;

/** The same run as each program saves it, and the line of its first NaN. */
const FORMATS = [
  [
    'metrics.jsonl',
    steps(0, 39, (step) => `{"_step": ${step}, "train": {"loss": ${lossAt(step)}}, "note": "NaN"}`),
    31,
  ],
  [
    'logs/version_0/metrics.csv',
    `epoch,step,train_loss,val_loss\n${steps(0, 39, (step) => `0,${step},${String(lossAt(step)).toLowerCase()},\n0,${step},,0.5`)}`,
    62,
  ],
  [
    'checkpoint-40/trainer_state.json',
    `{\n  "log_history": [\n${steps(0, 39, entry)}    {"step": 40, "train_loss": 0.2, "train_runtime": 9}\n  ]\n}\n`,
    155,
  ],
];

describe.each(FORMATS)('%s', (name, text, line) => {
  test.each([
    ['as written', text],
    ['with a BOM and CRLF', `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['in UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['cut off in its last line', text.slice(0, -9)],
  ])('%s gives the series and the NaN', async (_, content) => {
    const report = await reportOnFiles({ ...DONE, [name]: content });
    expect(report).toMatchObject({ outcome: 'failed', cause: { evidence: [{ file: name, line }] } });
    expect(report.details.series[15]).toMatchObject({ step: 15, loss: 1 / 16 });
    expect(marksOf(report)).toEqual([['first-nan', 30]]);
  });
});

test.each([
  ['semicolons and decimal commas', (table) => `sep=;\n${table.replaceAll(',', ';').replaceAll('.', ',')}`],
  ['tabs, under a title', (table) => `My run\n\n${table.replaceAll(',', '\t')}`],
  ['mixed line ends', (table) => table.replace('\n', '\r\n')],
])('a table with %s gives the same series', async (_, dress) => {
  const report = await reportOnFiles({ 'METRICS.CSV': dress(FORMATS[1][1]) });
  expect(report.details.series[15]).toMatchObject({ step: 15, loss: 1 / 16 });
  expect(marksOf(report)).toEqual([['first-nan', 30]]);
});

describe('an event file', () => {
  test.each(['simple', 'float', 'double'])('of %s values gives its series, with no log beside it', async (style) => {
    const report = await reportOn(fixture(`tensorboard/${style}.tfevents`));
    expect(report.cause.evidence[0].text).toBe('step 30: train/loss = NaN');
    expect(report.details.series[15]).toMatchObject({ step: 15, loss: 1 / 16, reward: 15 / 64 });
  });

  test('reads the same however its bytes are split', async () => {
    const read = async (size) => {
      const recording = new Recording('events');
      await readEvents(
        Array.from({ length: Math.ceil(EVENTS.length / size) }, (_, at) => EVENTS.subarray(at * size, (at + 1) * size)),
        recording,
      );
      return recording.finish();
    };
    expect((await read(1e6)).curves).toHaveLength(3);
    expect(await read(7)).toEqual(await read(1e6));
  });

  test('that is still being written is read as far as it goes, and a damaged one says so', async () => {
    expect((await reportOnFiles({ ...DONE, 'a.tfevents': EVENTS.subarray(0, -5) })).missing).toEqual([]);
    const damaged = Buffer.concat([EVENTS.subarray(0, 3000), Buffer.alloc(200, 7), EVENTS.subarray(3200)]);
    const { missing } = await reportOnFiles({ ...DONE, 'a.tfevents': damaged });
    expect(missing[0].what).toMatch(/^The rest of a\.tfevents/);
  });

  test('shows the NaN that the console does not, and that another rank may be its source', async () => {
    const report = await reportOn(fixture('metrics-files/tb'));
    expect(marksOf(report)).toEqual([['first-nan', 12]]);
    expect(factOf(report, 'Checkpoint')).toContain('step9.pt');
    expect(report.details.checklist.at(-1).value).toMatch(/tfevents.*: train\/loss, train\/grad_norm$/);
    expect(report.hypotheses[0].claim).toContain('all-reduce');
  });
});

test("each rank's own file shows whose NaN it was", async () => {
  const { cause } = await reportOn(fixture('metrics-files/jsonl'));
  expect(cause).toMatchObject({ rank: 2, evidence: [{ file: 'metrics_rank2.jsonl', line: 13 }] });
});

test('a long file keeps the exact step of its first NaN', async () => {
  const rows = steps(0, 9000, (step) => `{"step": ${step}, "loss": ${step < 4321 ? 1 + 1 / (step + 1) : 'NaN'}}`);
  const report = await reportOnFiles({ 'metrics.jsonl': rows });
  expect(marksOf(report)).toEqual([['first-nan', 4321]]);
  expect(report.details.series.length).toBeLessThan(1200);
});

describe("is not this run's fault:", () => {
  const rows = (start, loss) =>
    steps(0, 39, (step) => `{"step": ${step}, "loss": ${loss(step)}, "time": ${start + step}}`);
  const table = (loss) => `step,loss\n${steps(0, 39, (step) => `${step},${loss(step)}`)}`;
  const healthy = (step) => 1 / (step + 1);

  test.each([
    ["an earlier run's file", { 'a.jsonl': rows(1.7e9, lossAt), 'b.jsonl': rows(1.7e9 + 60, healthy) }],
    ['an earlier version', { 'version_9/metrics.csv': table(lossAt), 'version_10/metrics.csv': table(healthy) }],
    [
      'a file from long before the log',
      { 'a.jsonl': rows(1.7e9, lossAt), 'run.log': '2025-03-01 10:00:00 Training complete\n' },
    ],
    [
      'a file that the log contradicts',
      {
        'a.csv': table(lossAt),
        'run.log': `${steps(0, 39, (step) => `step ${step} loss=${healthy(step)}`)}Training complete\n`,
      },
    ],
    [
      "a sweep's table of results",
      { 'sweep.csv': `lr,epoch,loss\n${steps(0, 39, (run) => `${run},${(run * 7) % 5},${lossAt(run)}`)}` },
    ],
    ["the validation's events", { 'validation/a.tfevents': EVENTS }],
  ])('%s', async (_, files) => {
    expect(await reportOnFiles({ ...DONE, ...files })).toMatchObject({ outcome: 'succeeded', cause: null });
  });
});

describe('collect', () => {
  const collected = async (folder) => {
    const output = path.join(scratchFolder(), 'evidence');
    return { output, ...(await collect(folder, { output, offline: true })) };
  };

  test.each(['tb', 'jsonl'])('keeps the metrics of %s as text, and they replay', async (name) => {
    const { output, manifest, report } = await collected(fixture(`metrics-files/${name}`));
    expect(manifest.files.filter(({ role }) => role === 'binary')).toEqual([]);
    expect((await reportOn(output)).cause.summary).toBe(report.cause.summary);
    expect(manifest.provenance).toEqual({ command: null, commit: null, configuration: null });
  });

  test("redacts the host in an event file's name", async () => {
    const folder = scratchFolder({ ...DONE, 'events.out.tfevents.1700000000.quillback.4121.0': EVENTS });
    const collection = await collect(folder, {
      output: path.join(scratchFolder(), 'out'),
      offline: true,
      redact: true,
    });
    expect(collection.report.cause.category).toBe('numerical');
    expect(JSON.stringify(collection)).not.toContain('quillback');
  });

  test("keeps a run's command, commit and configuration, with secrets masked", async () => {
    const metadata = { program: 'train.py', args: ['--name', 'a b'], git: { commit: 'abc1234' }, username: 'someone' };
    const folder = scratchFolder({
      'run.log': steps(1, 9),
      'hparams.yaml': 'lr: 0.1\npassword: correct-horse-77\n',
      'wandb/files/wandb-metadata.json': JSON.stringify(metadata),
    });
    const { output, manifest } = await collected(folder);
    expect(manifest.provenance).toEqual({
      command: "train.py --name 'a b'",
      commit: 'abc1234',
      configuration: 'hparams.yaml',
    });
    expect(manifest.files.map((file) => file.path).sort()).toEqual(['hparams.yaml', 'run.log']);
    expect(fs.readFileSync(path.join(output, 'hparams.yaml'), 'utf8')).toMatch(/^lr: 0\.1\npassword: (?!correct)/);
  });
});
