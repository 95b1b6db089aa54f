import type { Rule } from '../../../model/rule.js';
import { firstOf } from '../../../rules/families/system/patterns.js';
import { AVOID_NODE, accountingOf, RAISE_MEMORY } from './advice.js';

/** slurmstepd's banner. Its prefix differs by version and site, so no pattern relies on one. */
function cancelled(entity: string, reason: string): RegExp {
  return new RegExp(
    String.raw`\*\*\* (?:${entity}) (?<job>\d[\w.+]*) (?:ON (?<node>\S+) )?CANCELLED AT (?<at>\S+) ${reason}\s?\*\*\*`,
  );
}

const NO_REASON = String.raw`(?:DUE to SIGNAL [\w ]{1,40})?`;

/** What Slurm itself decided about a job. */
export const rulingRules: Rule[] = [
  {
    id: 'slurm/oom-kill',
    role: 'start',
    category: 'host-oom',
    force: 'verdict',
    cues: ['oom-kill event', 'oom_kill event'],
    pattern:
      /Detected (?<kills>[1-9]\d*) oom[-_]kill event(?:s|\(s\))? in (?:StepId=|step )(?<job>\d[\w+]*\.[\w+]+)(?:.{0,140}(?:handler|OOM Killed)\.?)?/,
    summary: ({ job }) => `Step ${job} went over its memory limit, and the kernel killed a process in it.`,
    caveat: 'It is written when the step ends, long after the kill, and does not say which process used the memory.',
    advice: RAISE_MEMORY,
    source: 'slurmstepd',
    matches: [
      'slurmstepd: error: Detected 1 oom-kill event(s) in StepId=71.batch cgroup. Some of your processes may have been killed by the cgroup out-of-memory handler.',
      'slurmstepd-cn01: error: Detected 2 oom-kill event(s) in StepId=71.0. Some of your processes may have been killed by the cgroup out-of-memory handler.',
      'slurmstepd: error: Detected 1 oom-kill event(s) in step 71.batch cgroup.',
      'error: Detected 3 oom_kill events in StepId=71.0. Some of the step tasks have been OOM Killed.',
    ],
    rejects: ['Detected 0 oom-kill event(s) in StepId=71.0.', 'jobs with oom-kill event(s): 14'],
  },
  {
    id: 'slurm/memory-limit',
    role: 'start',
    category: 'host-oom',
    force: 'verdict',
    cues: ['memory limit'],
    pattern:
      /(?:Job |Step |StepId=)(?<job>\d[\w.+]*) exceeded (?:virtual )?memory limit \(\d+ > \d+\), being killed|Exceeded job (?:virtual )?memory limit\s*$/,
    summary: 'Slurm measured the job above its memory limit and killed it.',
    caveat: 'Memory that processes share may have been counted once for each.',
    advice: RAISE_MEMORY,
    source: 'slurmstepd, where memory is polled',
    matches: [
      'slurmstepd: error: StepId=71.batch exceeded memory limit (4398046511 > 4194304000), being killed',
      'slurmstepd: error: Exceeded job memory limit',
    ],
  },
  {
    id: 'slurm/memory-limit-touched',
    role: 'start',
    category: 'host-oom',
    force: 'omen',
    cues: ['memory limit at some'],
    pattern: /Exceeded (?:job|step) memory limit at some point/,
    summary: 'The job reached its memory limit at some point.',
    caveat: 'File cache reaches the limit harmlessly.',
    advice: RAISE_MEMORY,
    source: 'slurmstepd',
    matches: ['slurmstepd: error: Exceeded step memory limit at some point.'],
  },
  {
    id: 'slurm/task-out-of-memory',
    role: 'start',
    category: 'host-oom',
    force: 'verdict',
    cues: ['out of memory'],
    pattern: /srun: error: (?<host>\S+): tasks? (?<ranks>[\d,-]+): Out Of Memory/,
    summary: ({ host }) => `A step went over its memory limit on ${host}.`,
    caveat: 'The tasks on a node share one limit, so the task named need not be the one that grew.',
    advice: RAISE_MEMORY,
    source: 'srun',
    matches: ['srun: error: cn02: task 3: Out Of Memory', 'srun: error: cn02: tasks 0-2,5: Out Of Memory'],
  },
  {
    id: 'slurm/time-limit',
    role: 'start',
    category: 'time-limit',
    force: 'verdict',
    cues: ['due to time limit', 'exceeded its time limit'],
    pattern: firstOf(
      cancelled('JOB|STEP', 'DUE TO TIME LIMIT'),
      /salloc: Job (?<job>\d+) has exceeded its time limit and its allocation has been revoked/,
    ),
    summary: 'Slurm ended the job at its time limit.',
    caveat: 'A job that hung ends the same way, and more time will not help it.',
    advice: {
      kind: 'fix',
      action: ({ job }) =>
        `Raise --time, or resume from a checkpoint.${job ? ' This command shows the limit that it had.' : ''}`,
      command: accountingOf,
      expect:
        'The job finishes inside the new limit. If it stops at the same point again, it is stuck rather than slow.',
    },
    source: 'slurmstepd, salloc',
    matches: [
      'slurmstepd: error: *** JOB 71 ON cn01 CANCELLED AT 2025-06-01T12:00:00 DUE TO TIME LIMIT ***',
      'error: *** STEP 71.0 ON cn01 CANCELLED AT 2025-06-01T12:00:00 DUE TO TIME LIMIT ***',
      'salloc: Job 71 has exceeded its time limit and its allocation has been revoked.',
    ],
    rejects: ['ended DUE TO TIME LIMIT: 31 jobs'],
  },
  {
    id: 'slurm/preempted',
    role: 'start',
    category: 'preempted',
    force: 'verdict',
    cues: ['due to preemption'],
    pattern: cancelled('JOB|STEP', 'DUE TO PREEMPTION'),
    summary: 'Slurm took the nodes for a job of higher priority.',
    caveat: 'The job may have been requeued, and run again under the same id.',
    advice: {
      kind: 'retry',
      action: 'Submit it again with --requeue and checkpoints, or to a partition that is not preempted.',
      expect: 'The job runs to its end with no change to the program.',
    },
    source: 'slurmstepd',
    matches: ['slurmstepd: error: *** JOB 71 ON cn01 CANCELLED AT 2025-06-01T12:00:00 DUE TO PREEMPTION ***'],
  },
  {
    id: 'slurm/requeued',
    role: 'start',
    category: 'preempted',
    force: 'verdict',
    cues: ['due to job requeue'],
    pattern: cancelled('JOB|STEP', 'DUE TO JOB REQUEUE'),
    summary: 'The job was stopped and put back in the queue.',
    caveat: 'Preemption, an administrator and the job itself can each requeue it.',
    advice: {
      kind: 'wait',
      action: 'Wait for the next attempt. It overwrites this log unless the job has --open-mode=append.',
      command: accountingOf,
      expect: 'Accounting shows a later attempt under the same id.',
    },
    source: 'slurmstepd',
    matches: ['slurmstepd: error: *** JOB 71 ON cn01 CANCELLED AT 2025-06-01T12:00:00 DUE TO JOB REQUEUE ***'],
  },
  {
    id: 'slurm/ended-by-node-failure',
    role: 'start',
    category: 'node-failure',
    force: 'verdict',
    cues: ['due to node failure'],
    pattern: cancelled('JOB|STEP', 'DUE TO NODE FAILURE[A-Z, ]{0,60}'),
    summary: 'Slurm ended the job because one of its nodes failed.',
    caveat: 'The node on this line wrote it, so it is one that survived.',
    advice: { ...AVOID_NODE, command: 'sinfo -R' },
    source: 'slurmstepd',
    matches: [
      'slurmstepd: error: *** JOB 71 ON cn01 CANCELLED AT 2025-06-01T12:00:00 DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS ***',
    ],
  },
  {
    id: 'slurm/node-failure',
    role: 'start',
    category: 'node-failure',
    force: 'verdict',
    cues: ['node failure on', 'still not ready', 'boot of the nodes'],
    pattern: firstOf(
      /(?:srun|salloc): error: Node failure on (?<host>\S+)/,
      /(?:srun|salloc): error: (?:Nodes (?<host>\S+) are still not ready|Something is wrong with the boot of the nodes)/,
    ),
    summary: ({ host }) => `Slurm lost contact with ${host ?? "the job's nodes"}.`,
    caveat: 'A job can bring a node down itself, by filling its memory or its local disk.',
    advice: AVOID_NODE,
    source: 'srun, salloc',
    matches: ['srun: error: Node failure on cn04', 'srun: error: Nodes cn[03-04] are still not ready'],
  },
  {
    id: 'slurm/memory-hardware',
    role: 'start',
    category: 'node-failure',
    force: 'verdict',
    cues: ['uncorrectable memory error'],
    pattern: /\*\*\* (?:JOB|STEP) (?<job>\d[\w.+]*) ON (?<host>\S+) UNCORRECTABLE MEMORY ERROR AT (?<at>\S+) \*\*\*/,
    summary: ({ host }) => `The memory of ${host} had an error that it could not correct.`,
    caveat: 'Output written shortly before it may be wrong.',
    advice: AVOID_NODE,
    source: 'slurmstepd',
    matches: ['slurmstepd: error: *** STEP 71.0 ON cn04 UNCORRECTABLE MEMORY ERROR AT 2025-06-01T12:00:00 ***'],
  },
  {
    id: 'slurm/unkillable',
    role: 'follow',
    cues: ['stepd terminated'],
    pattern:
      /\*\*\* (?:JOB|STEP|EXTERN STEP FOR) (?<job>\d[\w.+]*) STEPD TERMINATED ON (?<host>\S+) AT (?<at>\S+) DUE TO JOB NOT (?:ENDING WITH SIGNALS|RUNNING) \*\*\*/,
    summary: ({ host }) =>
      `Processes on ${host} would not die when Slurm ended the job; they were stuck in the kernel.`,
    fetch: { what: 'Why the node was drained, which often names a file system or a GPU.', command: 'sinfo -R' },
    source: 'slurmstepd',
    matches: [
      'slurmstepd: error: *** JOB 71 STEPD TERMINATED ON cn04 AT 2025-06-01T12:00:00 DUE TO JOB NOT ENDING WITH SIGNALS ***',
    ],
  },
  {
    id: 'slurm/cancelled',
    role: 'start',
    category: 'cancelled',
    force: 'symptom',
    cues: ['cancelled at'],
    pattern: cancelled('JOB', NO_REASON),
    summary: 'The job was cancelled, by a person or a script.',
    caveat: 'It does not say by whom, or whether the job had already gone wrong.',
    advice: {
      kind: 'check',
      action: 'If you did not cancel it yourself, see who did: accounting gives the user id after "CANCELLED by".',
      command: accountingOf,
      expect: 'Your own id means you or one of your scripts; 0 means an administrator or Slurm.',
      cost: 'Seconds.',
    },
    source: 'slurmstepd',
    matches: [
      'slurmstepd: error: *** JOB 71 ON cn01 CANCELLED AT 2025-06-01T12:00:00 ***',
      'error: *** JOB 71 ON cn01 CANCELLED AT 2025-06-01T12:00:00 DUE to SIGNAL Terminated ***',
    ],
  },
  {
    id: 'slurm/step-cancelled',
    role: 'follow',
    cues: ['cancelled at', 'other failure mode'],
    pattern: firstOf(
      cancelled('STEP', NO_REASON),
      cancelled('JOB|STEP', 'DUE TO TASK FAILURE'),
      /\*\*\* (?:JOB|STEP) (?<job>\d[\w.+]*) ON \S+ FAILED \(non-zero exit code or other failure mode\) \*\*\*/,
    ),
    summary: 'Slurm ended the rest of the step.',
    fetch: { what: "The state of each of the job's steps.", command: accountingOf },
    source: 'slurmstepd',
    matches: [
      'slurmstepd: error: *** STEP 71.0 ON cn01 CANCELLED AT 2025-06-01T12:00:00 ***',
      'error: *** STEP 71.0 ON cn01 CANCELLED AT 2025-06-01T12:00:00 DUE to SIGNAL Killed ***',
      'error: *** STEP 71.0 ON cn01 CANCELLED AT 2025-06-01T12:00:00 DUE TO TASK FAILURE ***',
      'slurmstepd: error: *** STEP 71.0 ON cn01 FAILED (non-zero exit code or other failure mode) ***',
    ],
  },
];
