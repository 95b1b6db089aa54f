import type { Traits } from '../../model/traits.js';
import { isSlurmRecord } from './records/recognise.js';

export const slurmTraits: Traits = {
  scheduler: /slurm/,
  outputName: /^slurm-(\d+)(?:_\d+)?\.\w+$/,
  scriptName: /\.(?:sbatch|slurm)$/,
  ownLine: /(?:srun|slurmstepd\S*):/,
  taskVariable: /SLURM_PROCID/,
  queryCommand: /squeue|sacct|sshare|scancel|scontrol/,
  beforeOptions: /#SBATCH|\b(?:sbatch|srun|salloc)\b.{0,200}?/,
  beforeHost: /slurmstepd-|\/spool\/slurmd\/(?=[\w-]{1,64}\/job\d)|(?:JOB|STEP) [\d._+a-z]{1,32} ON /,
  ordinaryName: /sbatch|slurm|slurm_script/,
  publicName: /schedmd\.com/,
  recordName: /^(?:sacct|scontrol|seff)/,
  tips: {
    'fabric/locked-memory': 'Under Slurm, also submit with --propagate=NONE.',
    'licence/refused': "Slurm's option for that is `--licenses`.",
  },
  programs: ['sacct', 'scontrol', 'sinfo', 'squeue', 'id', 'date'],
  kindOf({ text }) {
    if (isSlurmRecord(text)) return 'job-record';
    return text.startsWith('#!') && text.includes('\n#SBATCH') ? 'script' : undefined;
  },
};
