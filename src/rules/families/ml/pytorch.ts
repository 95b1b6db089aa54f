import { formatBytes } from '../../../model/format.js';
import type { Rule } from '../../../model/rule.js';

export const pytorchRules: Rule[] = [
  {
    id: 'pytorch/host-allocation',
    role: 'start',
    category: 'host-oom',
    cues: ['defaultcpuallocator'],
    pattern:
      /DefaultCPUAllocator: (?:can't allocate memory|not enough memory): you tried to allocate (?<bytes>\d+) bytes.*/,
    summary: ({ bytes }) => `PyTorch could not get ${formatBytes(Number(bytes))} of host memory for one tensor.`,
    caveat: 'This is RAM, not GPU memory. An absurd size points to a wrong shape rather than a small limit.',
    advice: {
      kind: 'fix',
      action: ({ bytes }) =>
        `Shrink the ${formatBytes(Number(bytes))} tensor made at the failing line (batch, length), or give the job that much more RAM.`,
      expect: 'The same step passes.',
    },
    source: "PyTorch's CPU allocator",
    matches: [
      "RuntimeError: [enforce fail at alloc_cpu.cpp:117] err == 0. DefaultCPUAllocator: can't allocate memory: you tried to allocate 40000000000 bytes. Error code 12 (Cannot allocate memory)",
    ],
  },
  {
    id: 'pytorch/shape-mismatch',
    role: 'start',
    category: 'application',
    cues: [
      'shapes cannot be multiplied',
      'must match the size of tensor',
      'is invalid for input of size',
      'sizes of tensors must match',
      'to match target batch_size',
      'channels, but got',
      'must match the existing size',
      'given normalized_shape',
    ],
    pattern:
      /mat1 and mat2 shapes cannot be multiplied(?: (?<shapes>\([\dx]+ and [\dx]+\)))?|The size of tensor a \(\d+\) must match the size of tensor b|shape '\[[^\]]{0,80}\]' is invalid for input of size|Sizes of tensors must match except in dimension|Expected input batch_size \(\d+\) to match target batch_size|to have \d+ channels, but got \d+ channels|must match the existing size \(\d+\)|Given normalized_shape=/,
    summary: ({ shapes }) => `A tensor's shape did not fit an operation${shapes ? ` ${shapes}` : ''}.`,
    caveat: 'The wrong shape was usually made before the operation that rejects it.',
    advice: {
      kind: 'check',
      action:
        "Print the shapes that enter the failing call, and trace the odd one back to the batch or the model's configuration.",
      expect: 'One dimension is not what the code assumes. With that mended, the step passes.',
    },
    source: 'PyTorch',
    matches: [
      'RuntimeError: mat1 and mat2 shapes cannot be multiplied (64x512 and 768x10)',
      'RuntimeError: The size of tensor a (513) must match the size of tensor b (512) at non-singleton dimension 1',
    ],
  },
  {
    id: 'pytorch/dtype-mismatch',
    role: 'start',
    category: 'application',
    cues: [
      'expected scalar type',
      'the same dtype',
      'but got dtype',
      'found dtype',
      "not implemented for '",
      'unscale fp16',
    ],
    pattern:
      /expected scalar type \w+ but found \w+|(?:must|to) have the same dtype|expected dtype \S+ for .{1,40}? but got dtype|Found dtype \w+ but expected|"\w+" not implemented for '\w+'|Attempting to unscale FP16 gradients/,
    summary: 'An operation was given a tensor of the wrong dtype.',
    caveat: 'The tensor may have been cast or loaded long before this call.',
    advice: {
      kind: 'check',
      action: 'Print the dtypes that enter the failing call, and cast the odd one where it is made or loaded.',
      expect: 'One input, weight or optimizer state has another precision than the rest.',
    },
    source: 'PyTorch',
    matches: [
      'RuntimeError: expected scalar type Half but found Float',
      'RuntimeError: mat1 and mat2 must have the same dtype, but got Float and BFloat16',
    ],
  },
  {
    id: 'pytorch/device-mismatch',
    role: 'start',
    category: 'application',
    cues: ['be on the same device', 'and weight type (', 'device type tensor to numpy', 'out of meta tensor'],
    pattern:
      /tensors (?:to|must) be on the same device|Input type \([\w.]+\) and weight type \([\w.]+\) should be the same|can't convert \S+ device type tensor to numpy|Cannot copy out of meta tensor/,
    summary: 'An operation was given tensors on different devices.',
    caveat: 'The stray tensor may be a buffer or loaded optimizer state rather than the batch.',
    advice: {
      kind: 'fix',
      action: "Print each input's `.device` at the failing call, and move the stray tensor where it is made.",
      expect: 'The same step passes.',
    },
    source: 'PyTorch',
    matches: [
      'RuntimeError: Expected all tensors to be on the same device, but found at least two devices, cuda:0 and cpu!',
      'RuntimeError: All input tensors must be on the same device. Received cpu and cuda:0',
    ],
  },
  {
    id: 'pytorch/index-out-of-range',
    role: 'start',
    category: 'input-data',
    layer: 'data',
    cues: ['out of range in self', 'indexerror: target'],
    pattern: /IndexError: (?:index out of range in self|Target -?\d+ is out of bounds)/,
    summary: "A token id or label lies outside the model's embedding or classes.",
    caveat: 'Either the data or the size of the model may be wrong.',
    advice: {
      kind: 'check',
      action: "Compare the batch's smallest and largest ids and labels with the embedding and output sizes.",
      expect: 'One is negative or too large.',
    },
    source: 'PyTorch',
    matches: ['IndexError: index out of range in self', 'IndexError: Target 10 is out of bounds.'],
  },
  {
    id: 'autograd/modified-in-place',
    role: 'start',
    category: 'application',
    layer: 'user-code',
    cues: ['modified by an inplace'],
    pattern: /needed for gradient computation has been modified by an inplace operation/,
    summary: 'A tensor that the backward pass needs was changed in place.',
    caveat: 'The traceback shows the backward pass, not the change.',
    advice: {
      kind: 'check',
      action: 'Rerun one step under `torch.autograd.set_detect_anomaly(True)`.',
      expect: 'A second traceback names the forward operation whose tensor was changed afterwards.',
    },
    source: 'PyTorch autograd',
    matches: [
      'RuntimeError: one of the variables needed for gradient computation has been modified by an inplace operation: [torch.FloatTensor [4]]',
    ],
  },
  {
    id: 'autograd/graph-reused',
    role: 'start',
    category: 'application',
    layer: 'user-code',
    cues: ['graph a second time'],
    pattern: /Trying to backward through the graph a second time/,
    summary: 'The backward pass reached a graph that an earlier one had freed.',
    caveat: '`retain_graph=True` silences it but usually leaks memory.',
    advice: {
      kind: 'fix',
      action:
        'Detach the tensor that is carried from one step to the next (hidden state, running loss, cached features).',
      expect: 'The second step passes.',
    },
    source: 'PyTorch autograd',
    matches: [
      'RuntimeError: Trying to backward through the graph a second time (or directly access saved tensors after they have already been freed).',
    ],
  },
  {
    id: 'autograd/no-gradient',
    role: 'start',
    category: 'application',
    layer: 'user-code',
    cues: ['does not require grad and', 'empty parameter list'],
    pattern: /does not require grad and does not have a grad_fn|optimizer got an empty parameter list/,
    summary: 'The loss is not connected to any trainable parameter.',
    caveat: 'Reentrant gradient checkpointing over frozen inputs cuts the connection too.',
    advice: {
      kind: 'check',
      action:
        'Look between the parameters and the loss for `no_grad`, `.detach()`, or a freeze that covers everything.',
      expect: '`loss.requires_grad` is True once it is gone.',
    },
    source: 'PyTorch autograd',
    matches: ['RuntimeError: element 0 of tensors does not require grad and does not have a grad_fn'],
  },
  {
    id: 'autograd/recompute-differs',
    role: 'start',
    category: 'application',
    cues: ['recomputed values for', 'different number of tensors was saved'],
    pattern:
      /Recomputed values for the following tensors have different metadata|A different number of tensors was saved during the original forward/,
    summary: 'Activation checkpointing recomputed something other than the forward pass had.',
    caveat: 'A cache, random routing or sharded parameters can each differ between the two passes.',
    advice: {
      kind: 'check',
      action: 'Rerun one step under `torch.utils.checkpoint.set_checkpoint_debug_enabled(True)`.',
      expect: 'The two lists of operations part at the one that depends on state.',
    },
    source: 'torch.utils.checkpoint',
    matches: [
      'torch.utils.checkpoint.CheckpointError: torch.utils.checkpoint: Recomputed values for the following tensors have different metadata than during the forward pass.',
    ],
  },
  {
    id: 'ddp/unused-parameters',
    role: 'start',
    category: 'application',
    layer: 'user-code',
    cues: ['have finished reduction', 'not used in producing the loss'],
    pattern:
      /Expected to have finished reduction in the prior iteration|has parameters that were not used in producing the loss/,
    summary: 'Some parameters got no gradient, so DDP could not finish the step before.',
    caveat: 'They may be unused by design or by mistake.',
    advice: {
      kind: 'check',
      action: 'List the parameters whose `.grad` is None after one backward pass.',
      expect: 'Freeze those that are never used. If use depends on the batch, set `find_unused_parameters=True`.',
    },
    source: 'DistributedDataParallel, Lightning',
    matches: ['RuntimeError: Expected to have finished reduction in the prior iteration before starting a new one.'],
  },
  {
    id: 'ddp/marked-twice',
    role: 'start',
    category: 'application',
    layer: 'user-code',
    cues: ['variable ready only once', 'marked as ready twice'],
    pattern: /Expected to mark a variable ready only once|has been marked as ready twice/,
    summary: 'DDP received two gradients for one parameter in a step.',
    caveat: 'Using a parameter outside `forward` does this too.',
    advice: {
      kind: 'fix',
      action: 'Pass `use_reentrant=False` to gradient checkpointing.',
      expect: 'The first backward pass completes.',
    },
    source: 'DistributedDataParallel',
    matches: [
      'RuntimeError: Expected to mark a variable ready only once. This error is caused by one of the following reasons',
    ],
  },
  {
    id: 'ddp/models-differ',
    role: 'start',
    category: 'config',
    cues: ['same model across all ranks', 'appears not to match', 'forward order differs', 'disagreement between rank'],
    pattern:
      /DDP expects same model across all ranks|in this process with sizes .{1,80}? appears not to match|Forward order differs across ranks|Detected a disagreement between rank\d+ and rank\d+/,
    summary: 'The ranks did not build or run the same model.',
    caveat: 'A rank said to have 0 parameters has usually died or timed out instead.',
    advice: {
      kind: 'check',
      action: "Print each rank's parameter names and shapes before the model is wrapped, and compare them.",
      expect: 'They differ where a size or branch depends on the rank or its data.',
    },
    source: 'DistributedDataParallel, FSDP, DeepSpeed',
    matches: [
      'RuntimeError: DDP expects same model across all ranks, but Rank 1 has 291 params, while rank 0 has inconsistent 290 params.',
    ],
  },
];
