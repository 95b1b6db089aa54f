import { mayBeFooter } from '../batch/saved/footer-marks.js';
import { savedPlatform } from '../batch/saved/platform.js';
import { pbsRules } from './rules.js';

export const pbs = savedPlatform({
  rules: pbsRules,
  isReport: (text) => text.includes('PBS: job killed') || text.includes('PBS Job Id') || mayBeFooter(text),
  load: async () => (await import('./scheduler.js')).scheduler,
});
