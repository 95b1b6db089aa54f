import { describe, expect, it } from 'vitest';
import { summarise } from '../../src/features/sweep/summary/summarise.js';
import { renderSweep } from '../../src/index.js';
import { failures, rows } from './support.js';

const ODD = '<img src=x> | [a](b) \x1b[31m```';
const render = (jobs, format) => renderSweep(summarise('week', jobs), { format });

describe("a sweep's report", () => {
  const fault = { category: 'gpu-hardware', summary: 'The GPU fell off the bus', signature: 'Xid', next: 'Drain it.' };
  const week = [
    ...failures(9, {
      ...fault,
      user: 'ana',
      nodes: 'gpu7',
      coreHours: 200,
      gpuHours: 50,
      file: 'a.out',
      line: 8,
      text: 'Xid 79',
    }),
    ...rows(60, { nodes: 'gpu1' }),
  ];

  it.each(['text', 'markdown', 'html'])(
    'gives the cost, causes, repeats, nodes and a next step as %s',
    async (format) => {
      const text = await render(week, format);
      for (const part of [
        '9 of 69 jobs failed, losing 1,800 core-hours and 450 GPU-hours',
        'GPU hardware fault',
        'The GPU fell off the bus',
        '9 of 9 (100%)',
        'a.out:8',
        'Drain it.',
      ]) {
        expect(text).toContain(part);
      }
    },
  );

  it("keeps a job's own text inert", async () => {
    const jobs = failures(3, { id: ODD, name: ODD, user: ODD, summary: ODD, next: ODD, missing: ODD });
    for (const format of ['text', 'markdown', 'html', 'csv', 'jsonl'])
      expect(await render(jobs, format)).not.toContain('\x1b');
    expect(await render(jobs, 'html')).not.toContain('<img');
    expect(await render(jobs, 'markdown')).not.toMatch(/(?<!\\)<img|(?<!\\)\[a\]\(/);
  });

  it.each([
    ['=1+1', "'=1+1"],
    ['+1', "'+1"],
    ['-1', "'-1"],
    ['@SUM(A1)', "'@SUM(A1)"],
    ['\t=1', "'  =1"],
    ['a;=1', `"a;'=1"`],
    ['say "hi", twice\nover', '"say ""hi"", twice over"'],
    ['a-b', 'a-b'],
  ])('writes the name %j so that a spreadsheet shows it as text', async (name, cell) => {
    const [heading, row] = (await render(rows(1, { id: '7', name }), 'csv')).split('\n');
    expect(heading).toMatch(/^id,name,user,/);
    expect(row.slice(0, cell.length + 3)).toBe(`7,${cell},`);
  });

  it('gives each job as a line of JSON', async () => {
    const lines = (await render(week, 'jsonl')).trimEnd().split('\n');
    expect(lines.map((line) => JSON.parse(line))).toEqual(week);
  });
});
