import { groupBy, uniqueBy } from '../../../model/collections.js';
import type { Citation } from '../../../model/report.js';
import { lastAttempt, logPlaces, type Shard, shardPath } from './calls.js';
import { CALL_ROOT, inputFiles, isIntermediate, isNamedIn } from './inputs.js';

/** Tells which of a workflow's finished calls made a shard's inputs. */
export class Producers {
  private readonly byFolder = new Map<string | undefined, Shard>();
  private readonly byOutput: Map<string, { shard: Shard }[]>;

  constructor(shards: readonly Shard[]) {
    const finished = shards.filter((shard) => shard.status === 'Done' && logPlaces(lastAttempt(shard)).stderr);
    for (const shard of finished)
      this.byFolder.set(CALL_ROOT.exec(logPlaces(lastAttempt(shard)).stderr ?? '')?.[0], shard);
    const outputs = finished.flatMap((shard) =>
      valuesOf(lastAttempt(shard).outputs).map((value) => ({ shard, value })),
    );
    this.byOutput = groupBy(outputs, ({ value }) => value);
  }

  /** Likeliest first: those whose files the evidence names. */
  of(shard: Shard, evidence: readonly Citation[]): Shard[] {
    const files = inputFiles(lastAttempt(shard)).filter(isIntermediate);
    const named = files.filter((file) => isNamedIn(evidence, file));
    const onePerCall = uniqueBy([...named, ...files], (file) => CALL_ROOT.exec(file)?.[0]);
    return [...new Set([...onePerCall.map((file) => this.writerOf(file, shard)), ...this.ofValues(shard)])];
  }

  /** A call in an unexpanded subworkflow, or one whose details were not kept, is known by its folder alone. */
  private writerOf(file: string, { scope: { workflow } }: Shard): Shard {
    const [callRoot, task, index = -1] = CALL_ROOT.exec(file) ?? [];
    const attempts = [{ callRoot, shardIndex: Number(index) }];
    return this.byFolder.get(callRoot) ?? { task, status: 'Done', attempts, scope: { workflow } };
  }

  private ofValues(shard: Shard): Shard[] {
    const { inputs, start = '' } = lastAttempt(shard);
    const path = shardPath(shard);
    const couldFeed = (other: Shard): boolean =>
      other.scope === shard.scope &&
      !(Date.parse(lastAttempt(other).end ?? '') > Date.parse(start)) &&
      shardPath(other).every((index, depth) => index === path[depth]);
    return valuesOf(inputs)
      .flatMap((value) => this.byOutput.get(value) ?? [])
      .map((output) => output.shard)
      .filter(couldFeed);
  }
}

/** Booleans agree too often by chance. */
function valuesOf(named: Record<string, unknown> = {}): string[] {
  return Object.values(named).flatMap((value) => (typeof value === 'boolean' ? [] : JSON.stringify(value)));
}
