import { formatBytes, parseBytes, shellQuote } from '../../../model/format.js';
import type { Cause, NextStep } from '../../../model/report.js';
import type { Category } from '../../../model/vocabulary.js';
import type { Call } from '../workflow.js';
import { lastAttempt, logPlaces, type Shard, shortName } from './calls.js';

const GB = 1024 ** 3;
/** A JVM needs the rest for its own code, threads and buffers. */
const HEAP_SHARE = 0.8;
const JAVA_HEAP = /Java heap space|GC overhead limit/;
const BOOT_DISK = /\/var\/lib\/docker|register layer|pulling image|(?:^|[\s'"])\/(?:var\/)?tmp\//;

export const RERUN_COST = 'One rerun of the failed calls; with call caching on, those that passed are reused.';

interface Case {
  /** The call's short name. */
  task: string;
  call: Call;
  shard: Shard;
  runtime: NonNullable<Call['runtimeAttributes']>;
  cause: Cause;
  /** The cited lines. */
  text: string;
}

type Step = Omit<NextStep, 'cost'>;

const STEPS: Partial<Record<Category, (found: Case) => Step | undefined>> = {
  'host-oom': (found) => (found.cause.confidence === 'possible' ? killStep(found) : memoryStep(found)),
  killed: (found) => (found.cause.rule === 'exit/killed' ? killStep(found) : undefined),
  'time-limit': timeStep,
  'disk-full': diskStep,
  preempted: preemptionStep,
  'node-failure': lostVmStep,
  'image-pull': imageStep,
  'resource-limit': quotaStep,
  network: networkStep,
};

/** The next step in terms of the task's own runtime section, where its values allow one. */
export function stepFor(shard: Shard, cause: Cause): NextStep | undefined {
  if (!shard.task || shard.attempts.length === 0) return undefined;
  const call = lastAttempt(shard);
  const text = cause.evidence.map((citation) => citation.text).join('\n');
  const found = { task: shortName(shard.task), call, shard, runtime: call.runtimeAttributes ?? {}, cause, text };
  const step = STEPS[cause.category]?.(found);
  return step && { ...step, cost: RERUN_COST };
}

/** The runtime attributes that a report shows. */
export function describeRuntime({ runtimeAttributes: runtime = {} }: Call): string {
  const shown = ['memory', 'cpu', 'disks', 'gpuType', 'preemptible', 'docker'].filter((key) => runtime[key]);
  return shown.map((key) => `${key} ${runtime[key]}`).join(', ');
}

export function memoryOf(call: Call): number | undefined {
  return parseBytes(call.runtimeAttributes?.memory ?? '');
}

function change(key: string, from: string, to: string): string {
  const line = (value: string): string => `\`${key}: ${/^\d+$/.test(value) ? value : JSON.stringify(value)}\``;
  return `change ${line(from)} to ${line(to)}`;
}

function heapOf({ commandLine = '' }: Call): { flag: string; bytes: number } | undefined {
  const [flag, size = ''] = /-Xmx(\d+[kmgt]?)\b/i.exec(commandLine) ?? [];
  const bytes = parseBytes(size);
  return flag && bytes ? { flag, bytes } : undefined;
}

function heapFlagFor(memory: number): string {
  const heap = memory * HEAP_SHARE;
  return heap >= 4 * GB ? `-Xmx${Math.floor(heap / GB)}g` : `-Xmx${Math.floor(heap / 1024 ** 2 / 100) * 100}m`;
}

function memoryStep({ task, call, shard, runtime, text }: Case): Step {
  const memory = memoryOf(call);
  const heap = heapOf(call);
  const doubled = Math.ceil((2 * (memory ?? 0)) / GB);
  const more = memory
    ? change('memory', runtime.memory ?? '', `${doubled} GB`)
    : 'set a larger `memory` in the runtime section';
  const fix = (action: string): Step => ({
    kind: 'fix',
    action: `In ${task}, ${action}.`,
    expect: 'The task passes. If it fails at the same point again, its need grows with the input: split the input.',
  });
  if (heap && JAVA_HEAP.test(text)) {
    if (!memory)
      return fix(`raise \`${heap.flag}\`, and keep \`memory\` a quarter above it: more memory alone will not help`);
    const hasRoom = heap.bytes * 1.5 <= memory * HEAP_SHARE;
    const wider = `change \`${heap.flag}\` to \`${heapFlagFor(hasRoom ? memory : doubled * GB)}\``;
    if (hasRoom)
      return fix(`${wider}. More memory will not help: the heap is fixed far below \`memory: "${runtime.memory}"\``);
    const hasGrown = shard.attempts.some((earlier) => (heapOf(earlier)?.bytes ?? heap.bytes) < heap.bytes);
    return fix(hasGrown ? more : `${more} and ${wider}: more memory alone will not help a fixed heap`);
  }
  if (JAVA_HEAP.test(text)) return fix(`${more}, and give the JVM four fifths of it with \`-Xmx\``);
  if (heap && memory && heap.bytes > memory * 0.9) {
    return fix(
      `${more}: \`${heap.flag}\` lets the JVM outgrow ${formatBytes(memory)}, so keep it at or below \`${heapFlagFor(doubled * GB)}\``,
    );
  }
  return fix(more);
}

function killStep(found: Case): Step {
  const { action } = memoryStep(found);
  const expect = 'It passes, or gets further, if it was memory that ran out.';
  return { kind: 'check', action, expect };
}

function diskStep({ task, runtime: { disks, bootDiskSizeGb = '10' }, call, text }: Case): Step | undefined {
  const expect = 'The task passes. A size worked out from size() of the inputs suits every sample.';
  const isCloud = call.stderr?.startsWith('gs://');
  if (isCloud && BOOT_DISK.test(text)) {
    const larger = change('bootDiskSizeGb', bootDiskSizeGb, String(Math.max(50, 2 * Number(bootDiskSizeGb) || 0)));
    return { kind: 'fix', action: `In ${task}, ${larger}: images and /tmp are on the boot disk.`, expect };
  }
  if (!disks || !/\d/.test(disks)) return undefined;
  const larger = change(
    'disks',
    disks,
    disks.replace(/(?<=^|\s)\d+(?=\s|$)/, (size) => String(2 * Number(size))),
  );
  const caveat = /^\d+$/.test(call.jobId ?? '')
    ? ' A backend on a shared file system ignores `disks`: free space there.'
    : '';
  return { kind: 'fix', action: `In ${task}, ${larger}.${caveat}`, expect };
}

/** A cluster's backend passes one of the site's own attributes to the scheduler. */
function timeStep({ task, runtime, call }: Case): Step | undefined {
  if (logPlaces(call).stderr?.includes('://')) return undefined;
  const [key, value] = Object.entries(runtime).find(([name]) => /time|minutes/i.test(name)) ?? [];
  const doubled = key && value && /^\d+$/.test(value) && change(key, value, String(2 * Number(value)));
  const longer =
    doubled || `raise ${key ? `\`${key}\`` : "the attribute that sets its job's time limit"} in the runtime section`;
  return {
    kind: 'fix',
    action: `In ${task}, ${longer}.`,
    expect: 'The task passes. If its log stops at the same point, it is stuck rather than slow.',
  };
}

function moreRetries({ maxRetries = '0' }: Case['runtime']): string {
  return change('maxRetries', maxRetries, String((Number(maxRetries) || 0) + 1));
}

function preemptionStep({ task, runtime }: Case): Step {
  const { preemptible = '0' } = runtime;
  const safer =
    preemptible === '0'
      ? moreRetries(runtime)
      : `${change('preemptible', preemptible, '0')} or ${moreRetries(runtime)}`;
  const expect = 'It finishes: nothing points at the task itself.';
  return { kind: 'retry', action: `Resubmit unchanged. If ${task} is preempted again, ${safer}.`, expect };
}

function lostVmStep(found: Case): Step {
  const { task, runtime, shard } = found;
  const isRepeated =
    shard.attempts.filter((call) => /50002|error code 10\b/.test(JSON.stringify(call.failures ?? ''))).length > 1;
  if (isRepeated) {
    const expect = 'It passes, or gets further: a task that fills its memory or disk silences its VM.';
    return { kind: 'check', action: memoryStep(found).action.replace(/\.$/, ', and give it more disk.'), expect };
  }
  const expect =
    'It passes on another VM. If it stops at the same point again, the task is filling its memory or disk.';
  return {
    kind: 'retry',
    action: `Resubmit unchanged. For Cromwell to retry ${task} itself, ${moreRetries(runtime)}.`,
    expect,
  };
}

function imageStep({ task, runtime: { docker }, text }: Case): Step | undefined {
  if (!docker || docker.startsWith('-')) return undefined;
  const line = `\`docker: ${JSON.stringify(docker)}\``;
  const expect = "The image is pulled and the task's command starts.";
  if (/toomanyrequests|rate limit/i.test(text)) {
    const name = docker.replace(/^(?:(?:index|registry-1)\.)?docker\.io\//, '');
    const isOnDockerHub = !/^[^/]*[.:][^/]*\//.test(name);
    const mirrored = `mirror.gcr.io/${name.includes('/') ? name : `library/${name}`}`;
    const other = isOnDockerHub
      ? `${change('docker', docker, mirrored)}, or copy`
      : `keep ${line} but run fewer at once, or copy`;
    return { kind: 'fix', action: `In ${task}, ${other} the image to your own Artifact Registry.`, expect };
  }
  if (/denied|unauthori[sz]ed|unauthenticated|forbidden|authentication required/i.test(text)) {
    const action = `Check the name in ${task}'s ${line}. If it is right, the image is private: let the task's account (on Terra, your proxy group) read it.`;
    return { kind: 'fix', action, expect };
  }
  if (!/manifest\b|not found|invalid|does not exist/i.test(text)) return undefined;
  const action = `In ${task}, correct ${line} to a name and tag that the registry holds.`;
  return {
    kind: 'fix',
    action,
    command: `docker manifest inspect ${shellQuote(docker)}`,
    expect: 'With the corrected name, this prints a manifest.',
  };
}

function quotaStep({ task, runtime: { cpu = '' }, text }: Case): Step | undefined {
  const [, quota, limit = ''] = /Quota '(\w*CPUS\w*)' exceeded\. +Limit: (\d+)/.exec(text) ?? [];
  if (!quota || !(Number(cpu) > Number(limit)) || limit === '0') return undefined;
  const action = `In ${task}, ${change('cpu', cpu, limit)} or fewer, or ask Google for a ${quota} quota of at least ${cpu}: as it is, even one VM cannot fit.`;
  return { kind: 'fix', action, expect: 'The job gets a VM.' };
}

function networkStep({ task, runtime, cause }: Case): Step | undefined {
  if (runtime.noAddress !== 'true' || /^(batch|gcs)\//.test(cause.rule ?? '')) return undefined;
  const action = `In ${task}, change \`noAddress: true\` to \`noAddress: false\`, or pass what it fetches as an input: the VM has no route to the internet.`;
  return { kind: 'fix', action, expect: 'The connection is made.' };
}
