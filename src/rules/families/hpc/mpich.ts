import type { Rule } from '../../../model/rule.js';
import { firstOf } from '../system/patterns.js';
import { CHECK_FABRIC, OWN_OUTPUT, PEER_OUTPUT, RANK_OUTPUT } from './advice.js';

export const mpichRules: Rule[] = [
  {
    id: 'mpich/bad-termination',
    role: 'follow',
    cues: ['mpt error', 'bad termination', 'running at', 'cleaning up remaining', 'ignore the below cleanup'],
    pattern: firstOf(
      /(?:RANK (?<rank>\d+) )?PID (?<pid>\d+) RUNNING AT (?<host>\S+)/,
      /MPT ERROR: MPI_COMM_WORLD rank (?<rank>\d+) has terminated without calling.*/,
      /BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES|CLEANING UP REMAINING PROCESSES|YOU CAN IGNORE THE BELOW CLEANUP/,
    ),
    summary: ({ rank, host }) =>
      `${rank ? `Rank ${rank}` : 'An MPI process'}${host ? ` on ${host}` : ''} ended abnormally.`,
    fetch: RANK_OUTPUT,
    source: 'Hydra (MPICH, Intel MPI, MVAPICH)',
    matches: ['=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES', '=   RANK 0 PID 20410 RUNNING AT skl-031'],
  },
  {
    id: 'mpich/rank-exit',
    role: 'follow',
    cues: [
      'killed by signal',
      'exit code:',
      'exit status:',
      'exit string',
      'died from signal',
      'exited with code',
      'mpi process (rank',
      'exit signal',
      'exit status of rank',
      'mpt error',
      'mpt: received',
    ],
    pattern: firstOf(
      /KILLED BY SIGNAL: (?<signal>\d+).*/,
      /WITH THE EXIT STRING: .{0,40}\(signal (?<signal>\d+)\)/,
      // Hydra prints a signal's number as the exit code.
      /^= +EXIT CODE: (?<signal>4|6|7|8|9|11|15)$/,
      /^= +EXIT (?:CODE|STATUS): (?<code>\d+)/,
      /(?<![^\s])(?<host>[\w.-]{1,100}): rank (?<rank>\d+) (?:died from signal (?<signal>\d+)|exited with code (?<code>[1-9]\d*))/,
      /MPI process \(rank: (?<rank>\d+), pid: (?<pid>\d+)\) (?:terminated with signal (?<signal>\d+)|exited with status (?<code>\d+))/,
      /exit status of rank (?<rank>\d+): (?:killed by signal (?<signal>\d+)|return code (?<code>\d+))/,
      /MPT ERROR: Rank (?<rank>\d+)\(g:\d+\) received signal \w+\((?<signal>\d+)\)/,
      /^MPT: Received signal (?<signal>\d+)/,
      /PE RANK (?<rank>\d+) exit signal/,
    ),
    summary: ({ rank, signal, code }) =>
      `${rank ? `Rank ${rank}` : 'An MPI process'} ${code ? `exited with code ${code}` : `was ended by ${signal ? `signal ${signal}` : 'a signal'}`}.`,
    fetch: RANK_OUTPUT,
    source: 'Hydra, Cray PALS and ALPS, MVAPICH',
    matches: [
      '=   KILLED BY SIGNAL: 9 (Killed)',
      '=   EXIT CODE: 139',
      'x3005c0s7b1n0.hsn.cm: rank 12 died from signal 11 and dumped core',
    ],
  },
  {
    id: 'mpich/abort',
    role: 'follow',
    cues: ['called mpi_abort', 'mpt error', 'aborting job', 'internal abort', 'called cmiabort'],
    pattern: firstOf(
      /(?:Abort\(-?\d+\) on node \d+ \(rank \d+ in comm -?\d+\): )?application called MPI_Abort\([^)]*\) - process (?<rank>\d+)/,
      /MPT ERROR: Rank (?<rank>\d+)\(g:\d+\) is aborting.*/,
      /application called MPI_Abort|^aborting job:$|internal ABORT - process|Exiting: Called CmiAbort/,
    ),
    summary: ({ rank }) => `${rank ? `Rank ${rank}` : 'A rank'} stopped the whole run.`,
    fetch: OWN_OUTPUT,
    source: 'MPICH, Intel MPI, Cray MPICH',
    matches: ['Abort(1) on node 3 (rank 3 in comm 0): application called MPI_Abort(MPI_COMM_WORLD, 1) - process 3'],
  },
  {
    id: 'mpich/peer-lost',
    role: 'follow',
    cues: [
      'hyd_',
      'hydt_',
      'hydu_',
      'main (',
      'communication error with',
      'process failed',
      'unexpected end-of-file',
      'error while reading pmi',
      'typically refers to',
      'socksm.c',
    ],
    pattern:
      /\bHYD[TU]?_\w+ \([^)]*\): (?!execvp).*|\] main \([^)]*\): (?:demux engine|process manager|error waiting).*|Communication error with rank \d+.*|error in P?MPI_\w+: Process failed.*|\[read(?:line)?\] Unexpected End-Of-File.*|Error while reading PMI socket.*|Assertion failed in file \S{0,200}socksm\.c.*|This typically refers to a problem with your application/,
    summary: 'The MPI launcher or library lost touch with another process.',
    fetch: PEER_OUTPUT,
    source: 'Hydra, MPICH, MVAPICH',
    matches: ['[proxy:0:1@skl-032] HYD_pmcd_pmip_control_cmd_cb (pm/pmiserv/pmip_cb.c:887): assert (!closed) failed'],
  },
  {
    id: 'mpi/out-of-turn',
    role: 'start',
    category: 'application',
    force: 'fatal',
    cues: ['attempting to use an mpi', 'function was called', 'cannot call mpi_init'],
    pattern:
      /Attempting to use an MPI routine (?:\S+ )?(?:before|after)|The MPI_\w+\(\) function was called (?:before|after)|Cannot call MPI_INIT or MPI_INIT_THREAD more than once/,
    summary: 'The program started MPI twice, or used it before starting or after finalising it.',
    caveat: 'A program that is linked to two MPI libraries fails this way too.',
    advice: {
      kind: 'fix',
      action: 'Call `MPI_Init` once, before any other MPI call, and `MPI_Finalize` once, after the last.',
      expect: 'It passes. If the calls were in order, `ldd` on the program lists two MPI libraries.',
    },
    source: 'Open MPI, MPICH',
    matches: [
      'Attempting to use an MPI routine before initializing MPICH',
      'MPI_Init(170): Cannot call MPI_INIT or MPI_INIT_THREAD more than once',
    ],
  },
  {
    id: 'mpi/bad-call',
    role: 'start',
    category: 'application',
    force: 'fatal',
    cues: ['mpi_err_', 'fatal error in', 'too many communicators'],
    pattern: firstOf(
      /MPI_ERR_(?:TRUNCATE|RANK|COUNT|TYPE|TAG|COMM|BUFFER|ROOT|OP|ARG|REQUEST|DIMS|TOPOLOGY): (?<problem>[\w ]+)/,
      /Fatal error in \w+: (?<problem>Message truncated|Invalid [\w ]+)/,
      /Too many communicators/,
    ),
    summary: ({ problem }) => `The program made an invalid MPI call${problem ? `: ${problem.toLowerCase()}` : ''}.`,
    caveat: "A program built with one MPI's headers and run with another's library fails this way too.",
    advice: {
      kind: 'check',
      action:
        'Check that the rank count suits the input, then compare the counts, types and ranks on both sides of the call.',
      expect: 'The two sides disagree, or a rank is named that this run does not have.',
    },
    source: 'Open MPI, MPICH',
    matches: ['*** MPI_ERR_TRUNCATE: message truncated', 'Fatal error in PMPI_Send: Invalid rank, error stack:'],
  },
  {
    id: 'mpi/call-failed',
    role: 'start',
    category: 'communication',
    force: 'symptom',
    cues: ['other mpi error', 'mpi_err_', 'unknown error class', 'internal mpi error'],
    pattern:
      /Fatal error in (?!(?:P?MPI|internal)_Init)(?<call>\w+): (?:Other MPI error|Unknown error class|Internal MPI error)|MPI_ERR_(?:OTHER|INTERN|IN_STATUS): /,
    summary: ({ call }) => `${call ?? 'An MPI call'} failed inside the library.`,
    caveat: 'The usual reason is that the rank at the other end had died.',
    advice: CHECK_FABRIC,
    source: 'MPICH, Open MPI',
    matches: ['Fatal error in PMPI_Allreduce: Other MPI error, error stack:'],
  },
  {
    id: 'mpi/launch-failed',
    role: 'start',
    category: 'communication',
    force: 'symptom',
    cues: [
      'unable to reliably start',
      'unable to run bstrap',
      'know how to route',
      'failed to tcp connect',
      'unable to complete a tcp',
      'at least one pair of mpi',
    ],
    pattern:
      /was unable to reliably start one or more daemons|unable to run bstrap_proxy|does not know how to route a message|At least one pair of MPI processes are unable to reach|failed to TCP connect to a peer|was unable to complete a TCP connection/,
    summary: 'MPI could not start or reach its processes on another node.',
    caveat: 'A different PATH on the other node fails the same way as a blocked port.',
    advice: {
      kind: 'check',
      action:
        "Run `hostname` under the same launcher on the same nodes; if that works, name the cluster's network interface for MPI.",
      expect: 'One node does not answer, or MPI had picked an interface such as docker0.',
    },
    source: 'Open MPI, Intel MPI',
    matches: ['ORTE was unable to reliably start one or more daemons.'],
  },
  {
    id: 'mpich/chatter',
    role: 'noise',
    cues: ['mpi startup', 'leaked handle', 'nonexist-key'],
    pattern:
      /MPI startup\(\): (?:Warning: |\S+ (?:environment )?variable (?:is not supported|has been removed)).*|key \[-NONEXIST-KEY\] was not found|yaksa: \d+ leaked handle.*/,
    summary: 'The MPI library remarks on a setting that it ignores, or on its clean-up.',
    source: 'Intel MPI, MPICH',
    matches: ['MPI startup(): Warning: I_MPI_PMI_LIBRARY will be ignored since the hydra process manager was found'],
  },
];
