import path from 'node:path';
import type { ProcessName } from '../process.js';

const RANK = /(?<![a-z])(?<!(?:local|node)[_ -])rank[_ =:-]{0,2}(\d{1,7})(?!\d)/gi;
const HOST = /^(.+?)[._-]pid[_-]?\d/;

/** The last `rank3`, `rank_3` or `rank=3` in a path, a heading or a command. */
export function rankIn(text: string): number | undefined {
  const digits = [...text.matchAll(RANK)].at(-1)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** What a dump's path says of its process. */
export function processNamedBy(file: string): ProcessName {
  return {
    rank: rankIn(file),
    host: HOST.exec(path.basename(file))?.[1]?.replace(/[._-]?rank[_-]?\d+/, '') || undefined,
  };
}

/** The name that `processNamedBy` reads back. */
export function stackFileName({ host, pid, rank }: ProcessName, round: number): string {
  return `${host}.pid${pid}.rank${rank ?? ''}.round${round}.txt`;
}

/** PyTorch appends the rank to a prefix of the user's choice, and writes it nowhere else. */
export function rankOfFlightDump(file: string): number | undefined {
  const name = path.basename(file);
  const digits = /(?<!\d)(\d{1,7})(?:\.[a-z]\w*)*$/i.exec(name)?.[1];
  return rankIn(name) ?? (digits === undefined ? rankIn(file) : Number(digits));
}
