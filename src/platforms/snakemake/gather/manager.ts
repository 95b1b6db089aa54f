import path from 'node:path';
import type { LazyManager } from '../../workflow/manager.js';
import { SnakemakeReader } from '../reader.js';
import { words } from '../words.js';

const LOG_FOLDER = path.join('.snakemake', 'log');

export const manager: LazyManager = {
  name: 'Snakemake',
  nouns: { task: 'job', definition: 'rule' },
  ownFolder: '.snakemake',
  consoleTellsMore: true,
  reader: () => new SnakemakeReader(),
  /** Each is named for the time at which it started. */
  async ownLogs(root, { machine }) {
    const entries = await machine.list(path.join(root, LOG_FOLDER)).catch(() => []);
    const names = entries.map(({ name }) => name).filter((name) => name.endsWith('.snakemake.log'));
    return names
      .sort()
      .reverse()
      .map((name) => path.join(LOG_FOLDER, name));
  },
  findLogs: async ({ logs }, { workFolder }) => ({ logs: logs.map((log) => placesOf(log, workFolder)) }),
  words,
};

/** A project that has moved keeps its layout, so an absolute path is also tried from the project's top. */
function placesOf(log: string, workFolder: string | undefined): string[] {
  if (!path.isAbsolute(log)) return [log];
  const oldRoot = workFolder && `${path.dirname(workFolder)}/`;
  if (oldRoot && log.startsWith(oldRoot)) return [log.slice(oldRoot.length)];
  const parts = log.split('/').slice(1);
  return [log, ...parts.slice(1, -1).map((_, at) => parts.slice(at + 1).join('/'))];
}
