import type { StartRule } from '../../../model/rule.js';
import { AVOID_THE_GPU, FIND_THE_ODD_RANK, RERUN_SYNCHRONOUSLY } from '../gpu/advice.js';
import { CHECK_FABRIC } from '../hpc/advice.js';
import { GET_BACKTRACE } from './advice.js';
import { anyOf, CANNOT, VAGUE, words } from './wording.js';

const GPU = String.raw`\b(?:cuda|hip|gpu|nvml|nvrm|rocm|amdgpu)`;
const TRANSPORT = String.raw`\b(?:[nr]ccl|gloo|ucx|p?mpi|mpi(?:ch|exec|run)|ofi|infiniband|rdma)`;

export const machineWordingRules: StartRule[] = [
  {
    ...VAGUE,
    id: 'wording/gpu-access',
    category: 'gpu-memory-access',
    cues: words('illegal, misaligned, device-side, access fault'),
    pattern: anyOf(
      `${GPU}.{0,200}?(?:illegal (?:memory access|address)|misaligned address|device-side assert)`,
      String.raw`\bmemory access fault by GPU`,
    ),
    summary: 'A GPU kernel used an address or an index that it must not.',
    advice: RERUN_SYNCHRONOUSLY,
    matches: ['FATAL: GPU runtime gave illegal address in step 4'],
  },
  {
    ...VAGUE,
    id: 'wording/gpu-hardware',
    category: 'gpu-hardware',
    cues: words('uncorrectable, ecc, hardware, fallen off, is lost, gpu reset, gpu hang'),
    pattern: anyOf(
      String.raw`${GPU}.{0,120}?(?:\buncorrectable|\bECC error|hardware (?:error|fault|failure)|fallen off the bus)`,
      String.raw`\bGPU (?:is lost|reset|hang)\b`,
    ),
    summary: 'The message points to a fault of a GPU itself.',
    advice: AVOID_THE_GPU,
    matches: ['FATAL: GPU 3 reports a hardware fault'],
  },
  {
    ...VAGUE,
    id: 'wording/peer-silent',
    category: 'hang',
    force: 'symptom',
    cues: words('timeout, timed out, time out'),
    pattern: anyOf(
      String.raw`\b(?:collective|barrier|all-?reduce|all-?gather|rendezvous|watchdog|heartbeat)\b.{0,80}?\btime(?:d out|out)\b(?![=(:])`,
      String.raw`\btime(?:d out|out)\b.{0,40}?\bwaiting\b.{0,40}?\b(?:ranks?|peers?|workers?|barrier|recv|send|clients?)\b`,
    ),
    summary: 'A process gave up waiting for the others.',
    advice: FIND_THE_ODD_RANK,
    matches: ['FATAL: timed out after 600 s waiting for rank 3'],
    rejects: ['ValueError: barrier got a bad value, timeout=5'],
  },
  {
    ...VAGUE,
    id: 'wording/transport',
    category: 'communication',
    cues: words('nccl, rccl, gloo, ucx, mpi, mpiexec, mpirun, pmpi, mpich, ofi, infiniband, rdma'),
    pattern: new RegExp(
      String.raw`${TRANSPORT}(?:\b|_).{0,120}?(?:\bconnect\w* (?:\S+ ){0,3}fail|${CANNOT} (?:connect|communicate|send|receive|reach)|transport (?:error|retry)|completion with error|port error|unreachable|no socket interface)`,
      'i',
    ),
    summary: 'The ranks could not reach one another.',
    advice: CHECK_FABRIC,
    matches: ['FATAL: RDMA layer: transport error on queue 4'],
  },
  {
    ...VAGUE,
    id: 'wording/crash',
    category: 'native-crash',
    force: 'symptom',
    cues: words('segmentation, segfault, sigsegv, sigbus, access violation, buffer, double free, invalid memory'),
    pattern:
      /\bsegmentation (?:fault|violation)|\bsegfault|\bSIG(?:SEGV|BUS)\b|\baccess violation|\b(?:heap|stack)-buffer-overflow|\bdouble free|invalid memory reference/i,
    summary: 'The program used memory that was not its own.',
    advice: GET_BACKTRACE,
    matches: ['FATAL: access violation in the mesher'],
  },
  {
    ...VAGUE,
    id: 'wording/compilation',
    category: 'compilation',
    cues: words('compil, build, link, nvrtc, ptxas, undefined reference'),
    pattern: anyOf(
      String.raw`\b(?:compilation|compile|compiler|linking|nvrtc|ptxas) (?:\w+ )?(?:failed|error|fatal)|\bundefined reference to`,
      String.raw`(?:${CANNOT}|error) (?:compil(?:e|ing)|build(?:ing)? (?:\S+ ){0,2}(?:extension|kernel|wheel))\b`,
    ),
    summary: 'Code that the job builds did not compile.',
    advice: {
      kind: 'check',
      action: "Find the compiler's own first error, and check that the job loads a compiler that suits this code.",
      expect: "The same build fails when it is run alone in the job's environment.",
    },
    matches: ['ERROR: could not compile the model'],
  },
  {
    ...VAGUE,
    id: 'wording/image',
    category: 'image-pull',
    cues: words('pull, fetch, manifest'),
    pattern: anyOf(
      String.raw`(?:${CANNOT}|error) (?:pull(?:ing)? (?:\S+ ){0,2}|fetch(?:ing)? (?:docker|container|singularity|OCI) )image\b.*`,
      String.raw`\bimage pull (?:failed|error)|\bmanifest (?:for \S+ not found|unknown).*|\bpull rate limit`,
    ),
    summary: 'A container image could not be fetched.',
    advice: {
      kind: 'check',
      action: "Check the image's name and tag, and pull it by hand with the job's credentials.",
      expect: "The pull fails, and gives the registry's reason.",
    },
    matches: ['FATAL: could not pull the tools image'],
  },
];
