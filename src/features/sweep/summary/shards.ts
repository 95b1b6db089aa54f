import { groupBy } from '../../../model/collections.js';
import { FirstfaultError } from '../../../model/errors.js';
import { formatRanges, plural } from '../../../model/format.js';
import type { Shard, SweepPart, SweepReport } from '../../../model/sweep.js';
import { summarise } from './summarise.js';

/** FNV-1a, then mixed, so that ids with a regular stride still spread. Changing it would move jobs between shards. */
function hashOf(id: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < id.length; at++) hash = Math.imul(hash ^ id.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> 0;
}

/** Picks one shard's jobs by their ids alone, and takes a census of all that it was offered. */
export class ShardPicker {
  private offered = 0;
  private checksum = 0;

  constructor(
    private readonly index: number,
    private readonly count: number,
  ) {}

  takes(id: string): boolean {
    const hash = hashOf(id);
    this.offered++;
    this.checksum = (this.checksum + hash) >>> 0;
    return hash % this.count === this.index - 1;
  }

  shard(scope: string): Omit<Shard, 'identities'> {
    return { index: this.index, count: this.count, scope, census: `${this.offered}:${this.checksum.toString(16)}` };
  }
}

/** The report of the whole. */
export function mergeParts(parts: readonly [SweepPart, ...SweepPart[]]): SweepReport {
  const [first] = parts;
  for (const part of parts) checkSameSweep(first, part);
  const byIndex = groupBy(parts, (part) => part.shard.index);
  const jobs = [...byIndex.values()].flatMap((copies) => (copies[0] as SweepPart).jobs);
  const report = summarise(first.source, jobs);
  const absent = Array.from({ length: first.shard.count }, (_, at) => at + 1).filter((index) => !byIndex.has(index));
  const shardProblems = [...describeAbsent(absent, first.shard), ...describeRepeated(byIndex), ...describeDrift(parts)];
  return { ...report, shardProblems, missing: [...shardProblems.map((what) => ({ what })), ...report.missing] };
}

function checkSameSweep(a: SweepPart, b: SweepPart): void {
  if (a.shard.count === b.shard.count && (a.shard.scope === b.shard.scope || a.shard.census === b.shard.census)) return;
  const describe = ({ file, shard, source }: SweepPart): string =>
    `${file} is ${shard.index}/${shard.count} of ${source}`;
  throw new FirstfaultError('usage', `${describe(a)}, but ${describe(b)}; merge the parts of one sweep only.`);
}

function describeAbsent(absent: readonly number[], { count }: Shard): string[] {
  if (absent.length === 0) return [];
  const which =
    absent.length === 1 ? `Shard ${absent} of ${count} is` : `Shards ${formatRanges(absent)} of ${count} are`;
  return [`${which} missing, so the figures are too low. Sweep again with each such --shard, then merge again.`];
}

function describeRepeated(byIndex: ReadonlyMap<number, SweepPart[]>): string[] {
  return [...byIndex]
    .filter(([, copies]) => copies.length > 1)
    .map(([index, copies]) => {
      const files = copies.map(({ file }) => file).join(', ');
      return `Shard ${index} is repeated (${files}); only the first of its ${plural(copies.length, 'part')} counts.`;
    });
}

function describeDrift(parts: readonly SweepPart[]): string[] {
  if (new Set(parts.map(({ shard }) => shard.census)).size === 1) return [];
  return ['The list of jobs changed between shards, so some may be left out. --save-plan fixes the list first.'];
}
