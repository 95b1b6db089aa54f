import { expect, test } from 'vitest';
import { mistakesIn } from '../scripts/ruler/labels.mjs';
import { diagnose } from '../src/index.js';
import { corpusCases } from './support/corpus.js';

/** A known miss is better than a special case. Each says why it stays. */
const KNOWN_MISSES = {};
const LEAST_SHARE_RIGHT = 0.98;

test('the corpus is right, but for its known misses', async () => {
  const cases = corpusCases();
  const wrong = {};
  for (const { name, folder, expected } of cases) {
    const report = await diagnose(folder, { offline: true });
    const mistakes = mistakesIn(report, expected, folder);
    if (mistakes.length > 0) wrong[name] = mistakes.join('; ');
    if (report.cause) expect(report.next?.action, name).toBeTruthy();
  }
  expect(Object.entries(wrong).filter(([name]) => !(name in KNOWN_MISSES))).toEqual([]);
  expect(Object.keys(KNOWN_MISSES).filter((name) => !(name in wrong))).toEqual([]);
  expect(1 - Object.keys(wrong).length / cases.length).toBeGreaterThanOrEqual(LEAST_SHARE_RIGHT);
});
