import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { collect, diagnose } from '../../src/index.js';
import { scratchFolder } from '../support/cli.js';
import { corpusCases } from '../support/corpus.js';

/** What redaction must not change. A supporting citation may: numbered placeholders can make a line look like progress. */
function essence({ outcome, cause, groups }) {
  const { category, confidence, rank, ranks, stage, rule } = cause ?? {};
  const line = cause?.evidence[0]?.line;
  return {
    outcome,
    category,
    confidence,
    rank,
    ranks,
    stage,
    rule,
    line,
    groups: groups.map((group) => [group.category, group.count]),
  };
}

describe.each(corpusCases())('$name', ({ folder }) => {
  it('replays to the same cause, with and without redaction', async () => {
    const original = await diagnose(folder, { offline: true });
    const [plain, redacted] = ['plain', 'redacted'].map((name) => path.join(scratchFolder(), name));
    await collect(folder, { output: plain, offline: true });
    await collect(folder, { output: redacted, offline: true, redact: true });
    const replayed = await diagnose(plain, { offline: true });
    expect(replayed.cause).toEqual(original.cause);
    expect(essence(replayed)).toEqual(essence(original));
    expect(essence(await diagnose(redacted, { offline: true }))).toEqual(essence(original));
  });
});
