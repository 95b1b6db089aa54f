import { formatDuration } from '../../../model/format.js';
import type { Rule } from '../../../model/rule.js';
import { FIND_THE_ODD_RANK, LOG_OF_THE_LOST_PEER, MATCH_THE_COLLECTIVES, WAITER_IS_A_VICTIM } from './advice.js';

const TIME_OUT = {
  role: 'start',
  category: 'hang',
  force: 'symptom',
  caveat: WAITER_IS_A_VICTIM,
  advice: FIND_THE_ODD_RANK,
} as const;

const waited = (timeoutMs: string | undefined): string =>
  timeoutMs ? ` ${formatDuration(Number(timeoutMs) / 1000)}` : '';

/** PyTorch's process groups, whichever backend carries them. */
export const collectiveRules: Rule[] = [
  {
    id: 'nccl/watchdog-timeout',
    ...TIME_OUT,
    cues: ['watchdog caught collective'],
    pattern:
      /(?:\[Rank (?<groupRank>\d+)\] )?Watchdog caught collective operation timeout(?:: WorkNCCL\((?:SeqNum=(?<seq>\d+), )?OpType=(?<op>\w+)(?:, NumelIn=(?<numel>\d+))?(?:.{0,120}?Timeout\(ms\)=(?<timeoutMs>\d+)\)(?: ran for \d+ milliseconds before timing out)?)?)?/,
    summary: ({ op = 'A collective', seq, timeoutMs }) =>
      `${op}${seq ? ` number ${seq}` : ''} timed out${timeoutMs ? ' after' : ''}${waited(timeoutMs)}.`,
    source: "PyTorch's NCCL watchdog",
    matches: [
      '[Rank 4] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=7753, OpType=ALLREDUCE, NumelIn=1, NumelOut=1, Timeout(ms)=600000) ran for 600099 milliseconds before timing out.',
      '[PG 0 Rank 1] Process group watchdog thread terminated with exception: [Rank 1] Watchdog caught collective operation timeout: WorkNCCL(OpType=BROADCAST, Timeout(ms)=1800000) ran for 1803170 milliseconds before timing out.',
    ],
  },
  {
    id: 'nccl/heartbeat-timeout',
    ...TIME_OUT,
    cues: ['watchdog got stuck', 'heartbeat monitor timed out'],
    pattern:
      /(?:Rank (?<groupRank>\d+)\] )?(?:ProcessGroupNCCL's watchdog got stuck for \d+ seconds|Heartbeat monitor timed out)/,
    summary: "NCCL's watchdog thread was itself stuck, in a CUDA call or waiting for Python's lock.",
    source: "PyTorch's NCCL heartbeat monitor",
    matches: [
      "[PG ID 0 PG GUID 0(default_pg) Rank 3] ProcessGroupNCCL's watchdog got stuck for 480 seconds without making progress in monitoring enqueued collectives.",
    ],
  },
  {
    id: 'gloo/timeout',
    ...TIME_OUT,
    cues: ['timed out waiting', 'read timeout [', 'write timeout ['],
    pattern:
      /Timed out waiting (?<timeoutMs>\d+)ms for (?:recv|send) operation to complete|(?:Read|Write) timeout \[[\da-f.:]+\]:\d+/,
    summary: ({ timeoutMs }) => `A rank waited${waited(timeoutMs)} for another, and timed out.`,
    source: 'gloo',
    matches: [
      'RuntimeError: [gloo/transport/tcp/unbound_buffer.cc:81] Timed out waiting 1800000ms for recv operation to complete',
    ],
  },
  {
    id: 'c10d/monitored-barrier',
    ...TIME_OUT,
    cues: ['failed to pass monitoredbarrier'],
    pattern: /Ranks? (?<ranks>\d[\d, ]{0,2000}) failed to pass monitoredBarrier in (?<timeoutMs>\d+) ms/,
    summary: ({ ranks, timeoutMs }) => `A barrier waited${waited(timeoutMs)} for rank ${ranks}.`,
    caveat: 'Without `wait_all_ranks`, only the first absent rank is named.',
    source: 'torch.distributed.monitored_barrier',
    matches: [
      'RuntimeError: [Rank 0]: Rank 1 failed to pass monitoredBarrier in 2000 ms',
      'RuntimeError: [Rank 0]: Ranks 1, 3 failed to pass monitoredBarrier in 30000 ms',
    ],
  },
  {
    id: 'c10d/barrier-bystander',
    role: 'follow',
    cues: ['successfully reached monitoredbarrier'],
    pattern: /Rank \d+ successfully reached monitoredBarrier, but received errors.*/,
    summary: 'This rank reached a barrier that another did not.',
    fetch: { what: "Rank 0's log, which names the absent rank" },
    source: 'torch.distributed.monitored_barrier',
    matches: [
      'RuntimeError: Rank 2 successfully reached monitoredBarrier, but received errors while waiting for send/recv from rank 0.',
    ],
  },
  {
    id: 'c10d/collective-mismatch',
    role: 'start',
    category: 'communication',
    layer: 'user-code',
    cues: [
      'message truncated',
      'preamble.length',
      'mismatch between collectives',
      'message truncated : receiving',
      'collective mismatch',
    ],
    pattern:
      /op\.preamble\.length <= op\.nbytes|Detected mismatch between collectives on ranks|NCCL WARN (?:Message truncated : receiving|NET\/\w+ : (?:peer \S+ )?(?:collective mismatch|message truncated))/,
    summary: 'Ranks entered one collective with different operations or tensor sizes.',
    caveat: 'The rank that noticed may be the one with the right size.',
    advice: MATCH_THE_COLLECTIVES,
    source: 'gloo, NCCL, PyTorch',
    matches: [
      '  what():  [enforce fail at gloo/transport/tcp/pair.cc:446] op.preamble.length <= op.nbytes. 1024 vs 4',
      'RuntimeError: Detected mismatch between collectives on ranks. Rank 1 is running collective: CollectiveFingerPrint(SequenceNumber=9, OpType=BARRIER)',
    ],
  },
  {
    id: 'gloo/peer-gone',
    role: 'follow',
    cues: [
      'closed by peer',
      'read error [',
      'writev [',
      'socket closed [',
      'socket unexpectedly closed',
      'timeout caused pair closure',
    ],
    pattern:
      /(?:Connection closed by peer|Read error|writev|Socket closed|Socket unexpectedly closed) \[[\da-f.:%\w]+\](?::\d+)?.*|Application timeout caused pair closure/,
    summary: 'A rank lost its connection to another that had already gone.',
    fetch: LOG_OF_THE_LOST_PEER,
    source: 'gloo',
    matches: [
      'RuntimeError: [gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.0.0.2]:28061',
      'RuntimeError: [gloo/transport/tcp/pair.cc:525] Read error [10.0.0.2]:26802: Connection reset by peer',
      'RuntimeError: [gloo/transport/tcp/pair.cc:378] writev [10.0.0.2]:4410: Broken pipe',
    ],
  },
  {
    id: 'gloo/cannot-connect',
    role: 'start',
    category: 'communication',
    cues: ['connectfullmesh failed', 'unable to find address for', 'unable to find interface for'],
    pattern: /Gloo connectFullMesh failed.*|Unable to find (?:address|interface) for: .*/,
    summary: 'gloo could not connect the ranks to one another.',
    caveat: 'A rank that died during start-up gives the same message as a wrong interface.',
    advice: {
      kind: 'check',
      action: 'Set GLOO_SOCKET_IFNAME to an interface that every node has and can reach the others on.',
      command: 'ip -brief address',
      expect: '`init_process_group` returns on every rank.',
    },
    source: 'gloo',
    matches: ['RuntimeError: Gloo connectFullMesh failed with [gloo/transport/tcp/pair.cc:144] no error'],
  },
  {
    id: 'nccl/work-status',
    role: 'follow',
    cues: ['last enqueued'],
    pattern:
      /(?:\[PG (?:ID )?(?<group>\d+)[^\]]{0,120}?Rank (?<groupRank>\d+)\].{0,400}?)?last enqueued (?:NCCL )?work: (?<enqueued>-?\d+), last completed (?:NCCL )?work: (?<completed>-?\d+)/i,
    summary: 'The watchdog reported how far this rank had got.',
    source: "PyTorch's NCCL watchdog",
    matches: [
      '[PG ID 0 PG GUID 0(default_pg) Rank 1] Exception (either an error or timeout) detected by watchdog at work: 318, last enqueued NCCL work: 318, last completed NCCL work: 317.',
      '[PG ID 2 PG GUID 3 Rank 0]  failure detected by watchdog at work sequence id: 9 PG status: last enqueued work: 12, last completed work: 8',
      '[PG 1 Rank 5] Timeout at NCCL work: 41, last enqueued NCCL work: 41, last completed NCCL work: 40.',
    ],
  },
  {
    id: 'nccl/watchdog-fallout',
    role: 'follow',
    cues: [
      'nccl operations have failed',
      'avoid data inconsistency',
      'watchdog thread terminated',
      'signal dumping',
      'dump signal',
      'of the failed collective',
      'communicator was aborted',
      'preparing to dump debug',
      'found async exception',
    ],
    pattern:
      /Some NCCL operations have failed or timed out.*|To avoid data inconsistency, we are taking the entire process down|watchdog thread terminated with exception|First PG on this rank to signal dumping|(?:Received|Observed) (?:a |flight recorder )?(?:global )?dump signal (?!.*last enqueued)|Stack trace of the failed collective|NCCL communicator was aborted|preparing to dump debug info|found async exception when checking for NCCL errors/i,
    summary: "NCCL's watchdog shut this rank down after a collective had failed.",
    fetch: { what: 'The first error or time-out on any rank, from the logs of every node' },
    source: "PyTorch's NCCL watchdog",
    matches: [
      '[Rank 1] Some NCCL operations have failed or timed out. Due to the asynchronous nature of CUDA kernels, subsequent GPU operations might run on corrupted/incomplete data.',
      '[Rank 1] To avoid data inconsistency, we are taking the entire process down.',
      'Stack trace of the failed collective not found, potentially because FlightRecorder is disabled.',
      'RuntimeError: NCCL communicator was aborted on rank 2.',
    ],
  },
  {
    id: 'c10d/group-not-destroyed',
    role: 'noise',
    cues: [
      'was not called before program exit',
      'has not been destroyed before',
      'used by this process',
      'guessing device id',
      'using the device under current',
    ],
    pattern:
      /destroy_process_group\(\) was not called before program exit|process group has NOT been destroyed before we destruct|using GPU \d+ (?:to perform barrier )?as devices? used by this process|Guessing device ID based on global rank|barrier\(\): using the device under current context/,
    summary: 'A reminder about process-group housekeeping, printed by healthy runs too.',
    source: 'PyTorch',
    matches: [
      'Warning: WARNING: destroy_process_group() was not called before program exit, which can leak resources.',
    ],
  },
];
