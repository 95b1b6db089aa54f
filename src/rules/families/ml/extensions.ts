import type { Rule } from '../../../model/rule.js';

/** Native code built against PyTorch. */
export const extensionRules: Rule[] = [
  {
    id: 'extension/build-failed',
    role: 'start',
    category: 'compilation',
    force: 'symptom',
    layer: 'compiler',
    cues: [
      'error building extension',
      'error compiling objects for',
      'unable to jit load',
      'ninja build failed',
      'cppcompileerror',
    ],
    pattern:
      /Error building extension(?: '(?<name>\w+)')?|Error compiling objects for extension|Unable to JIT load the \w+ op|Ninja build failed|CppCompileError: /,
    summary: ({ name }) => `${name ? `The extension ${name}` : 'Native code'} failed to compile.`,
    caveat: 'Other ranks then report that its .so file is missing.',
    advice: {
      kind: 'check',
      action: "Build it once in a single process, and read the compiler's first `error:` line.",
      expect: 'It names a missing header or library, or a compiler of the wrong version.',
    },
    source: 'torch.utils.cpp_extension, DeepSpeed, Inductor, FlashInfer',
    matches: [
      "RuntimeError: Error building extension 'cpu_adam'",
      'RuntimeError: Error compiling objects for extension',
    ],
  },
  {
    id: 'extension/not-built',
    role: 'follow',
    cues: ['torch_extensions', "attribute 'ds_opt_adam"],
    pattern:
      /ImportError: \S{0,300}\/torch_extensions\/\S{1,200}: cannot open shared object file.*|object has no attribute 'ds_opt_adam'/,
    summary: 'An extension could not be loaded, because its build had failed.',
    fetch: { what: "The compiler's output, from the rank that built it" },
    source: 'torch.utils.cpp_extension, DeepSpeed',
    matches: [
      'ImportError: /home/a/.cache/torch_extensions/py310_cu121/cpu_adam/cpu_adam.so: cannot open shared object file: No such file or directory',
      "AttributeError: 'DeepSpeedCPUAdam' object has no attribute 'ds_opt_adam'",
    ],
  },
  {
    id: 'extension/cpu-only',
    role: 'start',
    category: 'environment',
    cues: ['not compiled with'],
    pattern: /RuntimeError: Not compiled with (?:CUDA|GPU) support/,
    summary: 'A PyTorch extension was built for the CPU only.',
    caveat: 'A build on a login node finds no GPU, and leaves CUDA out without a word.',
    advice: {
      kind: 'fix',
      action:
        "Reinstall the package in the stack's last frame: a wheel for this PyTorch and CUDA, or a build with FORCE_CUDA=1 and `--no-cache-dir`.",
      command: "python -c 'import torch; print(torch.__version__, torch.version.cuda)'",
      expect: 'It prints the two versions that the build must match.',
    },
    source: 'torch_scatter, torch_sparse, Detectron2, PyTorch3D',
    matches: ['RuntimeError: Not compiled with CUDA support'],
  },
  {
    id: 'extension/built-for-other-torch',
    role: 'start',
    category: 'environment',
    cues: ['operator torchvision::', "couldn't load custom c++", "opnamespace' '_"],
    pattern:
      /operator torchvision::\w+ does not exist|Couldn't load custom C\+\+ ops|'_OpNamespace' '_\w+' object has no attribute/,
    summary: 'An extension was built for another version of PyTorch than the one installed.',
    caveat: 'Installing one package can replace PyTorch under all the others.',
    advice: {
      kind: 'fix',
      action:
        'Install a build of that package made for this PyTorch and CUDA, or rebuild it with `pip install --no-build-isolation --no-cache-dir`.',
      command: "python -c 'import torch; print(torch.__version__, torch.version.cuda)'",
      expect: 'The package imports by itself.',
    },
    source: 'torchvision, vLLM',
    matches: [
      "AttributeError: '_OpNamespace' '_C' object has no attribute 'rms_norm'",
      'RuntimeError: operator torchvision::nms does not exist',
    ],
  },
  {
    id: 'extension/unsupported',
    role: 'start',
    category: 'environment',
    layer: 'kernel',
    cues: [
      'only supports ampere',
      'no operator found for',
      'no available kernel',
      'attention backend is available',
      'active drivers',
    ],
    pattern:
      /FlashAttention only supports Ampere GPUs or newer|No operator found for `memory_efficient_attention|No available kernel\. +Aborting execution|No dot product attention backend is available|\b0 active drivers \(/,
    summary: 'No installed kernel supports this GPU with these inputs.',
    caveat: 'A type, head size or mask can rule a kernel out as well as the GPU can.',
    advice: {
      kind: 'check',
      action: "Compare the job's GPU with what the kernel's package was built for.",
      command: 'nvidia-smi --query-gpu=name,compute_cap --format=csv',
      expect:
        'It is absent or too old (FlashAttention 2 needs 8.0), or the lines nearby say why each kernel was ruled out.',
    },
    source: 'FlashAttention, xFormers, PyTorch, Transformer Engine, Triton',
    matches: [
      'RuntimeError: FlashAttention only supports Ampere GPUs or newer.',
      'RuntimeError: 0 active drivers ([]). There should only be one.',
    ],
  },
  {
    id: 'extension/needs-half-precision',
    role: 'start',
    category: 'config',
    layer: 'config',
    cues: ['only support fp16 and bf16'],
    pattern: /FlashAttention only support fp16 and bf16 data type/,
    summary: 'FlashAttention was given 32-bit inputs.',
    caveat: 'A norm layer or adapter kept in fp32 can widen them.',
    advice: {
      kind: 'fix',
      action: 'Load the model in bfloat16, or run the forward pass under autocast.',
      expect: 'The first step passes.',
    },
    source: 'FlashAttention',
    matches: ['RuntimeError: FlashAttention only support fp16 and bf16 data type'],
  },
  {
    id: 'extension/bitsandbytes-setup',
    role: 'start',
    category: 'environment',
    cues: ['cuda setup failed despite', 'is required but not available for bits'],
    pattern:
      /CUDA Setup failed despite (?:GPU|CUDA) being available|CUDA is required but not available for bitsandbytes/,
    summary: 'bitsandbytes could not load its CUDA library.',
    caveat: 'A job that sees no GPU gets this too.',
    advice: {
      kind: 'check',
      action: 'Run its self-test inside the job.',
      command: 'python -m bitsandbytes',
      expect: 'It names the CUDA version that it has no build for, or the library that it cannot find.',
    },
    source: 'bitsandbytes',
    matches: [
      '        CUDA Setup failed despite GPU being available. Please run the following command to get more information:',
    ],
  },
];
