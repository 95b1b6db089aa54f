import type { Rule } from '../../../model/rule.js';
import { FIND_THE_ODD_RANK, LOG_OF_THE_LOST_PEER, WAITER_IS_A_VICTIM } from '../gpu/advice.js';
import { firstOf } from '../system/patterns.js';

/** JAX and TensorFlow, and XLA beneath both. */
export const xlaRules: Rule[] = [
  {
    id: 'xla/out-of-memory',
    role: 'start',
    category: 'gpu-oom',
    cues: [
      'resource_exhausted',
      'resourceexhaustederror',
      'oom when allocating',
      'space hbm',
      'dst tensor is not init',
    ],
    pattern:
      /RESOURCE_EXHAUSTED: .{0,120}?(?:[Oo]ut of memory|Failed to allocate request|Attempting to (?:allocate|reserve)|failed to allocate memory)|ResourceExhaustedError: (?:Graph execution error|.{0,200}?failed to allocate memory)|OOM when allocating tensor(?!.{0,300}allocator (?:cpu|mklcpu))|Ran out of memory in memory space hbm|Dst tensor is not initialized/,
    summary: 'The accelerator ran out of memory.',
    caveat:
      'JAX and TensorFlow each reserve most of a GPU at the start, so two processes on one GPU starve each other.',
    advice: {
      kind: 'fix',
      action: 'Halve the batch size per device, or shard or rematerialise the largest buffers.',
      expect: 'The same step passes.',
    },
    source: 'XLA, TensorFlow',
    matches: [
      'jaxlib.xla_extension.XlaRuntimeError: RESOURCE_EXHAUSTED: Out of memory while trying to allocate 8589934592 bytes.',
      'OOM when allocating tensor with shape[64,512,56,56] and type float on /job:localhost/replica:0/task:0/device:GPU:0 by allocator GPU_0_bfc',
      'tensorflow.python.framework.errors_impl.ResourceExhaustedError: Graph execution error:',
    ],
  },
  {
    id: 'xla/allocator-exhausted',
    role: 'start',
    category: 'gpu-oom',
    force: 'omen',
    cues: ['ran out of memory trying'],
    pattern:
      /Allocator \(GPU\w+\) ran out of memory trying to allocate (?<size>[\d.]+\w+)(?!.*this is not a failure)\b/,
    summary: ({ size }) => `The GPU's allocator could not find ${size}.`,
    caveat: 'Autotuning recovers from this by itself.',
    advice: {
      kind: 'fix',
      action: 'Halve the batch size per device.',
      expect: 'The warning is gone, and the step passes.',
    },
    source: 'XLA, TensorFlow',
    matches: [
      'Allocator (GPU_0_bfc) ran out of memory trying to allocate 3.06GiB (rounded to 3288334336)requested by op',
    ],
  },
  {
    id: 'xla/no-backend',
    role: 'start',
    category: 'environment',
    cues: [
      'unable to initialize backend',
      'dnn library ',
      'failed to get convolution algorithm',
      'tpu is already in use',
      'but this version of jax',
    ],
    pattern:
      /RuntimeError: Unable to initialize backend|DNN library (?:initialization failed|is not found)|Failed to get convolution algorithm|TPU is already in use|but this version of jax requires/,
    summary: 'The accelerator or its libraries could not be started.',
    caveat: 'A device that another process has filled fails in the same way as mismatched libraries.',
    advice: {
      kind: 'check',
      action: 'On an idle device, run one small operation, without any CUDA folders in LD_LIBRARY_PATH.',
      expect: 'It passes, or names the library whose version is wrong.',
    },
    source: 'JAX, TensorFlow',
    matches: [
      "RuntimeError: Unable to initialize backend 'cuda': FAILED_PRECONDITION: No visible GPU devices.",
      'jaxlib.xla_extension.XlaRuntimeError: FAILED_PRECONDITION: DNN library initialization failed. Look at the errors above for more details.',
    ],
  },
  {
    id: 'xla/peer-missing',
    role: 'start',
    category: 'hang',
    force: 'symptom',
    cues: ['barrier timed out', 'termination timeout for'],
    pattern: /DEADLINE_EXCEEDED: Barrier timed out|Termination timeout for `.{1,400}?exceeded/,
    summary: 'Some processes or devices never reached a barrier or collective.',
    caveat: WAITER_IS_A_VICTIM,
    advice: FIND_THE_ODD_RANK,
    source: 'XLA',
    matches: [
      'jaxlib.xla_extension.XlaRuntimeError: DEADLINE_EXCEEDED: Barrier timed out. Barrier_id: PjRT_Client_Connect',
    ],
  },
  {
    id: 'xla/peer-gone',
    role: 'follow',
    cues: ['distributed service detected', 'stopped sending heartbeats', 'coordination service agent'],
    pattern:
      /Terminating process because the JAX distributed service detected fatal errors.*|tasks are unhealthy \(stopped sending heartbeats\).*|Coordination service agent in error status.*/,
    summary: 'Another process of the job had died.',
    fetch: LOG_OF_THE_LOST_PEER,
    source: 'XLA',
    matches: [
      'Terminating process because the JAX distributed service detected fatal errors. This most likely indicates that another task died',
    ],
  },
  {
    id: 'jax/traced-value',
    role: 'start',
    category: 'application',
    layer: 'user-code',
    cues: ['jax.errors.'],
    pattern: /jax\.errors\.(?:ConcretizationType|Tracer\w+Conversion|UnexpectedTracer|NonConcreteBooleanIndex)Error: /,
    summary: 'Code under jit used a traced array as a Python value.',
    caveat: 'The value may have become traced in a caller.',
    advice: {
      kind: 'fix',
      action: 'Mark that argument static, or use jnp and lax operations in place of Python branches and NumPy calls.',
      expect: 'The function compiles.',
    },
    source: 'JAX',
    matches: ['jax.errors.TracerBoolConversionError: Attempted boolean conversion of traced array with shape bool[].'],
  },
  {
    id: 'tensorflow/corrupt-record',
    role: 'start',
    category: 'input-data',
    layer: 'data',
    cues: [
      'corrupted record at',
      'truncated record at',
      'unknown image file format',
      'invalid jpeg data',
      'not an sstable',
    ],
    pattern:
      /(?:corrupted|truncated) record at \d+|Unknown image file format\. One of|Invalid JPEG data|not an sstable \(bad magic number\)/,
    summary: 'A data file is damaged, or is not in the format that was asked for.',
    caveat: 'A compressed TFRecord read without its compression type looks damaged at offset 0.',
    advice: {
      kind: 'check',
      action: 'Read the files one at a time outside the training loop.',
      expect: 'One of them fails by itself. Write it again.',
    },
    source: 'TensorFlow',
    matches: ['tensorflow.python.framework.errors_impl.DataLossError: corrupted record at 10485760'],
  },
  {
    id: 'xla/routine',
    role: 'noise',
    cues: [
      'unable to register cu',
      'tf-trt warning',
      'could not load dynamic library',
      'ignore above cudart',
      'successful numa node',
      'could not find cuda drivers',
      'failed call to cuinit',
      'computation placer already',
      'local rendezvous is aborting',
      'this is not a failure',
      'executor start aborting',
      'all log messages before absl',
      "unable to initialize backend '",
      'could not open file to read numa',
      'layout failed',
      'remapper failed',
      'model_pruner failed',
    ],
    pattern: firstOf(
      /Unable to register cu\w+ factory.*|TF-TRT Warning.*|Could not load dynamic library '[^']+'; dlerror.*|Ignore above cudart dlerror.*|successful NUMA node read from SysFS.*|could not open file to read NUMA node.*|Could not find cuda drivers on your machine.*|failed call to cuInit.*|computation placer already registered.*/,
      /Local rendezvous is aborting with status: OUT_OF_RANGE.*|Allocator .{0,200}?this is not a failure.*|Executor start aborting \(this does not indicate an error.*|All log messages before absl::InitializeLog.*|(?<!Error: )Unable to initialize backend '(?:tpu|rocm|tpu_driver)'.*|\b(?:layout|remapper|model_pruner) failed: (?:INVALID_ARGUMENT|Invalid argument).*/,
    ),
    summary: 'TensorFlow and JAX print this while they probe the machine, and carry on.',
    source: 'TensorFlow, JAX',
    matches: [
      'Unable to register cuDNN factory: Attempting to register factory for plugin cuDNN when one has already been registered',
      "Could not load dynamic library 'libnvinfer.so.7'; dlerror: libnvinfer.so.7: cannot open shared object file: No such file or directory",
      'failed call to cuInit: CUDA_ERROR_NO_DEVICE: no CUDA-capable device is detected',
      "Unable to initialize backend 'tpu': INTERNAL: Failed to open libtpu.so: libtpu.so: cannot open shared object file: No such file or directory",
    ],
  },
];
