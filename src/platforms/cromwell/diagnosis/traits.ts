import { isDefined } from '../../../model/collections.js';
import { clip, formatCount } from '../../../model/format.js';
import type { Fact } from '../../../model/report.js';
import { parseBatchJobId } from '../workflow.js';
import { lineage, type Shard, shortName } from './calls.js';
import { isIntermediate } from './inputs.js';

const MOST_SHOWN = 3;
const LONGEST_VALUE = 200;

/** What a shard was given, by name. A retry may change the runtime, so its first attempt stands for it. */
function traitsOf(shard: Shard): Map<string, string> {
  const [call = {}] = shard.attempts;
  const given = lineage(shard).flatMap(({ scope }) => Object.entries(scope.workflow.inputs ?? {}));
  const region = parseBatchJobId(call.jobId)?.region;
  const all = [...given, ...Object.entries({ region, ...call.runtimeAttributes, ...call.inputs })];
  return new Map(
    all.flatMap(([key, value]) => {
      const text = typeof value === 'string' ? value : JSON.stringify(value);
      return isDefined(value) && !isIntermediate(text) ? [[shortName(key), text]] : [];
    }),
  );
}

/** What all the failed shards of a task have in common that none of its passing ones has. */
export function traitFacts(failed: readonly Shard[], passed: readonly Shard[]): Fact[] {
  const [first, ...rest] = failed.map(traitsOf);
  const others = passed.filter(({ attempts: [call] }) => call?.inputs ?? call?.runtimeAttributes).map(traitsOf);
  const shared = [...(first ?? [])].flatMap(([key, value]) => {
    const theirs = new Set(others.map((traits) => traits.get(key)));
    const [usual] = theirs.size === 1 ? theirs : [];
    // One failure differs from the rest in all that is its own.
    const isTelling = rest.length > 0 ? others.length > 0 : others.length > 1 && theirs.size === 1;
    if (!isTelling || theirs.has(value) || rest.some((traits) => traits.get(key) !== value)) return [];
    if (value.length > LONGEST_VALUE) return [];
    const setting = (text: string): string => `${key}=${JSON.stringify(clip(text, LONGEST_VALUE))}`;
    return `${setting(value)}${usual === undefined ? '' : ` (not ${setting(usual)})`}`;
  });
  if (shared.length === 0) return [];
  const value = `${shared.slice(0, MOST_SHOWN).join(', ')}, unlike the ${formatCount(others.length)} compared that passed`;
  return [{ label: rest.length > 0 ? 'In common' : 'Differs in', value }];
}
