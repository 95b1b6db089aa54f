import { describe, expect, it } from 'vitest';
import { blankAnalysis } from '../../src/diagnosis/blank.js';
import { renderReport } from '../../src/render/formats.js';
import { html, prose, textOf } from '../../src/render/html/markup.js';
import { oomReport, range, scatterReport, trainingReport } from './reports.js';

const page = (report) => renderReport(report, { format: 'html' });
const all = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const headings = async (report) => all(await page(report), /<h[12]>(.*?)<\/h/g);

describe('the HTML report', () => {
  it("makes code of a span, but keeps a program's own backticks", () => {
    expect(textOf(prose("run `ls`: `a' and `b'"))).toBe('run <code>ls</code>: `a&#39; and `b&#39;');
  });

  it('does not colour a finished or cached member as one that failed', async () => {
    const report = scatterReport([2]);
    const grid = ['finished', 'cached', 'Aborted'].map((status) => ({ id: status, status, group: null }));
    const text = await page({ ...report, details: { ...oomReport().details, grid } });
    expect(all(text, /<i class="ungrouped" title="(\w+)/g)).toEqual(['Aborted']);
  });

  it('has the verdict first, and only the pictures that the job has data for', async () => {
    expect(await headings(blankAnalysis({ kind: 'log', label: 'a.log' }, 'succeeded').report)).toEqual([
      'No fault found',
    ]);
    expect((await headings(trainingReport())).slice(0, 6)).toEqual([
      'Numerical failure',
      'Next step',
      'Peak memory against its limit',
      'Loss',
      'Time per step',
      'Timeline',
    ]);
    expect(await page(oomReport({ details: undefined }))).not.toContain('<svg');
  });

  it('draws 4,096 ranks in a few lanes, the faulty one first', async () => {
    const lanes = all(await page(trainingReport()), /class="lane"[^>]*>(.*?)</g);
    expect(lanes).toEqual(['rank 2071', 'rank 0', '4,087 ranks (1-2063,…)', 'ranks 2064-2070', 'the job']);
  });

  it('marks the first NaN, and draws no number that is not one', async () => {
    const report = trainingReport();
    expect(await page(report)).toContain('first NaN or inf at step 900');
    report.details.series = range(4, () => ({ step: 5, loss: 0, stepSeconds: null }));
    expect(await page(report)).not.toMatch(/NaN[,"]|Infinity|Time per step/);
  });

  it("gives each shard a cell in its group's colour", async () => {
    const cells = all(await page(scatterReport([2, 1], 8)), /<i(?: class="(\w+)")? title/g);
    expect(cells).toEqual(['g0', undefined, undefined, 'g0', undefined, undefined, 'g1', undefined]);
  });

  it('escapes values, but not nested markup', () => {
    expect(html`<p title="${'"x'}">${['<b>', html`<br>`, 0, null, false]}</p>`.text).toBe(
      '<p title="&#34;x">&#60;b&#62;<br>0</p>',
    );
  });
});
