import { savedPlatform } from '../batch/saved/platform.js';
import { gridEngineRules } from './rules.js';

export const gridEngine = savedPlatform({
  rules: gridEngineRules,
  isReport: (text) => /^jobnumber +\d/m.test(text) && /^exit_status +\d/m.test(text),
  load: async () => (await import('./scheduler.js')).scheduler,
});
