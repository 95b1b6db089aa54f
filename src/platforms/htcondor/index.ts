import { savedPlatform } from '../batch/saved/platform.js';
import { htcondorRules } from './rules.js';

export const htcondor = savedPlatform({
  rules: htcondorRules,
  isReport: (text) => /^0\d\d \(\d+\.\d{3,}\.\d{3}\) \d/m.test(text),
  load: async () => (await import('./scheduler.js')).scheduler,
});
