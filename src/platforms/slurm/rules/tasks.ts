import type { Rule } from '../../../model/rule.js';

/** srun's account of how its tasks ended, and Slurm's chatter. */
export const taskRules: Rule[] = [
  {
    id: 'slurm/task-exit',
    role: 'follow',
    cues: ['exited with exit code'],
    pattern: /srun: error: (?<host>\S+): tasks? (?<ranks>[\d,-]+): Exited with exit code (?<code>\d+)/,
    summary: ({ ranks, host, code }) => `Task ${ranks} on ${host} exited with status ${code}.`,
    fetch: { what: "The task's own error, which may be in another of the job's output files or the program's log." },
    source: 'srun',
    matches: ['srun: error: cn02: tasks 0-2,5: Exited with exit code 127'],
  },
  {
    id: 'slurm/task-signal',
    role: 'follow',
    cues: ['srun: error'],
    pattern:
      /srun: error: (?<host>\S+): tasks? (?<ranks>[\d,-]+): (?<signal>Segmentation fault|Killed|Terminated|Aborted|Bus error|Floating point exception|Illegal instruction|Broken pipe|Interrupt|Hangup|Quit|Alarm clock|Bad system call|Trace\/breakpoint trap|User defined signal [12]|(?:CPU time|File size) limit exceeded)(?: \(core dumped\))?/,
    summary: ({ ranks, host, signal }) => `Task ${ranks} on ${host} died of a signal (${signal}).`,
    source: 'srun',
    matches: [
      'srun: error: cn02: task 3: Segmentation fault (core dumped)',
      'srun: error: cn[01-02]: tasks 0-2: Terminated',
      'srun: error: cn02: task 1: Killed',
    ],
  },
  {
    id: 'slurm/srun-signalled',
    role: 'start',
    category: 'cancelled',
    force: 'symptom',
    cues: ['forcing job termination'],
    pattern: /srun: forcing job termination/,
    summary: 'srun was told to stop, and killed its tasks.',
    caveat: 'A time limit or `scancel` on the whole job sends it the same signal.',
    advice: {
      kind: 'check',
      action: 'Find what signalled srun: Ctrl-C, `kill`, or a terminal that closed. Submit long work with sbatch.',
      expect: 'Left alone, the step runs to its end.',
    },
    source: 'srun',
    matches: ['srun: forcing job termination'],
  },
  {
    id: 'slurm/step-teardown',
    role: 'follow',
    cues: ['srun: ', 'salloc: '],
    pattern:
      /s(?:run|alloc): (?:error: )?(?:Job step aborted|(?:launch\/slurm: _step_signal: )?Terminating (?:StepId=|job step)|Force Terminated|Timed out waiting for job step to complete|First task exited \d+s ago|Job allocation \d+ has been revoked|got SIGCONT|Unable to create step for job \d+: Job\/step already completing or completed|Slurm job \d+ has expired).*/,
    summary: 'srun shut the step down.',
    source: 'srun, salloc',
    matches: [
      'srun: Job step aborted: Waiting up to 32 seconds for job step to finish.',
      'srun: launch/slurm: _step_signal: Terminating StepId=71.0',
      'srun: Force Terminated StepId=71.0',
      'srun: error: Timed out waiting for job step to complete',
      'srun: error: Unable to create step for job 71: Job/step already completing or completed',
    ],
  },
  {
    id: 'slurm/connection-lost',
    role: 'follow',
    cues: ['io error', 'eio_handle', 'zero bytes were', 'pmixp_', 'failed to send message_'],
    pattern:
      /error: +(?:.{0,60}(?:[Aa]borting, (?:step missing and )?io error|eio_handle_mainloop: Abandoning IO|Failed to send MESSAGE_\w+|Zero Bytes were transmitted or received)|(?:mpi\/pmix\w*: .{0,80})?pmixp_\w+).*/,
    summary: "Slurm's own connection to a step broke.",
    fetch: { what: "The state of the job's nodes.", command: 'sinfo -R' },
    source: 'srun, slurmstepd',
    matches: [
      'srun: error: step_launch_notify_io_failure: aborting, io error with slurmstepd on node 1',
      'slurmstepd: error: Failed to send MESSAGE_TASK_EXIT: Connection refused',
      'srun: error: eio_handle_mainloop: Abandoning IO 60 secs after job shutdown initiated',
      'slurmstepd: error:  mpi/pmix_v4: _errhandler: cn01 [0]: pmixp_client_v2.c:211: Error handler invoked: status = -61',
    ],
  },
  {
    id: 'slurm/chatter',
    role: 'noise',
    cues: [
      'step creation',
      'waiting for resources',
      'tmpdir',
      'is_a_lwp',
      'cgroup',
      'jobacct_gather',
      'acct_gather',
      'get_precs',
      'tiocgwinsz',
      'using a pseudo-terminal',
    ],
    pattern:
      /(?:srun|salloc): (?:[Jj]ob \d+ )?(?:step creation (?:temporarily|still) disabled|queued and waiting for resources).*|error: (?:ioctl\(TIOCGWINSZ\)|Not using a pseudo-terminal|Unable to create TMPDIR \[|TMPDIR \[\S+ is not|Setting TMPDIR to|_?is_a_lwp|_get_precs|(?:job)?acct_gather\w*[:/]|_cgroup_procs_check|(?:task\/cgroup: )?[Uu]nable to (?:remove|delete) .{0,40}cgroup|Cannot write to cgroup\.procs|common_file_write_\w+: write pid|Unable to move pid \d+ to init root cgroup|error (?:un)?locking cgroup).*/,
    summary: "Slurm's own housekeeping, which does not end a job.",
    source: 'srun, slurmstepd',
    matches: [
      'srun: Job 71 step creation temporarily disabled, retrying (Requested nodes are busy)',
      'slurmstepd: error: Unable to create TMPDIR [/local/71]: Permission denied',
      'slurmstepd: error: Setting TMPDIR to /tmp',
      'slurmstepd: error: _is_a_lwp: open() /proc/1234/status failed: No such file or directory',
    ],
  },
];
