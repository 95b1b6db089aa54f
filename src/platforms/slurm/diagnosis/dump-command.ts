import { shellQuote } from '../../../model/format.js';

const SECONDS_BETWEEN_ROUNDS = 10;

/**
 * The command that fills `stacks-JOB` with two rounds of py-spy dumps of a job's Python processes on every node.
 * A file is `HOST.pidPID.rankRANK.roundN.txt`, the rank being torchrun's if the process has one, else srun's.
 */
export function slurmDumpCommand(jobId: string, nodes?: number): string {
  const folder = `stacks-${jobId.replace(/[^\w-]/g, '_')}`;
  const script = [
    `mkdir -p ${folder}; for n in 1 2; do for p in $(pgrep -u $UID "python|pt_|ray::|areno"); do`,
    'grep -qzx SLURM_JOB_ID=$SLURM_JOB_ID /proc/$p/environ || continue;',
    'r=$(grep -zE "^(RANK|SLURM_PROCID)=" /proc/$p/environ | sort -z | head -zn1 | tr -dc 0-9);',
    `py-spy dump --full-filenames -p $p >${folder}/$SLURMD_NODENAME.pid$p.rank$r.round$n.txt;`,
    `done; [ $n = 2 ] || sleep ${SECONDS_BETWEEN_ROUNDS}; done`,
  ].join(' ');
  const size = nodes === undefined ? [] : [`--nodes=${nodes}`, `--ntasks=${nodes}`];
  return ['srun', '--overlap', `--jobid=${jobId}`, ...size, '--ntasks-per-node=1', 'bash', '-c', script]
    .map(shellQuote)
    .join(' ');
}
