import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mergeParts, ShardPicker } from '../../src/features/sweep/summary/shards.js';
import { summarise } from '../../src/features/sweep/summary/summarise.js';
import { countsOf, failures, rows } from './support.js';

const report = (...lists) => summarise('jobs', lists.flat());
const healthyNodes = (jobs, failed) =>
  Array.from({ length: 20 }, (_, at) => [
    ...rows(jobs - failed, { nodes: `n${at}` }),
    ...failures(failed, { nodes: `n${at}` }),
  ]).flat();

describe('causes', () => {
  it('are ranked by the hours lost, a GPU-hour outweighing a core-hour, and then by count', () => {
    const { totals, ...found } = report(
      failures(50, { category: 'environment', coreHours: 0.1 }),
      failures(2, { category: 'time-limit', coreHours: 100 }),
      failures(1, { category: 'gpu-oom', coreHours: 40, gpuHours: 40 }),
      failures(1, { category: 'config' }),
      failures(2, { category: 'permission' }),
      rows(3, { coreHours: 1000 }),
      rows(1, { outcome: 'unknown', missing: 'empty' }),
    );
    expect(countsOf(found)).toEqual([
      ['gpu-oom', 1],
      ['time-limit', 2],
      ['environment', 50],
      ['permission', 2],
      ['config', 1],
    ]);
    expect(totals).toEqual({
      jobs: 60,
      failed: 56,
      succeeded: 3,
      undecided: 1,
      missingEvidence: 1,
      used: { coreHours: 3245, gpuHours: 40 },
      lost: { coreHours: 245, gpuHours: 40 },
    });
  });

  it('repeat across users by their message, but a limit only for the same job again', () => {
    const { repeats } = report(
      failures(2, { category: 'environment', signature: 'no libfoo', user: 'ana' }),
      failures(3, { category: 'environment', signature: 'no libfoo', user: 'bo' }),
      failures(2, { category: 'environment', signature: 'no libbar', user: 'bo' }),
      ...[1, 2, 3].map((run) => failures(1, { category: 'time-limit', user: 'cy', name: `md_${run}` })),
      ...['di', 'ed', 'flo'].map((user) => failures(1, { category: 'time-limit', user, name: 'md_1' })),
      failures(9, { category: 'unknown', signature: 'exit #' }),
    );
    expect(repeats.map(({ count, users }) => [count, users])).toEqual([
      [5, ['bo', 'ana']],
      [3, ['cy']],
    ]);
  });
});

describe('a node', () => {
  it('stands out by its rate, given how many jobs it ran', () => {
    const { nodes } = report(
      healthyNodes(50, 5),
      failures(12, { nodes: 'bad', category: 'native-crash' }),
      rows(3, { nodes: 'bad' }),
      failures(2, { nodes: 'unlucky' }),
      failures(100, { nodes: 'busy' }),
      rows(900, { nodes: 'busy' }),
    );
    expect(nodes).toMatchObject([
      { node: 'bad', jobs: 15, failed: 12, rateElsewhere: 0.101, category: 'native-crash' },
    ]);
  });

  it("has the chance that Fisher's test gives, times the number of nodes", () => {
    // All five failures among five of twenty jobs: one way in C(20, 5) = 15,504.
    expect(report(failures(5, { nodes: 'a' }), rows(15, { nodes: 'b' })).nodes[0].chance).toBe(0.00013);
  });

  it('is not blamed for cancellations, for a neighbour, or when there is no other', () => {
    const { nodes } = report(
      healthyNodes(50, 5),
      failures(30, { nodes: 'scavenged', category: 'preempted' }),
      failures(10, { nodes: 'gpu[01-04]', category: 'node-failure', host: 'gpu03.cluster' }),
    );
    expect(nodes.map(({ node }) => node)).toEqual(['gpu03']);
    expect(report(failures(30, { nodes: 'only' })).nodes).toEqual([]);
  });
});

describe('shards', () => {
  const split = (jobs, count) =>
    Array.from({ length: count }, (_, at) => {
      const picker = new ShardPicker(at + 1, count);
      const share = jobs.filter(({ id }) => picker.takes(id));
      return { file: `part-${at + 1}.json`, source: 'jobs', jobs: share, shard: picker.shard('jobs') };
    });

  it('merge to the report of the whole, in any order', () => {
    const fields = fc.record({
      outcome: fc.constantFrom('failed', 'succeeded'),
      category: fc.constantFrom('config', 'host-oom'),
      user: fc.constantFrom('ana', 'bo'),
      nodes: fc.constantFrom('n1', 'n[1-3]'),
      coreHours: fc.constantFrom(0.1, 0.7, null),
    });
    fc.assert(
      fc.property(fc.array(fields, { maxLength: 40 }), fc.integer({ min: 1, max: 6 }), (all, count) => {
        const jobs = all.flatMap((each) => rows(1, each));
        expect(mergeParts(split(jobs.toReversed(), count).reverse())).toEqual(summarise('jobs', jobs));
      }),
    );
  });

  it('are even for ids with a stride, and keep their jobs when others come', () => {
    const jobs = Array.from({ length: 8000 }, (_, at) => ({ id: `${48_000 + 8 * at}` }));
    const parts = split(jobs, 8);
    for (const part of parts) expect(Math.abs(part.jobs.length - 1000)).toBeLessThan(120);
    expect(split(jobs.slice(4000), 8)[2].jobs).toEqual(
      parts[2].jobs.filter(({ id }) => id >= '80000' || id.length > 5),
    );
  });

  it('say when the list changed between them, and refuse to mix sweeps', () => {
    const jobs = failures(20, {});
    const [first] = split(jobs, 2);
    const [, later] = split(jobs.slice(1), 2);
    expect(mergeParts([first, later]).shardProblems).toEqual([expect.stringContaining('changed between shards')]);
    expect(() => mergeParts([first, { ...later, shard: { ...later.shard, scope: 'other' } }])).toThrow('one sweep');
    expect(() => mergeParts([first, split(jobs, 3)[1]])).toThrow('is 2/3');
  });
});
