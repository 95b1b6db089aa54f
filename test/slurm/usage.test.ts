import { expect, test } from 'vitest';
import { diagnoseSaved, factOf, sacct } from './support.js';

const COMPLETED = { State: 'COMPLETED', ExitCode: '0:0' };
const at = (Start, End) => ({ Start: `2025-06-01T${Start}:00`, End: `2025-06-01T${End}:00` });

async function fact(label, job, ...steps) {
  const rows = [job, ...steps].map((row) => ({ ...COMPLETED, ...row }));
  return factOf(await diagnoseSaved({ 'sacct.txt': sacct(...rows) }), label);
}

test.each([
  [{}, 'Ran', '2025-06-01 10:00:00 to 11:00:00, on n01'],
  [{ End: '2025-06-02T01:00:00' }, 'Ran', '2025-06-01 10:00:00 to 2025-06-02 01:00:00, on n01'],
  [{ State: 'RUNNING', End: 'Unknown' }, 'Ran', 'From 2025-06-01 10:00:00, on n01'],
  [{ State: 'PENDING', Start: 'Unknown', End: 'Unknown' }, 'Submitted', '2025-06-01 09:59:00'],
])('says when %j ran', async (row, label, value) => expect(await fact(label, row)).toBe(value));

test.each([
  [
    'a wasteful job',
    [{ TotalCPU: '00:57:00' }, { JobID: '700.batch', MaxRSS: '1G' }],
    '24% of 4 CPUs, 1G of 8G memory, 1h of 4h. For the same work, ask for --cpus-per-task=1 --mem=1540M --time=02:00:00.',
  ],
  [
    'a well-sized job',
    [
      { TotalCPU: '03:48:00', Timelimit: '01:30:00' },
      { JobID: '700.batch', MaxRSS: '6G' },
    ],
    '95% of 4 CPUs, 6G of 8G memory, 1h of 1h 30m.',
  ],
  [
    'a job that failed, which gets no smaller request',
    [
      { TotalCPU: '00:57:00', State: 'FAILED', ExitCode: '1:0' },
      { JobID: '700.batch', MaxRSS: '1G' },
    ],
    '24% of 4 CPUs, 1G of 8G memory, 1h of 4h.',
  ],
  [
    'tasks that share a node',
    [
      { TotalCPU: '00:57:00', Timelimit: '01:30:00' },
      { JobID: '700.0', MaxRSS: '1500M', NTasks: '4' },
    ],
    '24% of 4 CPUs, at most 5.9G of 8G memory, 1h of 1h 30m.',
  ],
  [
    'steps one after another',
    [
      { Timelimit: '01:30:00' },
      { JobID: '700.0', MaxRSS: '3G', ...at('10:00', '10:30') },
      { JobID: '700.1', MaxRSS: '4G', ...at('10:30', '11:00') },
    ],
    '4G of 8G memory, 1h of 1h 30m.',
  ],
  [
    'steps side by side',
    [
      { Timelimit: '01:30:00' },
      { JobID: '700.0', MaxRSS: '3G' },
      { JobID: '700.1', MaxRSS: '4G', ...at('10:30', '11:00') },
    ],
    'at most 7G of 8G memory, 1h of 1h 30m.',
  ],
  [
    'nodes that no step saw',
    [
      { TotalCPU: '00:57:00', NNodes: '2', Timelimit: '01:30:00' },
      { JobID: '700.batch', MaxRSS: '1G' },
    ],
    '1h of 1h 30m.',
  ],
  [
    "an array's hungriest task",
    [
      { JobID: '700_1' },
      { JobID: '700_1.batch', MaxRSS: '1G' },
      { JobID: '700_2' },
      { JobID: '700_2.batch', MaxRSS: '2G' },
    ],
    'The most of any task that completed: 2G of 8G memory, 1h of 4h. For the same work, ask for --mem=3G --time=02:00:00.',
  ],
])('tells the use of %s', async (_, rows, used) => expect(await fact('Used', ...rows)).toBe(used));

test('keeps the memory when it cuts the CPUs that the memory is counted by', async () => {
  const used = await fact('Used', { TotalCPU: '00:57:00', ReqMem: '2Gc' }, { JobID: '700.batch', MaxRSS: '6G' });
  expect(used).toContain('--cpus-per-task=1 --mem-per-cpu=8G');
});
