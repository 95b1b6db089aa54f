import { groupBy } from '../../../model/collections.js';
import type { Setting, Setup } from '../../../model/comparison.js';
import type { Workflow } from '../workflow.js';
import type { Shard } from './calls.js';

const RESOURCES = /^(?:memory|cpu|disks|bootDiskSizeGb|gpuCount|gpuType|preemptible|maxRetries|zones|cpuPlatform)$/;

/** A workflow's inputs, and each task's image, resources and command as one of its shards had them. */
export function setupOf({ id, inputs = {}, start }: Workflow, shards: readonly Shard[]): Setup {
  const settings = Object.entries(inputs).flatMap(([name, value]) => inputsOf(`input ${name}`, value));
  const scripts: Setup['scripts'] = {};
  for (const [task, same] of groupBy(shards, (shard) => shard.task)) {
    // The first shard is the same one in both runs, and its first attempt has the memory that was asked for.
    const { runtimeAttributes = {}, commandLine } = same[0]?.attempts[0] ?? {};
    for (const [name, value] of Object.entries(runtimeAttributes)) {
      const kind = name === 'docker' ? 'image' : RESOURCES.test(name) ? 'resource' : undefined;
      if (kind && value !== undefined) settings.push({ kind, name: `${task} ${name}`, value });
    }
    if (commandLine) scripts[`${task} command`] = commandLine;
  }
  const ids = [id, ...shards.map(({ scope }) => scope.workflow.id)].flatMap((each) => each ?? []);
  return { settings, scripts, ids: [...new Set(ids)], startTime: start === undefined ? undefined : Date.parse(start) };
}

/** A struct's fields each by itself, so that a secret among them is known by its name. */
function inputsOf(name: string, value: unknown): Setting[] {
  if (value === null || value === undefined) return [];
  const isFlatList = Array.isArray(value) && value.every((item) => typeof item !== 'object');
  if (typeof value === 'object' && !isFlatList)
    return Object.entries(value).flatMap(([field, inner]) => inputsOf(`${name}.${field}`, inner));
  return [{ kind: 'input', name, value: isFlatList ? value.join(', ') : String(value), list: 'inputs' }];
}
