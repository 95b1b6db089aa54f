import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { diagnose } from '../../src/index.js';
import { singleLogCases } from '../support/corpus.js';
import { traceback } from '../support/engine.js';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'pasted-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));

function reportOn(text, options) {
  const file = path.join(folder, 'pasted.txt');
  fs.writeFileSync(file, text);
  return diagnose(file, { offline: true, ...options });
}

const linesOf = (text) => text.replace(/\n$/, '').split('\n');
const behind = (prefix) => (text) =>
  `${linesOf(text)
    .map((line) => prefix + line)
    .join('\n')}\n`;
const fenced = (text) => `My job failed with this error:\n\n\`\`\`text\n${text.trimEnd()}\n\`\`\`\n\nAny idea why?\n`;
const notebook = (...outputs) =>
  JSON.stringify(
    { cells: [{ cell_type: 'code', source: ['raise MemoryError("no")'], outputs }], nbformat: 4 },
    null,
    1,
  );
const wrapped = (pattern) => (text) =>
  linesOf(text)
    .flatMap((line) => line.match(pattern) ?? '')
    .join('\n');

const DRESSES = {
  quoted: behind('> '),
  'quoted twice': behind('> > '),
  Compose: behind('trainer  | '),
  'GitHub Actions': behind('test (3.11)\tRun the job\t2025-03-01T10:00:00.1234567Z '),
  GitLab: behind('2025-03-01T10:00:00.123456Z 01O '),
  BuildKit: behind('#9 12.34 '),
  fenced,
  'fenced and quoted': (text) => behind('> ')(fenced(text)),
  notebook: (text) => notebook({ output_type: 'stream', name: 'stderr', text: text.split(/(?<=\n)/) }),
};

const cases = singleLogCases().filter(({ text }) => text.length < 30_000);
const SAMPLE = Number(process.env.PASTED_CASES ?? 25);
const sample = (seed) =>
  fc.sample(fc.shuffledSubarray(cases, { minLength: SAMPLE, maxLength: SAMPLE }), { seed, numRuns: 1 })[0];
const cleanReports = new Map();
const cleanReportOn = (text) => cleanReports.get(text) ?? cleanReports.set(text, reportOn(text)).get(text);
const answerOf = ({ outcome, cause }) => `${outcome} ${cause?.category} ${cause?.rank}`;

