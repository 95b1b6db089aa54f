import type { Rule } from '../../../model/rule.js';
import { firstOf } from '../system/patterns.js';

export const vllmRules: Rule[] = [
  {
    id: 'vllm/kv-cache-too-small',
    role: 'start',
    category: 'gpu-oom',
    layer: 'config',
    cues: ['kv cache is needed', 'can be stored in kv cache'],
    pattern: firstOf(
      /KV cache is needed, which is larger than the available KV cache memory(?:.{0,120}?maximum model length is (?<fits>\d+))?/,
      /is larger than the maximum number of tokens that can be stored in KV cache \((?<fits>\d+)\)/,
    ),
    summary: 'The GPU memory left after the weights cannot hold the KV cache of one full-length request.',
    caveat: 'Another process on the GPU also shrinks what is left.',
    advice: {
      kind: 'fix',
      action: ({ fits }) =>
        `Lower --max-model-len${fits ? ` to ${fits} or less` : ''}, or spread the model over more GPUs with --tensor-parallel-size.`,
      expect: 'The engine starts, and reports a maximum concurrency of at least 1x.',
    },
    source: 'vLLM',
    matches: [
      "ValueError: To serve at least one request with the models's max seq len (40960), (5.62 GiB KV cache is needed, which is larger than the available KV cache memory (3.10 GiB). Based on the available memory, the estimated maximum model length is 22560.",
      "ValueError: The model's max seq len (32768) is larger than the maximum number of tokens that can be stored in KV cache (14448). Try increasing `gpu_memory_utilization`",
    ],
  },
  {
    id: 'vllm/no-room-for-cache',
    role: 'start',
    category: 'gpu-oom',
    layer: 'config',
    cues: ['no available memory for the cache'],
    pattern: /No available memory for the cache blocks/,
    summary: "The weights and activations fill vLLM's share of the GPU, and leave nothing for the KV cache.",
    caveat: 'A trainer or another process on the same GPU counts against that share.',
    advice: {
      kind: 'fix',
      action: 'Raise --gpu-memory-utilization if the GPU has room, or else raise --tensor-parallel-size.',
      expect: 'The engine reports a positive amount of available KV cache memory.',
    },
    source: 'vLLM',
    matches: [
      'ValueError: No available memory for the cache blocks. Try increasing `gpu_memory_utilization` when initializing the engine.',
    ],
  },
  {
    id: 'vllm/gpu-already-in-use',
    role: 'start',
    category: 'gpu-oom',
    cues: ['than desired gpu memory', 'error in memory profiling', 'capacity is unbalanced'],
    pattern:
      /(?:\((?<free>[\d.]+)\/(?<total>[\d.]+) GiB\) )?on startup is less than desired GPU memory utilization|Error in memory profiling|The memory capacity is unbalanced/,
    summary: ({ free, total }) =>
      `Something else was using the GPU as the engine started${free ? `: ${free} of ${total} GiB were free` : ''}.`,
    caveat: 'The other user may be this job: a trainer, or a worker left from an earlier run.',
    advice: {
      kind: 'check',
      action:
        "See what holds the GPU. Stop it if it is left over; if it belongs there, lower the engine's share of memory.",
      command: 'nvidia-smi --query-compute-apps=gpu_uuid,pid,used_memory --format=csv',
      expect: 'Another process holds the missing memory.',
    },
    source: 'vLLM, SGLang',
    matches: [
      'ValueError: Free memory on device (11.2/79.15 GiB) on startup is less than desired GPU memory utilization (0.9, 71.24 GiB).',
      'AssertionError: Error in memory profiling. Initial free memory 24899354624, current free memory 25012600832.',
      'ValueError: The memory capacity is unbalanced. Some GPUs may be occupied by other processes.',
    ],
  },
  {
    id: 'vllm/context-beyond-model',
    role: 'start',
    category: 'config',
    layer: 'config',
    cues: ['greater than the derived'],
    pattern: /[Ee]rror[:,] User-specified \w+ \(\d+\) is greater than the derived/,
    summary: 'The context length asked for is longer than the model was built for.',
    caveat: "The limit comes from the model's config.json, which may lack the RoPE scaling that you meant to use.",
    advice: {
      kind: 'fix',
      action: 'Lower the context length to the derived value, or configure the RoPE scaling that the model documents.',
      expect: 'The engine accepts its arguments and loads the weights.',
    },
    source: 'vLLM, SGLang',
    matches: [
      "ValueError: User-specified max_model_len (65536) is greater than the derived max_model_len (max_position_embeddings=32768 or model_max_length=None in model's config.json).",
      '  Value error, User-specified max_model_len (8192) is greater than the derived max_model_len (max_position_embeddings=4096',
    ],
  },
  {
    id: 'vllm/prompt-too-long',
    role: 'start',
    category: 'input-data',
    layer: 'data',
    cues: [
      'larger than max_length',
      'longer than the maximum model length',
      'maximum context length is',
      "longer than the model's context",
    ],
    pattern:
      /is longer than the maximum model length of \d+|BadRequestError: .{0,200}?maximum context length is \d+ tokens|is longer than the model's context length|sequence_length=\d+ is larger than max_length/,
    summary: "A prompt was longer than the engine's context length.",
    caveat: 'A server refuses that one request and carries on; only an offline run ends with it.',
    advice: {
      kind: 'fix',
      action:
        'Raise the context length to cover the longest prompt and its reply, or shorten those prompts on purpose.',
      expect: "No prompt's tokens, with its reply's, exceed the limit.",
    },
    source: 'vLLM, SGLang',
    matches: [
      'ValueError: The decoder prompt (length 9120) is longer than the maximum model length of 8192.',
      "openai.BadRequestError: Error code: 400 - This model's maximum context length is 4096 tokens.",
      "ValueError: The input (40211 tokens) is longer than the model's context length (32768 tokens).",
    ],
  },
  {
    id: 'vllm/parallel-size',
    role: 'start',
    category: 'config',
    layer: 'config',
    cues: ['divisible by tensor parallel', 'not aligned with the quantized', 'not divisible by weight quant'],
    pattern:
      /must be divisible by tensor parallel size|input size is not aligned with the quantized weight shape|is not divisible by weight quantization block/,
    summary: 'The model cannot be split evenly over that many GPUs.',
    caveat: 'Quantised weights allow fewer splits than the head count alone suggests.',
    advice: {
      kind: 'fix',
      action:
        "Choose a --tensor-parallel-size that divides the model's attention heads, and use --pipeline-parallel-size for further GPUs.",
      expect: 'The weights load on every worker.',
    },
    source: 'vLLM',
    matches: [
      'ValueError: Total number of attention heads (28) must be divisible by tensor parallel size (8).',
      'ValueError: The input size is not aligned with the quantized weight shape. This can be caused by too large tensor parallel size.',
      "ValueError: The output_size of gate's and up's weight = 192 is not divisible by weight quantization block_n = 128.",
    ],
  },
  {
    id: 'vllm/unknown-architecture',
    role: 'start',
    category: 'environment',
    cues: [
      'unknown model architecture',
      'are not supported for now',
      'has no sglang implementation',
      'has no vllm implementation',
    ],
    pattern:
      /Model architectures \[[^\]]{1,200}\] are not supported for now|has no (?:SGlang|vLLM) implementation|unknown model architecture: '/i,
    summary: "This version of the engine does not know the model's architecture.",
    caveat: 'A fine-tuning wrapper may have written its own class name into config.json.',
    advice: {
      kind: 'fix',
      action: "Install the engine version that the model's card names.",
      expect: 'The architecture resolves, and the weights load.',
    },
    source: 'vLLM, SGLang',
    matches: [
      "ValueError: Model architectures ['Qwen3ForCausalLM'] are not supported for now. Supported architectures: ['AquilaModel']",
    ],
  },
  {
    id: 'vllm/no-platform',
    role: 'start',
    category: 'environment',
    cues: ['failed to infer device type'],
    pattern: /Failed to infer device type/,
    summary: 'vLLM found no accelerator.',
    caveat: 'The job may have no GPU, or the build may be for another kind.',
    advice: {
      kind: 'check',
      action: 'List the GPUs from inside the job or container.',
      command: 'nvidia-smi -L',
      expect: 'It lists none: ask for a GPU, and pass it into the container with --gpus or --nv.',
    },
    source: 'vLLM',
    matches: [
      'RuntimeError: Failed to infer device type, please set the environment variable `VLLM_LOGGING_LEVEL=DEBUG`',
    ],
  },
  {
    id: 'vllm/step-timeout',
    role: 'start',
    category: 'hang',
    force: 'symptom',
    layer: 'inference-engine',
    cues: ['deepep error', 'engine iteration timed out', 'rpc call to ', 'raychanneltimeouterror'],
    pattern:
      /Engine iteration timed out|RPC call to \w+ timed out|RayChannelTimeoutError: |DeepEP error: (?:CPU recv )?timeout/,
    summary: "The engine's workers did not finish a step in time.",
    caveat: 'The process that reports it was only waiting for a worker.',
    advice: {
      kind: 'check',
      action:
        "Rerun, and once throughput falls to zero give `firstfault --pid` the server's process id, for every worker's stack.",
      expect: 'One worker is in another place than the rest, or all are in one kernel.',
    },
    source: 'vLLM',
    matches: [
      'Engine iteration timed out. This should never happen!',
      'TimeoutError: RPC call to execute_model timed out.',
      'ray.exceptions.RayChannelTimeoutError: System error: Timed out waiting for object available to read.',
    ],
  },
  {
    id: 'vllm/worker-exit',
    role: 'follow',
    cues: ['died, exit code', 'died unexpectedly (exit code'],
    pattern: firstOf(
      /Worker \w+ pid (?<pid>\d+) died, exit code: (?<code>-?\d+)/,
      /Worker proc \S+ died unexpectedly \(exit code: (?<code>-?\d+)\)/,
    ),
    summary: ({ code }) => `A vLLM worker ended with status ${code}.`,
    fetch: { what: "That worker's last lines, and the node's kernel log if it printed none" },
    source: 'vLLM',
    matches: ['Worker VllmWorkerProcess pid 3312 died, exit code: -9'],
  },
  {
    id: 'vllm/engine-dead',
    role: 'follow',
    cues: [
      'enginedeaderror',
      'engine core init',
      'enginecore failed',
      'enginecore encountered',
      'engine process failed',
      'workerproc ',
      'died unexpectedly',
      'background loop',
      'asyncllm output_handler',
      'engine background task',
      'executor failed',
      'runtimeerror: cancelled',
    ],
    pattern:
      /EngineDeadError(?::|\(|$)|Engine core initialization failed.*|EngineCore (?:failed to start|encountered a fatal error)|Engine process failed to start.*|WorkerProc (?:failed to start|hit an exception|initialization failed.*)|(?:Worker|Engine core) proc \S+ died unexpectedly|Background loop (?:has errored already|is stopped)|AsyncLLM output_handler failed|Engine background task failed|RuntimeError: (?:Executor failed|cancelled$)/,
    summary: "vLLM's front end found that its engine or a worker had died.",
    fetch: { what: "The engine's and workers' own lines (tagged EngineCore or Worker), earlier in the server's log" },
    source: 'vLLM',
    matches: [
      'RuntimeError: Engine core initialization failed. See root cause above. Failed core proc(s): {}',
      'vllm.v1.engine.exceptions.EngineDeadError: EngineCore encountered an issue. See stack trace (above) for the root cause.',
      'Worker proc VllmWorker-1 died unexpectedly, shutting down executor.',
      'Exception: WorkerProc initialization failed due to an exception in a background process. See stack trace for root cause.',
      'RuntimeError: Engine process failed to start. See stack trace for the root cause.',
      'RuntimeError: cancelled',
    ],
  },
  {
    id: 'vllm/worker-raised',
    role: 'follow',
    cues: ['worker failed with error', 'error executing method', 'exception in worker vllm'],
    pattern:
      /Worker failed with error|Error executing method '?\w+'?\. This might cause deadlock|Exception in worker VllmWorkerProcess while processing method/,
    summary: "vLLM passed on a worker's exception.",
    fetch: { what: "The worker's own traceback, in the server's log" },
    source: 'vLLM',
    matches: ["Error executing method 'init_device'. This might cause deadlock in distributed execution."],
  },
];
