import type { Category } from '../../../model/vocabulary.js';

/** What one of squeue's reason codes means. */
export interface WaitReason {
  pattern: RegExp;
  meaning: string;
  /** Whether it can start as it is: never, once someone acts, or by itself. */
  prospect: 'never' | 'held' | 'later';
  /** Absent for an ordinary turn in the queue. */
  category?: Category;
  action?: string;
  /** Given the job's id, already quoted. */
  command?: (id: string) => string;
}

const showLimits = (): string => 'sacctmgr show qos format=Name,MaxWall,MaxTRES%40,MaxTRESPU%40,GrpTRES%40,MaxJobsPU';
const showPartitions = (): string => "sinfo -o '%P %a %l %D %c %m %G %f'";
const release = (id: string): string => `scontrol release ${id}`;

/** The first that matches is used. */
const WAIT_REASONS: WaitReason[] = [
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
    prospect: 'later',
    action: 'Wait for the job that it depends on.',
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
    command: () => 'sshare -U -o Account,GrpTRESMins%40,GrpTRESRaw%80',
  },
  {
    pattern: /^(?:QOS|Assoc|Max\w+PerAccount|AccountingPolicy|Licenses)/,
    meaning: 'A limit on what your user, account or QOS may use at once, or on licences, has been reached.',
    prospect: 'later',
    category: 'resource-limit',
    action: 'Wait for other jobs to end. If none is running, this job alone is over the limit: ask for less.',
    command: showLimits,
  },
  {
    pattern: /^(?:launch.failed.requeued.held|user.env.retrieval.failed)/i,
    meaning: 'A node could not launch it, so Slurm requeued and held it.',
    prospect: 'held',
    category: 'node-failure',
    action: 'Release it, and tell support if it is held again.',
    command: release,
  },
  {
    pattern: /^(?:JobHeldUser|JobHoldMaxRequeue|job.requeued.in.held)/i,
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
    pattern: /^Partition(?:Down|Inactive)|^ReservationDeleted/,
    meaning: 'Its partition or reservation is not in service.',
    prospect: 'held',
    action: 'Move it to another partition, or wait until support brings this one back.',
    command: showPartitions,
  },
  {
    pattern: /^(?:ReqNodeNotAvail|NodeDown|Nodes required for job|Reserv)/,
    meaning: 'Nodes that it needs are down, drained or reserved, often for maintenance.',
    prospect: 'later',
    action: 'Wait, drop any --nodelist, or lower --time so that it ends before the next reservation.',
    command: () => 'sinfo -R; scontrol show reservation',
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

export function waitReason(reason: string | undefined): WaitReason | undefined {
  return reason === undefined ? undefined : WAIT_REASONS.find(({ pattern }) => pattern.test(reason));
}
