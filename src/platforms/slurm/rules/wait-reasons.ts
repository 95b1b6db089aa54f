import type { Category } from '../../../model/vocabulary.js';

/** What one of squeue's reason codes means. */
export interface WaitReason {
  meaning: string;
  /** Whether it can start as it is: never, once someone acts, by itself, or as another job turns out. */
  prospect: 'never' | 'held' | 'later' | 'awaits';
  /** Absent for an ordinary turn in the queue. */
  category?: Category;
  action?: string;
  /** Given the job's id, already quoted. */
  command?: (id: string) => string;
}

const showLimits = (): string => 'sacctmgr show qos format=Name,MaxWall,MaxTRES%40,MaxTRESPU%40,GrpTRES%40,MaxJobsPU';
const showPartitions = (): string => "sinfo -o '%P %a %l %D %c %m %G %f'";
const showUsage = (): string => 'sshare -U -o Account,GrpTRESMins%40,GrpTRESRaw%80';
const release = (id: string): string => `scontrol release ${id}`;

/** The first that matches is used. */
const WAIT_REASONS: (WaitReason & { pattern: RegExp })[] = [
  {
    pattern: /^DependencyNever/,
    meaning: 'A job that this one depends on did not end as the dependency requires.',
    prospect: 'never',
    category: 'job-dependency',
    action: 'Find the job that it depends on and mend that, then submit both again.',
    command: (id) => `scontrol show job ${id}`,
  },
  {
    pattern: /^Dependency/,
    meaning: 'It waits for a job that it depends on.',
    prospect: 'awaits',
  },
  {
    pattern: /^PartitionTimeLimit/,
    meaning: 'It asks for more time than its partition allows.',
    prospect: 'never',
    category: 'resource-limit',
    action: "Lower --time to the partition's limit, or submit it to a partition with a longer one.",
    command: showPartitions,
  },
  {
    pattern: /^(?:PartitionNodeLimit|MaxMemPerLimit)/,
    meaning: 'It asks for more nodes or memory than its partition allows, or has in service.',
    prospect: 'never',
    category: 'resource-limit',
    action: 'Ask for less, or submit it to a larger partition.',
    command: showPartitions,
  },
  {
    pattern: /^(?:PartitionConfig|BadConstraints|Constraints)/,
    meaning: 'No nodes of its partition fit what it asks for.',
    prospect: 'never',
    category: 'config',
    action: 'Compare its CPUs, memory, GPUs and features with what the partitions offer.',
    command: showPartitions,
  },
  {
    pattern: /^(?:Invalid(?:Account|QOS)|(?:Account|QOS)NotAllowed|Job's (?:QOS|account) not permitted)/,
    meaning: 'Its account or QOS is not valid in this partition.',
    prospect: 'never',
    category: 'config',
    action: 'Submit it with an --account, --qos and --partition that your user has.',
    command: () => 'sacctmgr show associations user="$USER" format=Account%30,Partition,QOS%60',
  },
  {
    pattern: /^uid \d+ not in group permitted/,
    meaning: 'Its user is in none of the groups that may use its partition.',
    prospect: 'never',
    category: 'permission',
    action: 'Submit it to a partition that your groups may use, or ask support to add you to one of them.',
    command: () => "sinfo -o '%P %g'; id -Gn",
  },
  {
    pattern: /^Job is at or exceeds/,
    meaning: 'Its account or QOS has used up its allocation.',
    prospect: 'held',
    category: 'resource-limit',
    action: 'Use another account, or have the allocation renewed.',
    command: showUsage,
  },
  {
    pattern: /^(?:QOS|Assoc)(?:Max\w*Per(?:Job|Node)|Min)/,
    meaning: 'What it asks for is outside what its QOS or account allows for one job.',
    prospect: 'never',
    category: 'resource-limit',
    action: 'Bring the request inside the limit, or use another QOS.',
    command: showLimits,
  },
  {
    pattern: /^(?:(?:QOS|Assoc)Grp(?!\w*Run)\w*(?:Minutes|Wall)|QOSUsageThreshold|AssociationTimeLimit|QOSTimeLimit)/,
    meaning: 'Its account or QOS has too little of its allocation left for it.',
    prospect: 'held',
    category: 'resource-limit',
    action: 'Ask for less time, use another account, or have the allocation renewed.',
    command: showUsage,
  },
  {
    pattern: /^(?:QOS|Assoc|Max\w+Per(?:Account|User)|AccountingPolicy|Licenses)/,
    meaning: 'A limit on what your user, account or QOS may use at once, or on licences, has been reached.',
    prospect: 'later',
    category: 'resource-limit',
    action: 'Wait for other jobs to end. If none is running, this job alone is over the limit: ask for less.',
    command: showLimits,
  },
  {
    pattern: /^(?:launch fail(?:ed|ure).* held|user env retrieval failed)/i,
    meaning: 'A node could not launch it, so Slurm requeued and held it.',
    prospect: 'held',
    category: 'node-failure',
    action: 'Release it, and tell support if it is held again.',
    command: release,
  },
  {
    pattern: /^(?:JobHeldUser|JobHoldMaxRequeue|job requeued in held)/i,
    meaning: 'It is held, and its owner can release it.',
    prospect: 'held',
    action: 'Release it when it should run.',
    command: release,
  },
  {
    pattern: /^JobHeldAdmin/,
    meaning: 'An administrator holds it.',
    prospect: 'held',
    action: 'Ask support why it is held.',
    command: (id) => `scontrol show job ${id}`,
  },
  {
    pattern: /^Reservation(?:Deleted|Invalid| .*(?:was deleted|is invalid|has ended))/,
    meaning: 'Its reservation is gone, or is not one that it may use, so Slurm holds it.',
    prospect: 'held',
    category: 'config',
    action: 'Take it out of the reservation and release it, or submit it again with another --reservation.',
    command: (id) => `scontrol update JobId=${id} ReservationName= && ${release(id)}`,
  },
  {
    pattern: /^BurstBufferOperation/,
    meaning: 'An operation on its burst buffer failed.',
    prospect: 'held',
    action: 'Check its burst buffer directives, and ask support what failed.',
    command: (id) => `scontrol show job ${id}`,
  },
  {
    pattern: /^Partition(?:Down|Inactive)/,
    meaning: 'Its partition is not in service.',
    prospect: 'held',
    action: 'Move it to another partition, or wait until support brings this one back.',
    command: showPartitions,
  },
  {
    pattern: /^(?:ReqNodeNotAvail|NodeDown|Nodes required for job|Reservation$)/,
    meaning: 'Nodes that it needs are down, drained or reserved, often for maintenance.',
    prospect: 'later',
    action: 'Wait, drop any --nodelist, or lower --time so that it ends before the next reservation.',
    command: () => 'sinfo -R; scontrol show reservation',
  },
  {
    pattern: /^(?:Prolog|Cleaning|SchedDefer|FedJobLock|BurstBufferStageIn)/,
    meaning: 'Slurm is still preparing to start it, or clearing up after its last attempt.',
    prospect: 'later',
    action: 'Wait, and tell support if the reason stays for long.',
  },
  {
    pattern: /^(?:BurstBufferResources|MaxPoweredUpNodes|MpiPortsBusy|NvidiaImexChannels)/,
    meaning: 'Other jobs hold something that it needs: burst buffer, powered nodes, MPI ports or IMEX channels.',
    prospect: 'later',
    action: 'Wait for other jobs to end.',
  },
  { pattern: /^BeginTime/, meaning: 'Its earliest start time has not come.', prospect: 'later', action: 'Wait.' },
  {
    pattern: /^JobArrayTaskLimit/,
    meaning: 'As many of its tasks are running as the array allows at once.',
    prospect: 'later',
    action: 'Wait, or raise ArrayTaskThrottle with scontrol update.',
  },
  { pattern: /^Priority/, meaning: 'Jobs of higher priority are ahead of it.', prospect: 'later' },
  { pattern: /^Resources/, meaning: 'It is next in line, and waits for nodes to come free.', prospect: 'later' },
];

/** For a job whose state alone shows that it is held. */
const HELD: WaitReason = {
  meaning: 'Slurm holds it.',
  prospect: 'held',
  action: 'Release it once you know why it was held.',
  command: release,
};

/** scontrol prints a reason that is a sentence with underscores for its spaces. */
export function waitReason(reason = '', state = ''): WaitReason | undefined {
  const known = WAIT_REASONS.find(({ pattern }) => pattern.test(reason.replaceAll('_', ' ')));
  const isHeld = /^(?:REQUEUE_HOLD|RESV_DEL_HOLD|SPECIAL_EXIT)$/.test(state);
  return isHeld && known?.prospect !== 'held' && known?.prospect !== 'never' ? HELD : known;
}
