import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/features/diagnose/diagnose.js';
import { memorySource } from '../../src/io/bytes.js';
import { examineFlight } from '../../src/platforms/process/diagnosis/flight.js';
import { asJson, readFlightDump } from '../../src/platforms/process/records/flight-dump.js';
import { diagnoseFiles, FIXTURES } from './support.js';

const GROUPS = { 0: [0, 1, 2, 3], 1: [0, 1], 2: [2, 3], 3: [0, 2], 4: [1, 3] };

/** `1 all_reduce 7` is finished and `1 all_reduce 7?` is not. A size may follow the name: `all_reduce[8]`. */
function entry(text, backend) {
  const [, group, name, size = 4, seq, pending] = /^(\d) (.+?)(?:\[(\d+)\])? (\d+)(\?)?$/.exec(text);
  const isPointToPoint = /send|recv|coalesced/.test(name);
  return {
    pg_id: Number(group),
    process_group: [group, group === '0' ? 'default_pg' : 'undefined'],
    profiling_name: `${backend}:${name}`,
    collective_seq_id: isPointToPoint ? 0 : Number(seq),
    p2p_seq_id: isPointToPoint ? Number(seq) : 0,
    is_p2p: isPointToPoint,
    input_sizes: [[Number(size)]],
    input_dtypes: ['Float'],
    state: pending || backend === 'gloo' ? 'scheduled' : 'completed',
    retired: !pending,
  };
}

/** One list of operations for each rank; null for a rank that left no dump. */
function dumps(ranks, backend = 'nccl') {
  const files = ranks.flatMap((operations, rank) => {
    const own = Object.entries(GROUPS).filter(([, members]) => members.includes(rank));
    const pg_config = Object.fromEntries(
      own.map(([name, members]) => [name, { name, ranks: JSON.stringify(members) }]),
    );
    const entries = operations?.map((text) => entry(text, backend));
    return entries ? [[`trace_${rank}.json`, JSON.stringify({ version: '2.9', pg_config, entries })]] : [];
  });
  return Object.fromEntries(files);
}

describe('recorded dumps', () => {
  test.each([
    ['flight-recorder/pickle', 2, 'Rank 2 never entered all_reduce #14 of group 0'],
    ['flight-recorder/json', 2, 'Rank 2 never entered all_reduce #14 of group 0'],
    ['flight-recorder', 2, 'Rank 2 never entered all_reduce #14 of group 0'],
    ['flight-subgroups', 2, 'Rank 2 never entered all_reduce #10 of group 0'],
    ['flight-barrier', 1, 'rank 1 called barrier, and rank 0 all_reduce on [65792] Float'],
  ])('%s', async (folder, rank, summary) => {
    const report = await diagnose(`${FIXTURES}/${folder}`, { offline: true });
    expect(report).toMatchObject({ outcome: 'hung', cause: { category: 'hang', rank, ranks: [rank] } });
    expect(report.cause.summary).toContain(summary);
  });

  test('a pickle is kept as JSON that says the same', async () => {
    const source = memorySource('trace_2', fs.readFileSync(`${FIXTURES}/flight-subgroups/trace_2`));
    expect(await readFlightDump(asJson(source), 'trace_2.as.json')).toEqual(await readFlightDump(source, 'trace_2'));
  });

  test('a damaged dump is reported, and the rest are used', async () => {
    const read = (rank) => fs.readFileSync(`${FIXTURES}/flight-recorder/pickle/fr_trace_rank_${rank}`);
    const report = await diagnoseFiles({ t_0: read(0), t_1: read(1).subarray(0, 900), t_2: read(2), t_3: read(3) });
    expect(report.cause.ranks).toEqual([2]);
    expect(report.missing.map(({ what }) => what).join()).toContain(
      't_1 cannot be read as a Flight Recorder dump: it is cut short',
    );
  });
});

