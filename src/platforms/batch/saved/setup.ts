import type { Setup } from '../../../model/comparison.js';
import { resourceSettings, settingsOf } from '../setup.js';
import type { SavedJob } from './scheduler.js';

/** What a saved report says that its job was given. */
export function setupOf(job: SavedJob): Setup {
  const { id, queue, account, host, start, script } = job;
  return {
    settings: [
      ...resourceSettings(job),
      ...settingsOf('resource', { queue, account }),
      ...settingsOf('node', { nodes: host }),
    ],
    scripts: script ? { script } : {},
    ids: id?.match(/^\d+/) ?? [],
    startTime: start,
  };
}
