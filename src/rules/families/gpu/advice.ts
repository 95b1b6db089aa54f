import type { Advice } from '../../../model/rule.js';

export const RERUN_SYNCHRONOUSLY: Advice = {
  kind: 'check',
  action:
    'Rerun the failing step with synchronous kernels: GPU errors are reported late, so the frame shown is suspect.',
  command: 'export CUDA_LAUNCH_BLOCKING=1',
  expect: 'The traceback stops at the operation that launched the bad kernel. Check its indices and shapes.',
};

export const REPORTED_LATE =
  'GPU errors surface at a later call, so the traceback may not show the operation at fault.';

export const AVOID_THE_GPU: Advice = {
  kind: 'retry',
  action: "Resume on another node, and send this line and the node's name to its administrators.",
  expect: 'The run passes elsewhere. On that node, `nvidia-smi -q` or an Xid in `dmesg` shows the fault.',
};

export const FIND_THE_ODD_RANK: Advice = {
  kind: 'check',
  action:
    "Rerun, and once it stalls give `firstfault --pid` the launcher's process id on each node, to compare the ranks' stacks. A longer time-out will not cure a deadlock.",
  expect:
    'A rank whose stack differs from the rest is stuck there, or took another branch. If all agree, suspect the network.',
};

export const WAITER_IS_A_VICTIM =
  'The rank that reports a time-out was only waiting. Another died, stalled or took another branch.';

export const MATCH_THE_COLLECTIVES: Advice = {
  kind: 'check',
  action: 'Rerun with collective checking on, to see which call or tensor shape differs between ranks.',
  command: 'export TORCH_DISTRIBUTED_DEBUG=DETAIL',
  expect:
    "The first mismatch is raised with each rank's operation and shapes. Look there for a branch on rank or data.",
};

export const RERUN_WITH_NCCL_DEBUG: Advice = {
  kind: 'check',
  action: "Rerun with NCCL's own log on.",
  command: 'export NCCL_DEBUG=INFO',
  expect: 'The first `NCCL WARN` line names the call, interface or peer that failed.',
};

export const LOG_OF_THE_LOST_PEER = {
  what: "The log of the rank that went away first, and its node's kernel log if that rank printed nothing",
};
