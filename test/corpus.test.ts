import { describe, expect, test } from 'vitest';
import { diagnose } from '../src/features/diagnose/diagnose.js';
import { corpusCases } from './support/corpus.js';
import { mistakesIn } from './support/labels.js';

describe.each(corpusCases().map((each) => [each.name, each]))('%s', (_, { folder, expected }) => {
  test('has every labelled field right', async () => {
    const report = await diagnose(folder, { offline: true });
    expect(mistakesIn(report, expected, folder)).toEqual([]);
    if (report.cause) expect(report.next?.action).toBeTruthy();
  });
});
