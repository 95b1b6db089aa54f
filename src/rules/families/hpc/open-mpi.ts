import type { Rule } from '../../../model/rule.js';
import { commandOn, MATCH_BUILD } from '../system/advice.js';
import { firstOf } from '../system/patterns.js';
import { OWN_OUTPUT, PEER_OUTPUT, RANK_OUTPUT } from './advice.js';

export const openMpiRules: Rule[] = [
  {
    id: 'open-mpi/rank-signalled',
    role: 'follow',
    cues: ['noticed that process'],
    pattern:
      /noticed that process rank (?<rank>\d+) with PID (?<pid>\d+) on node (?<host>\S+)(?: exited on(?: signal (?<signal>\d+).*)?)?/,
    summary: ({ rank, host, signal }) =>
      `Rank ${rank} on ${host} was ended by ${signal ? `signal ${signal}` : 'a signal'}.`,
    fetch: RANK_OUTPUT,
    source: 'Open MPI',
    matches: [
      'mpirun noticed that process rank 2 with PID 418 on node cn03 exited on signal 9 (Killed).',
      'prterun noticed that process rank 0 with PID 7731 on node cn01 exited on',
    ],
  },
  {
    id: 'open-mpi/abort',
    role: 'follow',
    cues: ['mpi_abort was', 'has exited due to process'],
    pattern: firstOf(
      /MPI_ABORT was invoked on rank (?<rank>\d+).*/,
      /has exited due to process rank (?<rank>\d+) with PID (?<pid>\d+)/,
    ),
    summary: ({ rank }) => `Rank ${rank} stopped the whole run.`,
    fetch: OWN_OUTPUT,
    source: 'Open MPI',
    matches: ['MPI_ABORT was invoked on rank 4 in communicator MPI_COMM_WORLD'],
  },
  {
    id: 'open-mpi/job-aborted',
    role: 'follow',
    cues: [
      'primary job',
      'per user-direction',
      'detected that one or more',
      'mpi_errors_are_fatal',
      'an error occurred in',
      'local abort before',
      'invoking mpi_abort',
    ],
    pattern:
      /Primary job +terminated normally.*|a non-zero exit code\.+ Per user-direction.*|detected that one or more processes exited with non-zero status.*|\*\*\* (?:MPI_ERRORS_ARE_FATAL|An error occurred in MPI_(?!Init)).*|Local abort before MPI_INIT.*|invoking MPI_ABORT causes.*/,
    summary: 'Open MPI stopped the run because one of its processes failed.',
    fetch: RANK_OUTPUT,
    source: 'Open MPI',
    matches: [
      'Primary job  terminated normally, but 1 process returned',
      'a non-zero exit code. Per user-direction, the job has been aborted.',
    ],
  },
  {
    id: 'open-mpi/peer-lost',
    role: 'follow',
    cues: ['mca_btl_tcp', 'unexpectedly disconnected', 'orte_error_log', 'prte_error_log', 'pmix error'],
    pattern:
      /mca_btl_tcp_\w+\]? ?:? ?(?:readv|writev|recv|send).{0,60}(?:reset by peer|Broken pipe).*|peer process has unexpectedly disconnected|(?:ORTE|PRTE)_ERROR_LOG: .*|PMIX ERROR: (?!.{0,80}gds_ds).*/,
    summary: 'Open MPI lost touch with another of its processes.',
    fetch: PEER_OUTPUT,
    source: 'Open MPI, PMIx',
    matches: [
      '[cn02][[5121,1],9][btl_tcp_frag.c:242:mca_btl_tcp_frag_recv] mca_btl_tcp_frag_recv: readv failed: Connection reset by peer (104)',
    ],
  },
  {
    id: 'open-mpi/nested-launch',
    role: 'start',
    category: 'config',
    force: 'fatal',
    cues: ['recursive calls of'],
    pattern: /does not support recursive calls of (?<launcher>\w+)/,
    summary: ({ launcher }) => `${launcher} was started from inside another launcher.`,
    caveat: "The inner call may be hidden in the program's own wrapper script.",
    advice: {
      kind: 'fix',
      action: 'Launch once: drop the outer launcher, or give it the binary rather than its wrapper.',
      expect: 'The ranks start.',
    },
    source: 'Open MPI',
    matches: ['Open MPI does not support recursive calls of mpirun'],
  },
  {
    id: 'open-mpi/daemon-lost',
    role: 'start',
    category: 'node-failure',
    force: 'symptom',
    cues: ['lost communication with', 'daemon has unexpectedly'],
    pattern: /has lost communication with (?:a remote|its) daemon|daemon has unexpectedly failed after launch/,
    summary: "mpirun lost its daemon on one of the job's nodes.",
    caveat: 'The daemon may have been killed for memory, or cut off by the network, on a node that stayed up.',
    advice: {
      kind: 'retry',
      action: 'Resubmit without the node that the message names, and ask support what happened to it at that time.',
      expect: 'The run passes elsewhere. If another node is lost at the same point, the job is exhausting its memory.',
    },
    source: 'Open MPI',
    matches: ['ORTE has lost communication with a remote daemon.'],
  },
  {
    id: 'open-mpi/too-few-slots',
    role: 'start',
    category: 'config',
    force: 'fatal',
    cues: [
      'not enough slots',
      'are already filled',
      'would result in binding more',

      'more processes than the ppr',
    ],
    pattern:
      /There are not enough slots available|nodes which are allocated for this job are already filled|would result in binding more|more processes than the ppr/,
    summary: 'mpirun was asked for more ranks than the job has slots.',
    caveat: "A slot is one of the job's tasks, so --cpus-per-task adds none.",
    advice: {
      kind: 'fix',
      action: 'Ask the scheduler for as many tasks as ranks (--ntasks), and let mpirun take its count from the job.',
      expect: 'The ranks start, one to a slot.',
    },
    source: 'Open MPI',
    matches: ['There are not enough slots available in the system to satisfy the 16'],
  },
  {
    id: 'open-mpi/no-program',
    role: 'start',
    category: 'environment',
    force: 'fatal',
    cues: ['unable to find the specified exec', 'unable to launch the specified', 'execvp error'],
    pattern: firstOf(
      /execvp error on file (?<name>\S+) \(No such file or directory\)/,
      /was unable to (?:find the specified executable|launch the specified application)/,
    ),
    summary: ({ name }) => `The MPI launcher cannot find or run ${name ?? 'the program'}.`,
    caveat: 'A misspelt launcher option is taken for the name of the program.',
    advice: {
      kind: 'fix',
      action:
        'Load the module that provides the program, or give its full path on a file system that every node mounts.',
      command: commandOn('name', (name) => `command -v ${name}`),
      expect: 'The ranks start.',
    },
    source: 'Open MPI, Hydra',
    matches: [
      'mpirun was unable to find the specified executable file, and therefore',
      '[proxy:0:0@cn1] HYDU_create_process (utils/launch/launch.c:74): execvp error on file vasp_std (No such file or directory)',
    ],
  },
  {
    id: 'open-mpi/as-root',
    role: 'start',
    category: 'config',
    force: 'fatal',
    cues: ['attempt to run as root'],
    pattern: /has detected an attempt to run as root/,
    summary: 'Open MPI refuses to run as root.',
    caveat: 'In a container, root may be only the default user.',
    advice: {
      kind: 'fix',
      action: 'Run as an ordinary user or, inside a container, pass --allow-run-as-root.',
      expect: 'The ranks start.',
    },
    source: 'Open MPI',
    matches: ['mpirun has detected an attempt to run as root.'],
  },
  {
    id: 'open-mpi/init-failed',
    role: 'start',
    category: 'environment',
    force: 'symptom',
    cues: [
      'it looks like',
      'error occurred in mpi_init',
      'in mpi_init',
      'in pmpi_init',
      'in internal_init',
      'pml ucx cannot',
      'no components were able',
      'selected pml',
    ],
    pattern:
      /It looks like (?:MPI_INIT|orte_init|opal_init|prte_init|MPI runtime init) failed|An error occurred in MPI_Init\w*|Fatal error in (?:P?MPI|internal)_Init\w*.*|PML ucx cannot be selected|No components were able to be opened in the pml|selected pml \w+, but peer/,
    summary: 'MPI could not start up.',
    caveat: 'A bad adapter on one node fails the same way as a mismatched library.',
    advice: {
      ...MATCH_BUILD,
      kind: 'check',
      expect: 'A two-node MPI test runs with those modules and the same launcher.',
    },
    source: 'Open MPI, MPICH',
    matches: [
      '*** An error occurred in MPI_Init_thread',
      'Abort(1090191) on node 0 (rank 0 in comm 0): Fatal error in PMPI_Init: Other MPI error, error stack:',
    ],
  },
  {
    id: 'open-mpi/chatter',
    role: 'noise',
    cues: [
      'openfabrics',
      'sent help message',
      'orte_base_help',
      'no preset parameters',
      'infiniband ports on a device',
      'mca_base_component_repository',
      'point-to-point messaging module',
      'read -1, expected',
      'gds_ds',
      'unable to find any relevant',
      'end of error message',
      'system call failed during',
      'errno 2)',
      'show_help.c',
      'requested component was not',
    ],
    pattern:
      /error initializing an OpenFabrics device|No OpenFabrics connection schemes|at least one? ?(?:non-excluded one )?OpenFabrics device found|more process(?:es)? ha(?:s|ve) sent help message.*|"orte_base_help_aggregate".*|No preset parameters were found|A requested component was not found.*|infiniband ports on a device|mca_base_component_repository_open: unable to open .*|high-performance Open MPI point-to-point messaging module|Read -1, expected \d+, errno = 1\b|PMIX ERROR: \S+ in file .{0,80}gds_ds.*|was unable to find any relevant network interfaces|A system call failed during shared memory init|^\s*Error: {3,}No such file or directory \(errno 2\)|\*\*\* End of error message \*\*\*|ORTE_ERROR_LOG: .{0,80} in file \S*show_help\.c.*/,
    summary: 'Open MPI passed over a transport or component, or is being wordy.',
    source: 'Open MPI',
    matches: [
      'WARNING: There was an error initializing an OpenFabrics device.',
      '[cn1:4121] 15 more processes have sent help message help-mpi-btl-openib.txt / error in device init',
    ],
  },
];
