import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters as plain } from 'node:util';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { diagnose } from '../src/index.js';
import { scratchFolder } from './support/cli.js';
import { singleLogCases } from './support/corpus.js';
import { digestOf, reportOf, steps } from './support/engine.js';

const cases = singleLogCases();
const faulty = cases.filter(({ expected }) => expected.evidence?.contains.length > 0);

/** Only LSF's own reader knows that its summary stands before the output that it ends. */
const OUTPUT_FOLLOWS = /^The output \(if any\) follows:/m;

const categoryIn = ({ cause }) => cause?.category ?? 'none';
const linesOf = (text) => text.replace(/\n$/, '').split('\n');

/** Through a file, so that a scheduler's or a workflow's log meets its own reader. */
async function diagnoseIn(folder, content) {
  const file = path.join(folder, 'run.log');
  await fs.promises.writeFile(file, content);
  return diagnose(file, { offline: true });
}

/** Holds each case's category to its label under seeded changes. */
async function survives(some, arbitrary, change) {
  const folder = scratchFolder();
  const broken = [];
  for (const [index, { name, text, expected }] of some.entries()) {
    for (const choice of fc.sample(arbitrary, { seed: index, numRuns: 3 })) {
      const category = categoryIn(await diagnoseIn(folder, change(text, choice)));
      if (!expected.category.includes(category)) broken.push(`${name} is ${category}`);
    }
  }
  expect(broken).toEqual([]);
}

describe('the cause survives', { timeout: 600_000 }, () => {
  test('renamed hosts and paths', () =>
    survives(cases, fc.stringMatching(/^[a-z]{3,9}$/), (text, name) =>
      text
        .replace(/\/(home|scratch|srv|users|gpfs|proj)\/\w+/g, `/mnt/${name}`)
        .replace(/\b(?:cn|node|nid|gpu-?)(\d+)\b/g, `${name}$1`),
    ));

  test('renumbered ranks, and the blame moves with them', async () => {
    const tagged = cases.filter(({ text, expected }) => expected.rank > 0 && text.includes(`[rank${expected.rank}]`));
    expect(tagged.length).toBeGreaterThan(5);
    for (const { name, text, expected } of tagged) {
      const swap = (rank) => ({ 0: expected.rank, [expected.rank]: 0 })[rank] ?? rank;
      const swapped = text.replace(/(?<=rank[ :=]*|\[default|Process )\d+\b/gi, swap);
      expect((await reportOf(swapped)).cause.rank, name).toBe(0);
    }
  });

  test('harmless warnings between its records', () => {
    const warning = fc.constantFrom(
      '/opt/env/lib/python3.11/site-packages/lib/core.py:12: FutureWarning: `old` is deprecated and will raise an error',
      'WARNING: could not read the locale, using C',
      'libibverbs: Warning: no userspace device-specific driver found for uverbs0',
      'WARN cache directory not found; it will be created',
    );
    return survives(cases, fc.array(fc.tuple(fc.nat(), warning), { minLength: 2, maxLength: 6 }), (text, additions) => {
      const lines = linesOf(text);
      for (const [place, line] of additions) lines.splice(place % (lines.length + 1), 0, line);
      return `${lines.join('\n')}\n`;
    });
  });

  test('another interleaving of its ranks', () => {
    const tagOf = (line) => /^(?:\[default\d+\]:|\[rank\d+\]:)/.exec(line)?.[0];
    const withTags = cases.filter(({ text }) => new Set(linesOf(text).map(tagOf)).size > 2);
    return survives(withTags, fc.array(fc.nat(), { minLength: 3000, maxLength: 3000 }), (text, places) => {
      const lines = linesOf(text);
      for (const place of places.map((each) => each % (lines.length - 1))) {
        const [first, second] = [tagOf(lines[place]), tagOf(lines[place + 1])];
        if (first && second && first !== second) lines.splice(place, 2, lines[place + 1], lines[place]);
      }
      return `${lines.join('\n')}\n`;
    });
  });

  const megabyte = Buffer.from(
    steps(1, 20_000, (block) => `prefetch: staged block ${block} at 412.5 MB/s, queue depth 4`),
  );
  const progress = Array.from({ length: 100 }, () => megabyte);

  test.each([
    ['before', () => true, (log) => [...progress, log]],
    // Progress after an error that nothing shows to be fatal is, rightly, a recovery.
    ['after', showsItsEnding, (log) => [log, ...progress]],
  ])('100 MB of progress %s it', async (_, applies, arrange) => {
    const folder = scratchFolder();
    const broken = [];
    for (const { name, text, expected } of fc.sample(fc.shuffledSubarray(faulty, { minLength: 24, maxLength: 24 }), {
      seed: 4,
      numRuns: 1,
    })[0]) {
      if (!(await applies(text))) continue;
      const chunks = arrange(Buffer.from(`${text.trimEnd()}\n`));
      const category = categoryIn(await (OUTPUT_FOLLOWS.test(text) ? diagnoseIn(folder, chunks) : reportOf(chunks)));
      if (!expected.category.includes(category)) broken.push({ name, category });
    }
    expect(broken).toEqual([]);
  });
});

async function showsItsEnding(text) {
  // What follows LSF's closing summary is the next run's.
  if (text.includes('The output (if any) is above this job summary.')) return false;
  const { cause } = await reportOf(text);
  // Output that is flushed after the stop shows that the silence before it was not one.
  if (cause.category === 'hang' && cause.rule === null) return false;
  const { events } = await digestOf(text);
  return events.some(
    ({ role, force }) => role === 'follow' || (role === 'start' && force !== 'error' && force !== 'omen'),
  );
}

/** Removes the lines that the report cites for its cause, again and again, until it names another. */
async function withoutCause(text, category) {
  const shapeOf = (line) => plain(line).trim().replace(/\d+/g, '').slice(0, 60);
  let lines = linesOf(text);
  for (;;) {
    const report = await reportOf(`${lines.join('\n')}\n`);
    if (report.cause?.category !== category) return report;
    const cited = shapeOf(lines[report.cause.evidence[0].line - 1]);
    lines = lines.filter((line) => shapeOf(line) !== cited);
  }
}

test("without the cause's lines, it is unknown, less sure, or the fault's own effect, but never a decoy", async () => {
  const misled = [];
  for (const { name, text, expected } of faulty) {
    const before = await reportOf(text);
    const decoys = before.ruledOut
      .map(({ evidence }) => evidence.text)
      .filter((line) => expected.notCause?.some((decoy) => line.includes(decoy)));
    const { cause } = await withoutCause(text, before.cause.category);
    if (cause && cause.confidence !== 'possible' && decoys.includes(cause.evidence[0].text)) misled.push(name);
  }
  expect(misled).toEqual([]);
});
