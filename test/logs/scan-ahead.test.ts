import os from 'node:os';
import { expect, test, vi } from 'vitest';
import { withContext } from '../../src/gather/context.js';
import { sendScout } from '../../src/gather/scan-ahead/scout.js';
import { chunkReader } from '../../src/io/bytes.js';
import { takeInventory } from '../../src/io/files/inventory.js';
import { digestLog, scanCues } from '../../src/logs/digest.js';
import { mapCues } from '../../src/logs/scan/cue-map.js';
import { Prefilter } from '../../src/logs/scan/prefilter.js';
import { scratchFolder } from '../support/cli.js';
import { singleLogCases } from '../support/corpus.js';
import { rulebook, steps, traceback } from '../support/engine.js';

const prefilter = new Prefilter(() => scanCues(rulebook));
const readerOf = (text) => chunkReader([Buffer.from(text)]);
const mapOf = (text) => mapCues(readerOf(text), prefilter);
const digestOf = (text, cueMap, sampling = 'skim') =>
  digestLog('run.log', readerOf(text), { rulebook, sampling, cueMap });

test.each(['skim', 'brief'])('a map of its cues changes no %s digest', async (sampling) => {
  let mapped = 0;
  for (const { text } of singleLogCases('field', 'training')) {
    const log = steps(1, 100) + text + steps(101, 200);
    const map = await mapOf(log);
    if (map) mapped++;
    expect(await digestOf(log, map, sampling)).toEqual(await digestOf(log, undefined, sampling));
  }
  expect(mapped).toBeGreaterThan(30);
});

test('a map is trusted only for the bytes that it was made of', async () => {
  const failed = traceback('MemoryError') + steps(1, 100);
  const eventsOf = async (text, map) => (await digestOf(text, map)).events.length;
  const withNuls = '\0'.repeat(5000) + failed;
  expect(await eventsOf(failed, { bytes: failed.length, offsets: [] })).toBe(0);
  expect(await eventsOf(steps(1, 100) + failed, await mapOf(steps(1, 100)))).toBe(1);
  expect(await eventsOf(withNuls, await mapOf(withNuls))).toBe(1);
});

test.runIf(os.availableParallelism() > 1)(
  'a second thread maps 64 MB of small logs, but none under roots',
  async () => {
    const log = `${'.'.repeat(500_000)}\nKilled\n`;
    const folder = scratchFolder(
      Object.fromEntries(Array.from({ length: 140 }, (_, rank) => [`rank${rank}.log`, log])),
    );
    await withContext({ offline: true }, async (context) => {
      const { files } = await takeInventory([folder], context);
      expect(await sendScout(files.slice(0, 100), context)).toBeUndefined();
      expect(await sendScout(files, context.fork({ roots: [folder] }))).toBeUndefined();
      const scout = await sendScout(files, context);
      await vi.waitUntil(() => scout.maps.size === files.length, { timeout: 20_000 });
      await scout.stop();
      expect(scout.maps.get(files[0].path)).toEqual({ bytes: log.length, offsets: [500_001] });
    });
  },
);
