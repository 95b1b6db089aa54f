import type { Advice, Rule } from '../../../model/rule.js';

const MAY_BE_SHARED = 'Another process may hold part of the GPU, and the failing allocation need not be the large one.';

const USE_LESS: Advice = {
  kind: 'fix',
  action: 'Put less on the GPU at once, with half the batch size or the work in chunks, or use a GPU with more memory.',
  expect: 'The same step passes, and the peak in `nvidia-smi` stays below the capacity.',
};

export const gpuMemoryRules: Rule[] = [
  {
    id: 'cuda/out-of-memory',
    role: 'start',
    category: 'gpu-oom',
    cues: ['out of memory', 'outofmemoryerror: allocation on device'],
    pattern:
      /(?:OutOfMemoryError: )?(?:CUDA|HIP|XPU|NPU|MPS backend) out of memory(?:\. Tried to allocate (?<size>[\d.]+ ?\w+))?|OutOfMemoryError: Allocation on device/,
    summary: ({ size }) => `The GPU ran out of memory${size ? ` when PyTorch asked for ${size} more` : ''}.`,
    caveat: MAY_BE_SHARED,
    advice: USE_LESS,
    source: "PyTorch's caching allocator",
    matches: [
      'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 79.15 GiB of which 1.02 GiB is free.',
      'RuntimeError: CUDA out of memory. Tried to allocate 20.00 MiB (GPU 0; 10.76 GiB total capacity; 9.71 GiB already allocated; 5.56 MiB free; 9.82 GiB reserved in total by PyTorch)',
      'torch.cuda.OutOfMemoryError: HIP out of memory. Tried to allocate 512.00 MiB.',
    ],
  },
  {
    id: 'cuda/allocation-failed',
    role: 'start',
    category: 'gpu-oom',
    cues: [
      'failed to cuda calloc',
      'failed to cuda malloc',
      'device memory allocation of',
      'out of memory',
      'out_of_memory',
      'memoryallocation',
      'hiperroroutofmemory',
      'alloc_failed',
    ],
    pattern:
      /\b(?:cuda|hip|cuMem)[^\n]{0,60}?(?:error|fail(?:ed|ure)|\[CUDA\])[^\n]{0,80}?out of memory|\[(?:CUDA|HIP)\]: out of memory|CUDA_ERROR_OUT_OF_MEMORY(?:: out of memory)?|cudaErrorMemoryAllocation(?::? out of memory)?|hipErrorOutOfMemory|(?:CUBLAS_STATUS|CUDNN_STATUS|CUSPARSE_STATUS|CUSOLVER_STATUS|CUFFT)_ALLOC_FAILED|cupy\.cuda\.memory\.OutOfMemoryError: Out of memory|Failed to CUDA [cm]alloc|Device memory allocation of size \d+ failed/i,
    summary: 'The program could not get the GPU memory that it asked for.',
    caveat: MAY_BE_SHARED,
    advice: {
      kind: 'check',
      action:
        'Lower the batch or problem size per GPU, after checking that no other rank or process shares that GPU (`nvidia-smi`, or `rocm-smi` on AMD).',
      expect: 'The allocation succeeds, and memory in use stays below the capacity.',
    },
    source: 'The CUDA and HIP runtimes and their libraries',
    matches: [
      'NCCL WARN Failed to CUDA calloc 10485760 bytes',
      'RuntimeError: CUDA error: out of memory',
      "include/alloc.h:228 NCCL WARN Cuda failure 2 'out of memory'",
      'RuntimeError: CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`',
      'RuntimeError: Triton Error [CUDA]: out of memory',
      'ggml_backend_cuda_buffer_type_alloc_buffer: allocating 7168.00 MiB on device 0: cudaMalloc failed: out of memory',
      'cupy.cuda.memory.OutOfMemoryError: Out of memory allocating 8,000,000,000 bytes (allocated so far: 0 bytes).',
    ],
  },
  {
    id: 'cuda/allocator-assertion',
    role: 'start',
    category: 'gpu-oom',
    cues: ['nvml_success == r'],
    pattern: /NVML_SUCCESS == r INTERNAL ASSERT FAILED at \S*CUDACachingAllocator/,
    summary: 'PyTorch failed while it prepared an out-of-memory report, as it does on a MIG slice.',
    caveat: 'The allocation failure is inferred: its own message was never printed.',
    advice: USE_LESS,
    source: "PyTorch's caching allocator",
    matches: [
      'RuntimeError: NVML_SUCCESS == r INTERNAL ASSERT FAILED at "../c10/cuda/CUDACachingAllocator.cpp":844, please report a bug to PyTorch.',
    ],
  },
];
