import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { crash, progressLine, stormLine } from '../../bench/logs.mjs';
import { diagnose } from '../../src/features/diagnose/diagnose.js';
import { rulebookFor } from '../../src/gather/context.js';
import { chunkReader } from '../../src/io/bytes.js';
import { digestLog } from '../../src/logs/digest.js';
import { GrowingDigest } from '../../src/logs/growing-digest.js';
import { singleLogCases } from '../support/corpus.js';
import { Rehearsal } from './support.js';

const cases = singleLogCases();
const rulebook = rulebookFor({ rules: [] });

/** Cut anywhere, also inside a line or a character. */
function piecesOf(text, count, seed) {
  const bytes = Buffer.from(text);
  const cuts = fc.sample(fc.noBias(fc.nat(bytes.length)), { seed, numRuns: count - 1 }).sort((a, b) => a - b);
  return [0, ...cuts].map((from, index) => bytes.subarray(from, cuts[index]));
}

test("each snapshot of a log that fills the scanner's buffer many times is the digest of its bytes so far", async () => {
  const lines = (count, lineAt) => `${Array.from({ length: count }, (_, index) => lineAt(index)).join('\n')}\n`;
  const everyCase = cases.map(({ text }) => text).join('');
  const text = lines(9000, progressLine) + everyCase + lines(6000, stormLine) + '\0'.repeat(5000) + crash();
  const growing = new GrowingDigest('run.log', rulebook);
  const pieces = piecesOf(text, 16, 1);
  for (const [index, piece] of pieces.entries()) {
    const snapshot = await growing.readOn(chunkReader([piece]));
    if (index % 5 > 0) continue;
    expect(snapshot).toEqual(await digestLog('run.log', chunkReader(pieces.slice(0, index + 1)), { rulebook }));
  }
});

describe('corpus logs that arrive in random pieces', { timeout: 600_000 }, () => {
  const isHealthy = ({ expected }) => expected.category.join() === 'none';
  /** Says how long ago the log was written, which the rehearsal's clock does not move. */
  const timeless = (report) => ({ ...report, facts: report.facts.filter(({ label }) => label !== 'Last output') });

  test("end with the whole file's report", async () => {
    for (const [seed, { name, text }] of cases.entries()) {
      const watch = new Rehearsal();
      for (const piece of piecesOf(text, 4, seed)) {
        watch.write(piece);
        await watch.look();
      }
      const whole = await diagnose(watch.log, { offline: true });
      await watch.wait(20, 10);
      if (!watch.report) await watch.look(1e7);
      // One with no ending, that then stays silent, has hung or was killed.
      if (whole.outcome === 'unknown') expect(watch.report?.outcome, name).toMatch(/unknown|hung/);
      else expect(watch.report && timeless(watch.report), name).toEqual(timeless(whole));
    }
  });

  test('raise no alarm if they are healthy', async () => {
    const healthy = cases.filter(isHealthy);
    expect(healthy.length).toBeGreaterThan(30);
    const alarms = [];
    for (const [seed, { name, text }] of healthy.entries()) {
      const watch = new Rehearsal();
      for (const piece of piecesOf(text, 12, seed)) {
        watch.write(piece);
        await watch.look(8);
      }
      await watch.wait(60, 20);
      if (watch.report?.cause) alarms.push(`${name}: ${watch.report.cause.summary}`);
    }
    expect(alarms).toEqual([]);
  });
});
