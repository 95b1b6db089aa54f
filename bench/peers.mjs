import { FIRSTFAULT, measureInTurn, row } from './harness.mjs';

const KEYWORDS =
  'out of memory|oom|killed|time limit|denied|no such file|not found|segmentation|traceback|error|nccl|nan';

export const ripgrep = (...args) => ['rg', '-ic', KEYWORDS, ...args];
export const grep = (file) => ['grep', '-Eic', KEYWORDS, file];

/** Times a whole diagnosis beside ripgrep's keyword search and `wc -l`, and prints the cause that it found. */
export async function race(label, target, { flags = [], runs } = {}) {
  const commands = [ripgrep(...flags, target), [...FIRSTFAULT, target, '--offline', '--json']];
  if (target.endsWith('.log')) commands.push(['wc', '-l', target]);
  const [peer, own, count] = await measureInTurn(commands, { runs });
  const { cause } = JSON.parse(own.stdout);
  if (count) row(`${label}: wc -l`, count, { peer });
  row(`${label}: ${['rg', ...flags].join(' ')}`, peer);
  row(`${label}: firstfault`, own, { peer, note: `${cause?.category ?? 'no fault'}, rank ${cause?.rank ?? '-'}` });
  return { peer, ratio: own.seconds / peer.seconds };
}
