import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { withContext } from '../../src/gather/context.js';
import { scoutSmallLogs } from '../../src/gather/scan-ahead/scouting.js';
import { planSurvey, READER, runSurvey } from '../../src/gather/scan-ahead/survey.js';
import { chunkReader } from '../../src/io/bytes.js';
import { localMachine } from '../../src/io/local-machine.js';
import { openText } from '../../src/io/text.js';
import { digestLog, scanCues } from '../../src/logs/digest.js';
import { PAGE_BYTES } from '../../src/logs/scan/cue-map.js';
import { scratchFolder } from '../support/cli.js';
import { singleLogCases } from '../support/corpus.js';
import { rulebook, steps, traceback } from '../support/engine.js';

const filler = (bytes) => `${'.'.repeat(63)}\n`.repeat(bytes >> 6) + '\n'.repeat(bytes & 63);

/** Each text's pages, as one scout leaves them when the reader is far behind. */
function pagesOf(...texts) {
  const folder = scratchFolder(Object.fromEntries(texts.map((text, index) => [`${index}.log`, text])));
  const plots = texts.map((text, index) => ({
    file: path.join(folder, `${index}.log`),
    size: Buffer.byteLength(text),
  }));
  const survey = planSurvey(plots, scanCues(rulebook));
  survey.cursors[READER] = -1000;
  runSurvey(survey);
  return survey.plots.map(({ firstPage }, index) => survey.pages.slice(firstPage, survey.plots[index + 1]?.firstPage));
}

const digestOf = (text, pages, sampling = 'skim') =>
  digestLog('run.log', chunkReader([Buffer.from(text)]), {
    rulebook,
    sampling,
    cueMap: pages && { pages, reach() {} },
  });

test.each(['skim', 'brief'])('the maps of many logs change no %s digest', async (sampling) => {
  const logs = singleLogCases('field', 'training').map(({ text }) => steps(1, 300) + text + steps(301, 600));
  for (const [index, pages] of pagesOf(...logs).entries()) {
    expect(pages).toContain(1);
    expect(await digestOf(logs[index], pages, sampling)).toEqual(await digestOf(logs[index], undefined, sampling));
  }
});

test("a large log's digest is the same whichever pages the scouts reached", async () => {
  const parts = singleLogCases('field').slice(0, 12);
  const log = parts.map(({ text }) => steps(1, 6000) + text).join('');
  const [[pages], whole] = [pagesOf(log), await digestOf(log, undefined, 'full')];
  const isSame = async (reached) => {
    const some = pages.map((page, index) => (reached[index % reached.length] ? page : 0));
    expect(await digestOf(log, some, 'full')).toEqual(whole);
  };
  const reached = fc.array(fc.boolean(), { minLength: 1 });
  await fc.assert(fc.asyncProperty(reached, isSame), { seed: 1, numRuns: 5, examples: [[[true]]] });
});

test('a cue belongs to the page where it starts, at the edge of a block too', () => {
  const offsets = [PAGE_BYTES, 128 * PAGE_BYTES].flatMap((edge) => [-8, -1, 0, 1].map((offset) => edge + offset));
  for (const offset of offsets) {
    const [pages] = pagesOf(`${filler(offset)}Traceback\n${filler(3 * PAGE_BYTES)}`);
    expect(pages.indexOf(0)).toBe(Math.floor(offset / PAGE_BYTES));
  }
});

test('a map is trusted only for the bytes that it was made of', async () => {
  const [before, after] = [filler(3 * PAGE_BYTES + 100), traceback('MemoryError') + filler(3 * PAGE_BYTES)];
  const eventsOf = async (text, pages) => (await digestOf(text, pages)).events.length;
  const withNuls = before + '\0'.repeat(5000) + after;
  expect(await eventsOf(before + after, new Uint8Array(8).fill(1))).toBe(0);
  expect(await eventsOf(before + after, ...pagesOf(before))).toBe(1);
  expect(await eventsOf(withNuls, ...pagesOf(withNuls))).toBe(1);
});

test("scouts get a file's descriptor only where its text is its bytes", async () => {
  const folder = scratchFolder({
    plain: 'Killed\n',
    bom: '\ufeffKilled\n',
    wide: Buffer.from('\ufeffKilled\n', 'utf16le'),
  });
  const isShared = async (name) => {
    const reader = await openText({ name, open: () => localMachine().open(path.join(folder, name)) });
    await reader.close();
    return reader.descriptor !== undefined;
  };
  expect(await Promise.all(['plain', 'bom', 'wide'].map(isShared))).toEqual([true, false, false]);
});

test.runIf(os.availableParallelism() > 1)('other threads map 64 MB of small logs, but none under roots', async () => {
  const log = `${'.'.repeat(500_000)}\nKilled\n${filler(3 * PAGE_BYTES)}`;
  const folder = scratchFolder(Object.fromEntries(Array.from({ length: 140 }, (_, rank) => [`rank${rank}.log`, log])));
  await withContext({ offline: true }, async (context) => {
    const { files } = await context.inventory([folder]);
    expect(await scoutSmallLogs(files.slice(0, 100), context)).toBeUndefined();
    expect(await scoutSmallLogs(files, context.fork({ roots: [folder] }))).toBeUndefined();
    const scouts = await scoutSmallLogs(files, context);
    const { pages } = scouts.maps.get(files.at(-1).path);
    await vi.waitUntil(() => pages[0] === 1 && pages.at(-3) === 1, { timeout: 20_000 }).finally(scouts.stop);
    expect(pages[Math.floor(500_001 / PAGE_BYTES)]).toBe(0);
  });
});

test('a fault is found on its true line in a log that has scouts of its own', async () => {
  const file = path.join(scratchFolder({}), 'run.log');
  fs.writeFileSync(file, `${filler(80 << 20)}Segmentation fault (core dumped)\n${filler(1 << 20)}`);
  const { events } = await withContext({ offline: true }, async (context) =>
    context.read((await context.inventory([file])).files[0]),
  );
  expect(events.map(({ citation }) => citation.line)).toEqual([(80 << 14) + 1]);
});