describe('culprits', () => {
  const WAITS = ['0 all_reduce 1', '0 all_reduce 2?'];
  const DONE = ['0 all_reduce 1'];

  test.each([
    [
      'a wait is followed through other groups',
      [['3 all_gather 5?'], ['1 all_reduce 9?'], ['2 all_reduce 4?'], ['2 all_reduce 3']],
      [3],
      'never entered',
    ],
    [
      'and through sends and receives',
      [['3 recv 0<-1 8?'], ['1 all_reduce 9?'], ['2 all_reduce 4?'], ['2 all_reduce 3']],
      [3],
      'never entered',
    ],
    ['two ranks stop', [WAITS, DONE, WAITS, DONE], [1, 3], 'Ranks 1,3 never entered'],
    [
      'a GPU stops in an operation that its peer finished',
      [
        ['0 all_reduce 2?'],
        ['0 all_reduce 2?'],
        ['2 all_gather 6', '0 all_reduce 2?'],
        ['2 all_gather 6?', '0 all_reduce 2?'],
      ],
      [3],
      'never finished all_gather #6',
    ],
    ['a rank leaves no dump', [WAITS, null, WAITS, WAITS], [1], 'left no dump'],
    [
      'a rank passes another size',
      [WAITS, WAITS, ['0 all_reduce 1', '0 all_reduce[8] 2?'], WAITS],
      [2],
      'all_reduce on [8] Float',
    ],
    [
      'ranks enter two groups in opposite orders',
      [WAITS, WAITS, WAITS, [...DONE, '2 all_reduce 1?']],
      [3],
      'wait for each other',
    ],
    ['all arrive and none finishes', [WAITS, WAITS, WAITS, WAITS], [], 'Every rank entered'],
    [
      'the parts of a finished batch are not waits',
      [WAITS, WAITS, WAITS, [...DONE, '4 send 1->0 3?', '4 coalesced 3']],
      [3],
      'never entered',
    ],
  ])('%s', async (_name, ranks, culprits, summary) => {
    const { cause } = await diagnoseFiles(dumps(ranks));
    expect(cause.ranks).toEqual(culprits);
    expect(cause.summary).toContain(summary);
  });

  test('all_to_all may differ in size', async () => {
    const sized = (size) => [`0 all_to_all[${size}] 1?`];
    expect((await diagnoseFiles(dumps([sized(1), sized(2), [], sized(2)]))).cause.ranks).toEqual([2]);
  });

  test("gloo's dumps after a time-out show nothing in flight, yet one rank is behind", async () => {
    const timedOut = ['0 all_reduce 1', '0 all_reduce 2'];
    const { cause } = await diagnoseFiles(dumps([timedOut, DONE, timedOut, timedOut], 'gloo'));
    expect(cause).toMatchObject({ rank: 1, confidence: 'possible' });
  });

  test.each([
    ['nothing is in flight', [DONE, DONE, DONE, DONE]],
    [
      'the dumps are of different moments',
      [['0 all_reduce 1?'], ...Array(3).fill(['0 all_reduce 1', '0 all_reduce 2', '0 all_reduce 3?'])],
    ],
  ])('nobody is blamed when %s', async (_name, ranks) => {
    const report = await diagnoseFiles(dumps(ranks));
    expect(report.cause?.ranks ?? []).toEqual([]);
    expect(report.outcome).toBe('unknown');
  });

  test('fields of any type never break the reading', async () => {
    const field = fc.constantFrom(...Object.keys(entry('0 all_reduce 1', 'nccl')), 'frames');
    const property = async (name, value, top) => {
      const entries = [{ ...entry('0 all_reduce 1?', 'nccl'), [name]: value }, value];
      const source = memorySource('dump', JSON.stringify({ pg_config: top, pg_status: top, entries }));
      const read = await Promise.all(['t_0', 't_1'].map((file) => readFlightDump(source, file)));
      expect(examineFlight(read).outcome).toMatch(/hung|unknown/);
    };
    const value = fc.jsonValue({ maxDepth: 3 });
    await fc.assert(fc.asyncProperty(field, value, value, property), { numRuns: 300 });
  });
});
