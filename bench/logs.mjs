// Generates the logs that the benchmark reads. Each is the same on every run.
import fs from 'node:fs';

const RANKS = 64;
const START = Date.UTC(2026, 0, 5);
/** The text is written in blocks of this many lines, each with new numbers. */
const BLOCK_LINES = 20_000;

export const fraction = (seed, digits = 4) => (((seed * 2654435761) % 2 ** 32) / 2 ** 32).toFixed(digits);
export const stamp = (step) =>
  new Date(START + step * 250).toISOString().replace('T', ' ').replace('.', ',').slice(0, -1);

/** A word of its own for each number. */
export const nameOf = (index) => index.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);

/** A multi-rank run's ordinary output, with a harmless warning now and then. */
export function progressLine(
  index,
  { rank = index % RANKS, step = Math.floor(index / RANKS), loss = fraction(index) } = {},
) {
  const head = `[default${rank % 8}]:${stamp(step)}`;
  if (index % 9973 === 9972)
    return `${head} WARNING [rank ${rank}] loader: read of shard ${step} failed (attempt 1/5), retrying in 1s`;
  if (index % 7 === 6)
    return `${head} INFO [rank ${rank}] loader: fetched batch ${step} from /data/corpus/shard-${step % 512}.tar in ${fraction(index, 3)}s`;
  return `${head} INFO [rank ${rank}] train: step ${step} loss=${loss} grad_norm=${fraction(index + 1, 3)} lr=3.0e-04 tokens/s=${41000 + (index % 977)} step_time=0.25s`;
}

export const stormLine = (index) =>
  `[rank${index % RANKS}]:${stamp(index >> 6)} ERROR worker: cannot write record ${index} to /scratch/out/part-${index % 512}.bin: Input/output error`;

export const traceback = (rank, exception) =>
  [
    'Traceback (most recent call last):',
    '  File "/srv/run/train.py", line 88, in <module>',
    '    main()',
    '  File "/srv/run/train.py", line 61, in main',
    '    loss.backward()',
    exception,
  ]
    .map((line) => `[rank${rank}]: ${line}\n`)
    .join('');

export const OUT_OF_MEMORY =
  'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 5 has a total capacity of 79.15 GiB of which 1.02 GiB is free.';
export const PEER_LOST = 'RuntimeError: [gloo/transport/tcp/pair.cc:553] Connection closed by peer [10.0.0.5]:4312';

/** Rank 37 runs out of memory, and the others lose it. */
export function crash() {
  const others = Array.from({ length: RANKS }, (_, rank) => rank).filter((rank) => rank !== 37);
  return traceback(37, OUT_OF_MEMORY) + others.map((rank) => traceback(rank, PEER_LOST)).join('');
}

/** Writes lines until the file has `bytes`, then `ending`. */
export function writeLog(file, bytes, lineAt, ending = '') {
  const descriptor = fs.openSync(file, 'w');
  const blockLines = Math.min(BLOCK_LINES, Math.ceil(bytes / 2000));
  for (let index = 0, size = 0; size < bytes; index += blockLines) {
    const lines = Array.from({ length: blockLines }, (_, offset) => lineAt(index + offset));
    size += fs.writeSync(descriptor, `${lines.join('\n')}\n`);
  }
  fs.writeSync(descriptor, ending);
  fs.closeSync(descriptor);
  return file;
}
