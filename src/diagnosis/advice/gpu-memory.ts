import type { Observation } from '../../model/event.js';
import { formatBytes, parseBytes } from '../../model/format.js';
import type { Hypothesis, Price } from '../../model/report.js';
import type { Stage } from '../../model/vocabulary.js';
import type { Notes } from './notes.js';
import { ARENO_KNOBS, ranInAreno } from './program.js';

const SIZE = String.raw`(\d[\d.]* ?(?:[KMGT]iB|bytes))`;

/** PyTorch lists the other processes before this one, unless a container hides which is which. */
const OTHER_PROCESS = /Process \d+ has .*\bthis process has/;

/** The wording of releases that have no expandable segments. */
const BEFORE_2_1 = /reserved in total by PyTorch/;

/** What to shrink, by the stage that ran out. */
const KNOBS: Partial<Record<Stage, string>> = {
  'config-load': 'The weights alone do not fit: shard them over more GPUs, or load them in a smaller dtype',
  prefill: 'Admit fewer or shorter prompts at once, or prefill in chunks',
  decode: 'Run fewer sequences at once, or generate fewer tokens each',
  scoring: 'Score in smaller micro-batches',
  reward: "Lower the reward model's batch size",
  // Evaluation and inference run forward too.
  forward:
    'Halve the batch size per GPU. In training, accumulate gradients to keep the total; otherwise, check that gradients are off (`torch.no_grad()`)',
  backward: 'Halve the micro-batch (accumulate gradients to keep the total), or turn on activation checkpointing',
  optimizer: 'Shard or offload the optimizer state; a smaller batch does not shrink it',
  save: 'Save a sharded checkpoint, or move the state to the CPU before gathering it',
};

/** The figures in PyTorch's message, in its present wording and its earlier one. */
function figuresIn(message: string) {
  const size = (pattern: string): number | undefined =>
    parseBytes(new RegExp(pattern).exec(message)?.slice(1).find(Boolean) ?? '');
  const held = size(`${SIZE} (?:is allocated by PyTorch|already allocated)`);
  const reserved = size(`${SIZE} reserved in total`);
  return {
    asked: size(`Tried to allocate ${SIZE}`),
    capacity: size(`total capac\\w+ of ${SIZE}|${SIZE} total capacity`),
    free: size(`${SIZE} (?:is )?free`),
    held,
    unused:
      size(`${SIZE} is reserved by PyTorch but unallocated`) ??
      (reserved !== undefined && held !== undefined ? reserved - held : undefined),
  };
}

/** Tells a true shortfall from fragmentation and from a GPU that is shared, and picks the knob. */
export function gpuMemoryNotes({ message, frames }: Observation, stage: Stage | null, rerun: Price): Notes {
  const stated = figuresIn(message);
  const { asked, capacity, free = 0, held, unused = 0 } = stated;
  if (asked === undefined) return {};
  const figures = [`${formatBytes(asked)} asked`];
  if (capacity !== undefined && stated.free !== undefined)
    figures.push(`${formatBytes(free)} of ${formatBytes(capacity)} free`);
  if (capacity !== undefined && stated.unused !== undefined) figures.push(`${formatBytes(unused)} reserved but unused`);
  const facts = [{ label: 'GPU memory', value: figures.join(', ') }];
  const elsewhere = capacity !== undefined && held !== undefined ? capacity - free - held - unused : 0;
  if (capacity !== undefined && asked > capacity) {
    const action = `Find the shape that makes one tensor ${formatBytes(asked)}, more than the whole GPU, and split or shorten it.`;
    return { facts, next: { kind: 'fix', action, expect: 'No single request comes near the capacity.', ...rerun } };
  }
  if (capacity !== undefined && elsewhere > capacity / 4) {
    const hypothesis: Hypothesis = {
      claim: 'Something else holds much of this GPU.',
      for: [`${formatBytes(elsewhere)} is in use outside this process's PyTorch allocator.`],
      against: OTHER_PROCESS.test(message)
        ? []
        : ['An inference engine in the same process also allocates outside it.'],
    };
    const command = 'nvidia-smi --query-compute-apps=gpu_uuid,pid,used_memory --format=csv';
    const expect = 'A stale process, or several ranks on one GPU.';
    return {
      facts,
      hypotheses: [hypothesis],
      next: {
        kind: 'check',
        action:
          'See which processes hold memory on that GPU, and give each rank its own (`torch.cuda.set_device(local_rank)`).',
        command,
        expect,
        cost: 'Seconds, on the node.',
      },
    };
  }
  if (capacity !== undefined && unused > asked && unused > capacity / 20) {
    const hypothesis: Hypothesis = {
      claim: 'The memory is fragmented rather than used up.',
      for: [`${formatBytes(unused)} is reserved but unused, more than the ${formatBytes(asked)} asked for.`],
      against: ['A later allocation in the same step may need more still.'],
    };
    const setting = BEFORE_2_1.test(message) ? 'max_split_size_mb:128' : 'expandable_segments:True';
    const command = `export PYTORCH_CUDA_ALLOC_CONF=${setting}`;
    const action = 'Rerun with an allocator setting that fragments less. If that is not enough, lower the batch size.';
    const expect = 'The step passes. If it fails with little reserved but unused, the shortfall is real.';
    return {
      facts,
      hypotheses: [hypothesis],
      next: { kind: 'check', action, command, expect, ...rerun },
    };
  }
  const knob = stage && ((ranInAreno(frames) && ARENO_KNOBS[stage]) || KNOBS[stage]);
  const lacking = capacity === undefined ? 0 : asked - free - unused;
  const short = lacking > 0 ? ` It was at least ${formatBytes(lacking)} short.` : '';
  const expect = 'The same step passes, and the peak in `nvidia-smi` stays below the capacity.';
  return { facts, next: knob ? { kind: 'fix', action: `${knob}.${short}`, expect, ...rerun } : undefined };
}
