import fs from 'node:fs';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const readsCorpus = ({ moduleId }) => fs.readFileSync(moduleId, 'utf8').includes('support/corpus');

/** Vitest starts with the longest files. The slowest are short ones that read the corpus, and would end on one core. */
class CorpusFirst extends BaseSequencer {
  async sort(files) {
    const sorted = await super.sort(files);
    return [...new Set([...sorted.filter(readsCorpus), ...sorted])];
  }
}

// The limits only end a stuck test: speed is the benchmark's job.
export default defineConfig({
  test: {
    maxWorkers: '100%',
    sequence: { sequencer: CorpusFirst },
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/live/**'],
          // Files share a worker's modules, so a test restores whatever it changes.
          isolate: false,
          restoreMocks: true,
          unstubEnvs: true,
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      {
        test: {
          name: 'live',
          include: ['test/live/**/*.test.ts'],
          fileParallelism: false,
          testTimeout: 600_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
