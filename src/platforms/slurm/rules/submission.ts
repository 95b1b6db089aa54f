import type { Rule } from '../../../model/rule.js';
import { CHECK_REQUEST } from './advice.js';

const REFUSED = ['submission failed', 'unable to allocate resources', 'allocate failed', 'allocation failure'];

function refused(reason: string): RegExp {
  return new RegExp(
    `(?:Batch job submission failed|Unable to allocate resources|Job submit/allocate failed|allocation failure): (?<reason>${reason})`,
  );
}

/** Why Slurm would not take a job. */
export const submissionRules: Rule[] = [
  {
    id: 'slurm/request-invalid',
    role: 'start',
    category: 'config',
    force: 'fatal',
    layer: 'config',
    cues: [...REFUSED, 'invalid partition specified', 'can not be satisfied'],
    pattern: new RegExp(
      `${refused('(?!Job violates|Job dependency|Invalid account|Invalid qos|Access|User|Socket|Unable to contact|Resource temp|MaxJobCount).+').source}|error: (?:invalid partition specified|Memory specification can not be satisfied)`,
    ),
    summary: ({ reason }) => `Slurm refused the request${reason ? `: ${reason}` : ''}.`,
    caveat: 'The option at fault may come from an SBATCH_ variable, not from the script.',
    advice: CHECK_REQUEST,
    source: 'sbatch, srun, salloc',
    matches: [
      'sbatch: error: Batch job submission failed: Requested node configuration is not available',
      'srun: error: Unable to allocate resources: Invalid generic resource (gres) specification',
      'sbatch: error: invalid partition specified: gpus',
      'sbatch: error: Memory specification can not be satisfied',
    ],
  },
  {
    id: 'slurm/script-invalid',
    role: 'start',
    category: 'config',
    force: 'fatal',
    layer: 'config',
    cues: ['sbatch: error', 'srun: error: invalid'],
    pattern:
      /s(?:batch|run): error: (?:This does not look like a batch script|Batch script is empty|Invalid (?:directive found in batch script|--\S+ specification|numeric value)).*/,
    summary: 'Slurm could not read the script or one of its options.',
    caveat: 'Variables are not expanded in #SBATCH lines.',
    advice: {
      kind: 'fix',
      action: 'Start the script with #!/bin/bash, and correct the option that the message names.',
      expect: '`sbatch --test-only` accepts the script.',
    },
    source: 'sbatch, srun',
    matches: [
      'sbatch: error: This does not look like a batch script.  The first',
      'sbatch: error: Invalid --time specification',
    ],
  },
  {
    id: 'slurm/account-refused',
    role: 'start',
    category: 'config',
    force: 'fatal',
    layer: 'config',
    cues: REFUSED,
    pattern: refused("(?:Invalid account|Invalid qos|Access|User's group).*"),
    summary: ({ reason }) => `Slurm refused the account, QOS or partition: ${reason}.`,
    caveat: 'An account that has expired or run out gives the same message.',
    advice: {
      kind: 'fix',
      action: 'Submit with an --account, --partition and --qos that your user has.',
      command: 'sacctmgr show associations user="$USER" format=Account%30,Partition,QOS%60',
      expect: '`sbatch --test-only` accepts the request.',
    },
    source: 'sbatch, srun, salloc',
    matches: ['sbatch: error: Batch job submission failed: Invalid account or account/partition combination specified'],
  },
  {
    id: 'slurm/policy-refused',
    role: 'start',
    category: 'resource-limit',
    force: 'fatal',
    cues: [...REFUSED, 'error: qos', 'error: assoc'],
    pattern: new RegExp(
      String.raw`${refused('(?:Job violates accounting|MaxJobCount|Resource temporarily).*').source}|s(?:batch|run|alloc): error: (?<limit>(?:QOS|Assoc)(?:Max|Min|Grp)\w+)`,
    ),
    summary: ({ limit }) => `The request breaks a limit of the account or QOS${limit ? ` (${limit})` : ''}.`,
    caveat: 'Each task of an array counts as one submitted job.',
    advice: {
      kind: 'fix',
      action: 'Ask for less, or submit fewer jobs at once.',
      command: 'sacctmgr show qos format=Name,MaxWall,MaxTRES%40,MaxTRESPU%40,MaxSubmitPU',
      expect: '`sbatch --test-only` accepts the request.',
    },
    source: 'sbatch, srun, salloc',
    matches: [
      'sbatch: error: QOSMaxSubmitJobPerUserLimit',
      "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)",
    ],
  },
  {
    id: 'slurm/dependency-refused',
    role: 'start',
    category: 'job-dependency',
    force: 'fatal',
    cues: REFUSED,
    pattern: refused('Job dependency problem'),
    summary: 'Slurm does not know a job named in --dependency.',
    caveat: 'Slurm forgets a job minutes after it ends, however it ended.',
    advice: {
      kind: 'fix',
      action: 'Print the --dependency value: leave out jobs that have ended, and take ids from `sbatch --parsable`.',
      expect: 'It holds only the ids of queued or running jobs.',
    },
    source: 'sbatch',
    matches: ['sbatch: error: Batch job submission failed: Job dependency problem'],
  },
  {
    id: 'slurm/controller-unreachable',
    role: 'start',
    category: 'network',
    layer: 'platform',
    cues: [...REFUSED, 'contact slurm controller', 'unable to confirm allocation'],
    pattern:
      /Unable to contact slurm controller|(?:submission failed|allocate resources|confirm allocation for job \d+): Socket timed out on send\/recv operation/,
    summary: "Slurm's controller did not answer.",
    caveat: 'A submission that timed out may still have been queued.',
    advice: {
      kind: 'retry',
      action: 'Check that the job was not queued after all, and submit it again once the controller answers.',
      command: 'scontrol ping',
      expect: 'The controller is UP.',
    },
    source: 'sbatch, srun',
    matches: [
      'sbatch: error: Batch job submission failed: Unable to contact slurm controller (connect failure)',
      'sbatch: error: Batch job submission failed: Socket timed out on send/recv operation',
    ],
  },
];
