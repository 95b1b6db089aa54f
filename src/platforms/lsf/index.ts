import { savedPlatform } from '../batch/saved/platform.js';
import { lsfRules } from './rules.js';

export const lsf = savedPlatform({
  rules: lsfRules,
  isReport: (text) => text.includes('Sender: LSF System') || text.includes('The output (if any) '),
  load: async () => (await import('./scheduler.js')).scheduler,
});