describe('a pasted log', { timeout: 300_000 }, () => {
  test.each(Object.keys(DRESSES).map((name, seed) => [name, seed]))(
    'gives the clean answer: %s',
    async (dress, seed) => {
      const changed = [];
      for (const { name, text } of sample(seed)) {
        const [clean, pasted] = [await cleanReportOn(text), await reportOn(DRESSES[dress](text))].map(answerOf);
        if (clean !== pasted) changed.push(`${name}: ${clean}, ${pasted}`);
      }
      expect(changed).toEqual([]);
    },
  );

  test.each([
    ['at the edge', /.{1,80}/g],
    ['after a space', /.{1,78}$|.{0,77} |.{78}/g],
    ['in place of a space', /(?:^|(?<= ))(?:.{1,72}(?= |$)|\S+)/g],
  ])('gives the clean answer or claims less, when wrapped %s', async (_, pattern) => {
    const misled = [];
    for (const { name, text } of sample(pattern.source.length)) {
      const [clean, { cause, outcome }] = [await cleanReportOn(text), await reportOn(wrapped(pattern)(text))];
      const isSure = cause ? cause.confidence !== 'possible' : outcome === 'succeeded';
      if (isSure && cause?.category !== clean.cause?.category) misled.push(`${name}: ${cause?.category}`);
    }
    // About one wrapped log in a hundred has too few breaks to tell, or is a workflow's, which claims no less.
    expect(misled.length, misled.join('\n')).toBeLessThanOrEqual(Math.ceil(SAMPLE / 100));
  });

  test('keeps its line numbers', async () => {
    const { cause } = await reportOn(fenced(traceback('ValueError: bad shape')));
    expect(cause.evidence[0]).toMatchObject({ line: 9, text: 'ValueError: bad shape' });
  });

  test("gives a notebook's failed cell, and takes no code for an error", async () => {
    const stack = [
      '\x1b[0;31mKeyError\x1b[0m                                  Traceback (most recent call last)',
      "Cell \x1b[0;32mIn[7], line 2\x1b[0m\n      1 table = load()\n----> 2 table['age']\n",
      "\x1b[0;31mKeyError\x1b[0m: 'age'",
    ];
    const text = notebook({ output_type: 'error', ename: 'KeyError', evalue: "'age'", traceback: stack });
    const { cause } = await reportOn(text);
    expect(cause.owner).toMatchObject({ frame: 'Cell In[7]:2 in <module>', source: "table['age']" });
    expect(linesOf(text)[cause.evidence[0].line - 1]).toContain(": 'age'");
    expect((await reportOn(notebook({ output_type: 'stream', text: ['Training completed\n'] }))).cause).toBeNull();
  });

  test("parts the lines of Compose's services", async () => {
    const [first, ...rest] = linesOf(traceback('ValueError: bad shape', undefined, 'trainer  | '));
    const { cause } = await reportOn([first, 'cache    | ready', ...rest].join('\n'));
    expect(cause).toMatchObject({ host: null, owner: { frame: 'train.py:11 in main' } });
  });

  test("leaves R's prompt alone", async () => {
    const session = '> library(stats)\n> x <- 1\n> proc.time()\n';
    expect((await reportOn(session, { details: true })).details.tail[0].text).toBe('> library(stats)');
  });
});

describe.each(['quoted', 'fenced', 'fenced and quoted'])('a record that is %s', (dress) => {
  test("is read, if it is sacct's", async () => {
    const table = 'JobID|JobName|State|ExitCode|Elapsed|Timelimit\n4410|fit|TIMEOUT|0:0|01:00:10|01:00:00\n';
    const { subject, cause } = await reportOn(DRESSES[dress](table));
    expect([subject.kind, cause.category]).toEqual(['slurm-job', 'time-limit']);
  });

  test("is read, if it is Cromwell's", async () => {
    const failures = [{ message: "Required workflow input 'align.reads' not specified", causedBy: [] }];
    const metadata = {
      workflowName: 'align',
      id: '0e0c7f0a-1111-4222-8333-444455556666',
      status: 'Failed',
      calls: {},
      failures,
    };
    const { subject, cause } = await reportOn(DRESSES[dress](JSON.stringify(metadata, null, 2)));
    expect([subject.kind, cause.category]).toEqual(['workflow', 'config']);
  });
});

test('a program that fills and rules off its own text is not taken for wrapped', async () => {
  const ruler = ` ${'%'.repeat(76)}`;
  const rule = '-'.repeat(74);
  const text = [
    rule,
    '[[53060,1],0]: A high-performance Open MPI point-to-point messaging module',
    'was unable to find any relevant network interfaces:',
    '',
    'NOTE: You can disable this warning by setting the MCA parameter',
    'btl_base_warn_component_unused to 0.',
    rule,
    '     in publications or presentations arising from this work. More details at',
    '     http://www.quantum-espresso.org/quote',
    '',
    ruler,
    '     Error in routine read_input (2):',
    '     opening input file',
    ruler,
    '',
    '     stopping ...',
    rule,
    'MPI_ABORT was invoked on rank 0 in communicator MPI_COMM_WORLD',
    'with errorcode 1.',
    '',
    'NOTE: invoking MPI_ABORT causes Open MPI to kill all MPI processes.',
    'You may or may not see output from other processes, depending on',
    'exactly when Open MPI kills them.',
    rule,
  ];
  const { missing } = await reportOn(`${text.join('\n')}\n`);
  expect(JSON.stringify(missing)).not.toContain('unwrapped');
});
