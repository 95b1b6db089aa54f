import type { Platform } from '../platform.js';

export const processes: Platform = {
  claims({ files }, { pid }) {
    const has = (wanted: string): boolean => files.some(({ kind }) => kind === wanted);
    const hasNamedCore = files.some(({ kind, folder }) => kind === 'core' && (folder === undefined || !has('log')));
    return pid !== undefined || hasNamedCore || has('stack-dump') || has('flight-recorder');
  },
  load: async () => ({ investigate: (await import('./gather/investigate.js')).investigateProcess }),
};
