import { describeFrame } from '../../../diagnosis/owner.js';
import { capitalise, plural } from '../../../model/format.js';
import type { NextStep } from '../../../model/report.js';
import type { Activity } from '../../../rules/waits.js';
import { frameToOpen } from './activity.js';
import { isStopped, type Judgement } from './judge.js';
import { nameWorkers, type Worker } from './workers.js';

export const NO_LONGER_TIME_OUT = 'A longer time-out will not cure it.';

const COMPARE_COLLECTIVES: NextStep = {
  kind: 'check',
  action: `Rerun to the stall with the Flight Recorder on, and give its dumps to firstfault. ${NO_LONGER_TIME_OUT}`,
  // PyTorch 2.8 renamed two of them to TORCH_FR_*.
  command:
    'export TORCH_NCCL_DUMP_ON_TIMEOUT=1 TORCH_FR_BUFFER_SIZE=2000 TORCH_NCCL_TRACE_BUFFER_SIZE=2000 TORCH_FR_DUMP_TEMP_FILE="$PWD/trace_" TORCH_NCCL_DEBUG_INFO_TEMP_FILE="$PWD/trace_"',
  expect: 'One rank is behind the others, or in another collective. If none is, suspect the network.',
  cost: 'One rerun, up to the stall.',
};

const WAITED_ON: Partial<Record<Activity, string>> = {
  data: 'the data set and its storage answer',
  file: 'the file system answers',
  checkpoint: "the checkpoint's file system answers",
  network: 'the server that it calls answers',
  child: 'the program that it started is getting on',
  queue: 'whatever should send to it is alive',
};

/** Free to try: it only looks. */
export function lookAgain(action: string, command?: string): NextStep {
  const expect = 'Stacks that have moved mean progress. The same stacks beside a silent log mean a hang.';
  return { kind: 'wait', action, command, expect, cost: 'A few seconds; the job keeps running.' };
}

export function takeStacks(command: string): NextStep {
  const action = 'Let py-spy read the stacks, and look again: /proc alone cannot tell a deadlock from a wait.';
  return { kind: 'fetch', action, command, expect: 'The line at which each process stands.', cost: 'A few seconds.' };
}

export function adviseOnStall({ kind, suspects, waiters }: Judgement): NextStep {
  const [lead] = suspects as [Worker];
  if (kind === 'all-wait' || (kind === 'diverged' && waiters.length === 0)) return COMPARE_COLLECTIVES;
  if (kind === 'halted') return adviseOnHalt(suspects);
  const frame = frameToOpen(lead.frames);
  const where = frame ? describeFrame(frame) : nameWorkers(suspects);
  const size = Math.min(2, suspects.length + waiters.length);
  const rerun = `a rerun on ${plural(size, 'process', 'processes')}, up to the stall.`;
  if (kind === 'diverged') {
    const action = `Open ${where} and find the branch on rank or data that leads only ${nameWorkers(suspects)} there. Every rank must call the same collectives in the same order. ${NO_LONGER_TIME_OUT}`;
    return { kind: 'fix', action, expect: 'All ranks pass this step together.', cost: capitalise(rerun) };
  }
  if (lead.activity === 'build-lock') {
    const action =
      'Stop the job, and delete the `lock` file that a killed build left under ~/.cache/torch_extensions (or TORCH_EXTENSIONS_DIR).';
    return { kind: 'fix', action, expect: 'The next start builds the extension, and goes on.', cost: 'One restart.' };
  }
  const waitedOn = WAITED_ON[lead.activity];
  const action = waitedOn
    ? `Check from the same node that ${waitedOn}: see the call at ${where}.`
    : `Open ${where} and find ${lead.busy ? 'why it does not end' : 'what it waits for, such as a lock that is already held'}. ${NO_LONGER_TIME_OUT}`;
  const hasPid = lead.pid !== undefined && lead.looks > 0;
  return {
    kind: 'check',
    action,
    command: hasPid ? `py-spy dump --native --locals --pid ${lead.pid}` : undefined,
    expect: 'While the job is alive, the native frames and variables name the lock, file or address that it waits on.',
    cost: `Nothing while the job is alive. Otherwise: ${rerun}`,
  };
}

function adviseOnHalt(suspects: readonly Worker[]): NextStep {
  const stopped = suspects.filter(isStopped);
  if (stopped.length === 0) {
    const action = `Read the last output of ${nameWorkers(suspects)}, and the kernel's log for a kill or a crash.`;
    return {
      kind: 'fetch',
      action,
      command: 'dmesg -T | tail -n 50',
      expect: 'One of them says why it died.',
      cost: 'Seconds.',
    };
  }
  return {
    kind: 'fix',
    action: `Let ${nameWorkers(stopped)} continue, and find who stopped it: Ctrl-Z, a read from the terminal in the background, or the scheduler.`,
    command: `kill -CONT ${stopped.map(({ pid }) => pid).join(' ')}`,
    expect: 'The log moves again, unless its peers have timed out.',
    cost: 'Nothing.',
  };
}
