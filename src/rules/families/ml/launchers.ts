import type { Rule } from '../../../model/rule.js';
import { firstOf } from '../system/patterns.js';

/** Under `--log-dir`, where that is the run's folder or lies in it. */
const WORKER_FILES = ['*/attempt_*/*/stderr.log', '*/*/attempt_*/*/stderr.log', '*/*/*/attempt_*/*/stderr.log'];

const WORKER_LOG = {
  what: "The failed worker's own output, which comes before the launcher's report or is in its log folder",
};

/** What a launcher says of the processes that it started. */
const HUNG_UP = 'Its terminal closed (SIGHUP). Start it under tmux or a scheduler: torchrun does not heed nohup.';
const INTERRUPTED = 'That was Ctrl-C (SIGINT). If you did not press it, look for a script that sends that signal.';
const SENDERS: Record<string, string> = { 1: HUNG_UP, SIGHUP: HUNG_UP, 2: INTERRUPTED, SIGINT: INTERRUPTED };

export const launcherRules: Rule[] = [
  {
    id: 'torchrun/worker-exit',
    role: 'follow',
    cues: ['failed (exitcode'],
    pattern: /failed \(exitcode: (?<code>-?\d+)\) local_rank: (?<localRank>\d+) \(pid: (?<pid>\d+)\)/,
    summary: ({ localRank, code }) => `torchrun saw local rank ${localRank} end with status ${code}.`,
    fetch: { ...WORKER_LOG, files: WORKER_FILES },
    source: 'torchrun',
    matches: ['failed (exitcode: -9) local_rank: 1 (pid: 4242) of binary: /usr/bin/python3'],
  },
  {
    id: 'torchrun/child-failed',
    role: 'follow',
    cues: ['childfailederror'],
    pattern: /ChildFailedError(?::|$)/,
    summary: 'torchrun reported that a worker had failed.',
    fetch: {
      what: "The worker's own traceback: look earlier in its stderr, or rerun with `--tee 3` and `@record` on main",
      files: WORKER_FILES,
    },
    source: 'torchrun',
    matches: ['torch.distributed.elastic.multiprocessing.errors.ChildFailedError: '],
  },
  {
    id: 'torchrun/stopping-workers',
    role: 'follow',
    cues: ['closing signal', 'unable to shutdown process', 'waiting on exit barrier', 'via signal sig'],
    pattern:
      /Sending process \d+ closing signal \w+|Unable to shutdown process \d+ via \S+ forcefully exiting via \S+|Error waiting on exit barrier|Terminating process \d+ via signal SIG\w+/,
    summary: 'The launcher stopped the remaining workers.',
    source: 'torchrun, torch.multiprocessing',
    matches: [
      'Sending process 4200 closing signal SIGTERM',
      'Unable to shutdown process 4200 via Signals.SIGTERM, forcefully exiting via Signals.SIGKILL',
    ],
  },
  {
    id: 'torchrun/signalled',
    role: 'start',
    category: 'cancelled',
    force: 'symptom',
    cues: ['death signal', 'got signal: '],
    pattern: firstOf(
      /Received (?:Signals\.)?(?<sent>\w+) death signal/,
      /SignalException: Process \d+ got signal: (?<sent>\d+)/,
    ),
    summary: 'Something outside the job told torchrun to stop.',
    caveat: 'A time limit, preemption, a user and a closed terminal (signal 1) all look like this.',
    advice: {
      kind: 'fetch',
      action: ({ sent = '' }) =>
        SENDERS[sent] ?? "Get the scheduler's record of the job, which says who sent the signal.",
      expect: ({ sent = '' }) =>
        SENDERS[sent]
          ? 'Left alone, it runs on past this point.'
          : 'It shows a time limit, preemption or cancellation.',
    },
    source: 'torchrun',
    matches: [
      'Received Signals.SIGTERM death signal, shutting down workers',
      'torch.distributed.elastic.multiprocessing.api.SignalException: Process 4100 got signal: 1',
    ],
  },
  {
    id: 'torchrun/boilerplate',
    role: 'noise',
    cues: ['omp_num_threads environment', 'to enable traceback see', 'no_other_failures', 'error_file:'],
    pattern:
      /Setting OMP_NUM_THREADS environment variable for each process|To enable traceback see: \S+|<NO_OTHER_FAILURES>|^\s*error_file: .*/,
    summary: "Fixed text of torchrun's banner and summary.",
    source: 'torchrun',
    matches: ['  traceback : To enable traceback see: https://pytorch.org/docs/stable/elastic/errors.html'],
  },
  {
    id: 'spawn/worker-raised',
    role: 'follow',
    cues: ['processraisedexception', 'terminated with the following error'],
    pattern: /ProcessRaisedException:|-- Process (?<rank>\d+) terminated with the following error/,
    summary: "torch.multiprocessing passed on a worker's exception.",
    fetch: WORKER_LOG,
    source: 'torch.multiprocessing.spawn',
    matches: [
      'torch.multiprocessing.spawn.ProcessRaisedException: ',
      '-- Process 1 terminated with the following error:',
    ],
  },
  {
    id: 'spawn/worker-exit',
    role: 'follow',
    cues: ['terminated with signal', 'terminated with exit code'],
    pattern:
      /(?:ProcessExitedException|Exception): process (?<rank>\d+) terminated with (?:signal (?<signal>\w+)|exit code (?<code>-?\d+))/,
    summary: ({ rank, signal, code }) => `Spawned process ${rank} ended with ${signal ?? `status ${code}`}.`,
    fetch: WORKER_LOG,
    source: 'torch.multiprocessing.spawn',
    matches: [
      'torch.multiprocessing.spawn.ProcessExitedException: process 0 terminated with signal SIGKILL',
      'torch.multiprocessing.spawn.ProcessExitedException: process 2 terminated with exit code 1',
    ],
  },
  {
    id: 'deepspeed/worker-exit',
    role: 'follow',
    cues: ['exits with return code'],
    // The command printed is the last one launched, so its --local_rank is not the failed worker's.
    pattern: /(?:\[['"].{0,4000}\] )?exits with return code = (?<code>-?\d+)/,
    summary: ({ code }) => `DeepSpeed's launcher saw a worker end with status ${code}.`,
    fetch: WORKER_LOG,
    source: "DeepSpeed's launcher",
    matches: [
      "[ERROR] [launch.py:325:sigkill_handler] ['python', '-u', 'train.py', '--local_rank=3'] exits with return code = -9",
    ],
  },
  {
    id: 'deepspeed/stopping-workers',
    role: 'follow',
    cues: ['killing subprocess'],
    pattern: /Killing subprocess \d+/,
    summary: 'The launcher stopped the remaining workers.',
    source: "DeepSpeed's launcher",
    matches: ['[INFO] [launch.py:319:sigkill_handler] Killing subprocess 51870'],
  },
  {
    id: 'lightning/worker-exit',
    role: 'follow',
    cues: ['terminated with code'],
    pattern: /Child process with PID (?<pid>\d+) terminated with code (?<code>-?\d+).*/,
    summary: ({ code }) => `Lightning saw a worker end with status ${code}.`,
    fetch: WORKER_LOG,
    source: 'Lightning',
    matches: [
      '[rank: 1] Child process with PID 5521 terminated with code -9. Forcefully terminating all other processes to avoid zombies',
    ],
  },
];
