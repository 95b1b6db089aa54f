import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scanCues } from '../../src/logs/digest.js';
import { Prefilter } from '../../src/logs/scan/prefilter.js';
import { digestOf, reportOf, rulebook, steps, traceback } from '../support/engine.js';

const cues = scanCues(rulebook);
const prefilter = new Prefilter(() => cues);
const [simd, plain] = [prefilter.simdSearch(), prefilter.plainSearch()];

function hitsIn(search, bytes) {
  prefilter.buffer.fill(10, 0, bytes.length + 128).set(bytes);
  const hits = [];
  for (let at = 0; at < bytes.length; at++) {
    const from = at;
    at = search.findCue(from, bytes.length);
    hits.push([at, search.countNewlines(from, at)]);
  }
  return hits;
}

describe('the SIMD prefilter', () => {
  test('finds what the plain one does', () => {
    const cue = fc.constantFrom(...cues);
    const piece = fc.oneof(
      cue,
      cue.map((text) => text.toUpperCase()),
      cue.map((text) => text[0].toUpperCase() + text.slice(1, -1)),
      fc.constantFrom(' ', '\n', 'x', 'INFO', '\x1b[31m', '\\n', 'é', '7'),
      fc.string({ unit: 'binary', maxLength: 6 }),
    );
    const agree = (pieces) => {
      const bytes = Buffer.from(pieces.join(''));
      expect(hitsIn(simd, bytes)).toEqual(hitsIn(plain, bytes));
    };
    fc.assert(fc.property(fc.array(piece, { maxLength: 200, size: 'max' }), agree), { seed: 1, numRuns: 300 });
  });

  test('finds the segments and shapes that the plain one does', () => {
    const piece = fc.constantFrom(
      ' ',
      '\n',
      '\r',
      'é',
      '7',
      '40',
      'a',
      'Word',
      'w'.repeat(31),
      '1'.repeat(30),
      '.'.repeat(33),
    );
    const agree = (pieces, start, cut) => {
      const length = prefilter.buffer.write(pieces.join(''));
      const from = Math.min(start, length);
      const to = Math.max(from, length - cut);
      for (const name of ['findBreak', 'findStart', 'shapeOf'])
        expect(simd[name](from, to)).toBe(plain[name](from, to));
    };
    const pieces = fc.array(piece, { maxLength: 40, size: 'max' });
    fc.assert(fc.property(pieces, fc.nat(40), fc.nat(40), agree), { seed: 1, numRuns: 2000 });
  });

  test('passes every example of every rule', () => {
    // A finish matters only near an error or the end, which are read without a cue.
    const isSought = ({ precision, marks = 'end' }) => precision !== 'vague' && ['opening', 'end'].includes(marks);
    const examples = rulebook.rules.filter(isSought).flatMap((rule) => rule.matches);
    const missed = examples.filter((line) => hitsIn(simd, Buffer.from(line))[0][0] >= Buffer.byteLength(line));
    expect(missed).toEqual([]);
  });
});

describe('a log of many buffers', () => {
  const fault = traceback("FileNotFoundError: [Errno 2] No such file or directory: 'data/a.csv'");
  const log = Buffer.from(steps(1, 60_000) + fault + steps(1, 60_000, (step) => `copied part ${step} of the results`));

  test('has its fault found in the middle, on its true line, with its stack', async () => {
    const { events, lines } = await digestOf(log);
    expect(events).toMatchObject([{ category: 'missing-file', citation: { line: 60_006 }, frames: { length: 2 } }]);
    expect(lines).toBe(120_006);
  });

  test('gives the same digest however its bytes are split', async () => {
    const whole = await digestOf([log]);
    const isSame = async (cuts) => {
      const bounds = [0, ...cuts.toSorted((a, b) => a - b), log.length];
      expect(await digestOf(bounds.slice(1).map((end, index) => log.subarray(bounds[index], end)))).toEqual(whole);
    };
    await fc.assert(fc.asyncProperty(fc.array(fc.nat(log.length), { maxLength: 40 }), isSame), {
      seed: 2,
      numRuns: 12,
    });
  });

  test.each([448, 512].flatMap((edge) => [-40, -1, 0, 3].map((offset) => edge * 1024 + offset)))(
    'has a fault found at byte %i, by the edge of a buffer',
    async (offset) => {
      const filler = `${'.'.repeat(63)}\n`.repeat(offset >> 6) + '\n'.repeat(offset & 63);
      const { events } = await digestOf(`${filler}Segmentation fault (core dumped)\n${filler}`);
      expect(events.map(({ citation }) => citation.line)).toEqual([(offset >> 6) + (offset & 63) + 1]);
    },
  );
});

describe('a storm', () => {
  const storm = (from, to) => steps(from, to, (index) => `ERROR cannot decode record ${index}`);

  test('is counted to its last line', async () => {
    const { events } = await digestOf(storm(1, 100_000) + steps(1, 400));
    expect(events).toMatchObject([{ count: 100_000, lastLine: 100_000 }]);
  });

  test('does not hide a different fault', async () => {
    const report = await reportOf(storm(1, 50_000) + traceback('MemoryError') + storm(1, 50_000));
    expect(report.cause).toMatchObject({ category: 'host-oom', evidence: [{ line: 50_006 }] });
  });

  test('of distinct errors keeps a bounded table and the fault among them', async () => {
    const name = (index) => index.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
    const distinct = (from) => steps(from, from + 40_000, (index) => `ERROR bad ${name(index)}`);
    const { events } = await digestOf(`${distinct(0)}OSError: [Errno 28] No space left on device\n${distinct(50_000)}`);
    expect(events.length).toBeLessThan(400);
    expect(events.find(({ category }) => category === 'disk-full').citation.line).toBe(40_002);
  });
});

describe('a flood of healthy lines that hold a cue', () => {
  const START = `${'.'.repeat(8191)}\n`.repeat(512);
  const amid = (lineAt, odd) => `${START}${steps(513, 4000, lineAt)}${odd}\n${steps(4002, 4500, lineAt)}`;
  const linesOf = async (log) => (await digestOf(log)).events.map(({ citation }) => citation.line);

  test('is sampled like any other, once that is learned', async () => {
    const log = START + steps(1, 5000, (step) => `semantic_segmentation INFO: step ${step} loss=0.5`);
    const { progress, output } = await digestOf(log);
    expect(output).toBeGreaterThanOrEqual(5000);
    expect(progress.filter(({ step }) => step > 200 && step < 4600).length).toBeLessThan(50);
  });

  test.each([
    ['a status', (task) => `task ${task} exited with exit code 0 in 3 s`, 'task 4001 exited with exit code 137 in 3 s'],
    [
      'a coloured word',
      (part) => `segmentation of part ${part}: \x1b[32mok`,
      'segmentation of part 4001: \x1b[31mERROR',
    ],
    [
      'the end of a long line',
      (part) => `segmentation ${part} ${'.'.repeat(400)} ok`,
      `segmentation 1 ${'.'.repeat(400)} CUDA out of memory.`,
    ],
  ])('does not hide one that differs only in %s', async (_, lineAt, odd) => {
    expect(await linesOf(amid(lineAt, odd))).toContain(4001);
  });
});

test('a fault is found and quoted far into a line of megabytes', async () => {
  const filler = 'word '.repeat(400_000);
  const { cause } = await reportOf(`start\n${filler}CUDA out of memory. Tried to allocate 2.00 GiB. ${filler}\n`);
  expect(cause.evidence[0]).toMatchObject({ line: 2, text: expect.stringContaining('CUDA out of memory') });
});
