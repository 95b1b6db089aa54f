import type { Rule } from '../../../model/rule.js';
import { CHECK_FABRIC, PEER_OUTPUT } from './advice.js';

export const fabricRules: Rule[] = [
  {
    id: 'fabric/locked-memory',
    role: 'start',
    category: 'resource-limit',
    force: 'omen',
    cues: ['max locked memory (ulimit', 'ibv_reg_mr', 'ibv_create_', 'rlimit_memlock', 'memlock limit'],
    pattern:
      /(?<!Call to )\bibv_(?:reg_mr|create_\w+)\(.{0,120}?failed: Cannot allocate memory.*|Please set max locked memory \(ulimit -l\)|RLIMIT_MEMLOCK is \d+ bytes|memlock limits are set too low/,
    summary: 'The limit on locked memory is too low for the interconnect.',
    caveat: 'A run on one node can go on over shared memory.',
    advice: {
      kind: 'fix',
      action: 'Lift the limit in the job script.',
      command: 'ulimit -l unlimited',
      expect: 'Every rank sees "unlimited". If the shell refuses, the site must raise the hard limit.',
    },
    source: 'UCX, libibverbs, Open MPI',
    matches: [
      "ib_log.c:246  UCX  ERROR mlx5_0: ibv_create_cq() failed: Cannot allocate memory. Please set max locked memory (ulimit -l) to 'unlimited' (current: 64 kbytes)",
    ],
  },
  {
    id: 'fabric/no-answer',
    role: 'start',
    category: 'communication',
    force: 'symptom',
    cues: [
      'retry count exceeded',
      'retry exceeded',
      'retry count between',
      'endpoint timeout',
      'ofi poll failed',
      'ofi_handle_cq_error',
      'got completion with error',
    ],
    pattern:
      /(?:Transport|RNR) retry count exceeded.*|with status RETRY EXCEEDED ERROR|InfiniBand retry count between two MPI processes|UCX +ERROR .{0,200}?Endpoint timeout|OFI poll failed.*|MPIDI_OFI_handle_cq_error.*|Got completion with error \d+, vendor code/,
    summary: 'A rank got no answer from another over the interconnect.',
    caveat: 'A peer that has died looks the same as a failed link.',
    advice: CHECK_FABRIC,
    source: 'UCX, libfabric, Open MPI, MVAPICH',
    matches: ['ib_mlx5_log.c:171  Transport retry count exceeded on mlx5_0:1/IB (synd 0x15 vend 0x81 hw_synd 0/0)'],
  },
  {
    id: 'fabric/unusable',
    role: 'start',
    category: 'communication',
    force: 'omen',
    cues: [
      'messages transport',
      'destination is unreach',
      'addrinfo() failed',
      'endpoint open failed',
      'fi_getinfo',
      'fi_open domain',
      'psm2',
      'psm3',
      'hfi_userinit',

      'ucx  warn',
    ],
    pattern:
      /no active messages transport.*|ucp_ep_create.{0,40}failed: Destination is unreachable|OFI (?:addrinfo\(\)|endpoint open|fi_getinfo\(\)|fi_open domain) failed.*|PSM[23] (?:was unable to open|can't open|EP connect error).*|hfi_userinit.{0,60}failed.*|UCX +WARN +(?:network device|transport)s? .{1,200} (?:is|are) not available.*/,
    summary: 'MPI could not use the interconnect that it was told to.',
    caveat: 'MPI may fall back to a slower transport and carry on.',
    advice: {
      kind: 'check',
      action: 'Unset UCX_TLS, UCX_NET_DEVICES and FI_PROVIDER, or set them to what every node of the job has.',
      command: 'ucx_info -d; fi_info -l',
      expect: 'The device or provider that was asked for is missing on at least one node.',
    },
    source: 'UCX, libfabric, PSM2',
    matches: [
      'MPIDI_OFI_mpi_init_hook(1287): OFI addrinfo() failed (ofi_init.c:1287:MPIDI_OFI_mpi_init_hook:No data available)',
    ],
  },
  {
    id: 'fabric/bad-buffer',
    role: 'noise',
    cues: ['failed to register', 'ucx send failed'],
    pattern: /UCX +ERROR +failed to register (?:address|user buffer).*|ucx send failed: Input\/output error/,
    summary:
      "UCX could not register one of the program's buffers. If that mattered, an MPI call fails or a rank crashes.",
    source: 'UCX',
    matches: [
      'ucp_mm.c:161  UCX  ERROR failed to register address 0x7f13 mem_type bit 0x1 length 250: Input/output error',
    ],
  },
  {
    id: 'fabric/peer-lost',
    role: 'follow',
    cues: ['reset by remote peer', 'process_vm_readv', 'process_vm_writev'],
    pattern: /Connection reset by remote peer|process_vm_(?:read|write)v.{0,200}No such process/,
    summary: 'The rank at the other end had already gone.',
    fetch: PEER_OUTPUT,
    source: 'UCX',
    matches: ['pml_ucx.c:738  Error: ucx send failed: Connection reset by remote peer'],
  },
  {
    id: 'fabric/chatter',
    role: 'noise',
    cues: ['ucx  warn', 'ucx warn', 'libibverbs: warn'],
    pattern:
      /UCX +WARN +(?:unused env|unexpected tag-receive|object \S+ was not returned|UCP (?:API )?version is incompatible|failed to connect to vfs).*|libibverbs: Warning: (?:couldn't (?:load driver|open config)|no userspace).*/,
    summary: 'The interconnect library remarks on its set-up or clean-up.',
    source: 'UCX, libibverbs',
    matches: [
      "libibverbs: Warning: couldn't load driver 'libvmw_pvrdma-rdmav34.so': libvmw_pvrdma-rdmav34.so: cannot open shared object file: No such file or directory",
    ],
  },
];
