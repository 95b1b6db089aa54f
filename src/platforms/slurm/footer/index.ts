import { mayBeFooter } from '../../batch/saved/footer-marks.js';
import { savedPlatform } from '../../batch/saved/platform.js';

/** What a Slurm site prints below a job's output, for when Slurm's own records are not to be had. */
export const slurmFooter = savedPlatform({
  name: 'slurm-footer',
  isReport: mayBeFooter,
  load: async () => (await import('./scheduler.js')).scheduler,
});
