import { formatDuration } from '../../model/format.js';
import type { NextStep } from '../../model/report.js';
import { describePoint } from '../../training/curves.js';
import type { Slowdown, Straggler } from '../../training/speed.js';
import type { Notes } from './notes.js';

type Probe = Pick<NextStep, 'action' | 'command' | 'expect'>;

/** A longer trace is too large to open. */
const LONGEST_CAPTURE = 120;
const SAMPLE_STACKS = 'py-spy record --idle --subprocesses --duration 60 --output slow.svg --pid PID';

/** What tells the usual reasons for a slow stage apart. */
const PROBES: [stage: RegExp, probe: Probe][] = [
  [
    /^(?:rollout|gen)/,
    {
      action: "Compare the completions' length and the tokens per second before and after that step.",
      expect:
        'Longer completions mean that the policy changed. Fewer tokens per second mean that the engine or a GPU did.',
    },
  ],
  [
    /^(?:data|reader|load|io)/,
    {
      action: "Sample the loader's stacks while it is slow.",
      command: SAMPLE_STACKS,
      expect: 'Time in reads points to the storage; time in decoding, to too few CPUs or to larger samples.',
    },
  ],
  [
    /^reward/,
    {
      action: "Sample the reward function's stacks while it is slow.",
      command: SAMPLE_STACKS,
      expect: 'One call, such as a checker that runs to its timeout or a remote service, fills the added time.',
    },
  ],
  [
    /^save/,
    {
      action: "Time a write of the checkpoint's size to the same folder.",
      expect: 'It is as slow, so the storage is the cause.',
    },
  ],
  [
    /^(?:comm|sync|allreduce)/,
    {
      action: "Log each rank's time up to the collective.",
      expect: 'One rank arrives late. If all arrive together, the network is the cause.',
    },
  ],
];

const probeFor = (stage: string | undefined): Probe | undefined =>
  PROBES.find(([pattern]) => pattern.test(stage ?? ''))?.[1];

export function slowdownNotes(slowdown: Slowdown, isAreno: boolean, isTraining: boolean): Notes {
  const { curve, onset, before, after, isGradual, stage, stages } = slowdown;
  const when = describePoint(curve, onset);
  const where = stage
    ? `; ${stage.name} grew most, from ${formatDuration(stage.before)} to ${formatDuration(stage.after)}`
    : stages.length > 0
      ? `; no timed stage (${stages.join(', ')}) holds much of it`
      : '';
  const unit = curve.counter === 'line' ? 'step' : curve.counter;
  const value = `${isGradual ? `gradual, and plain by ${when}` : `from ${when} on`}: each ${unit} took ${formatDuration(before)} before, and ${formatDuration(after)} by the end${where}`;
  const facts = [{ label: 'Slowdown', value }];
  // Other programs' steps need not be equal pieces of work.
  if (!isTraining) return { facts };
  const isRollout = stage?.name === 'rollout';
  // AReno runs the reward function between its two timed stages.
  const probe = probeFor(stage?.name ?? (isAreno && stages.length > 0 ? 'reward' : undefined)) ?? profile(slowdown);
  const action =
    isAreno && isRollout
      ? `Compare \`response_len\`, and \`tokens_per_second\` and \`cuda_graph\` in the decode progress lines, before and after ${when}.`
      : probe.action.replace('that step', when);
  const cost =
    probe === probeFor('rollout')
      ? 'A few minutes, and no rerun.'
      : `Minutes if it still runs, else one rerun past ${when}.`;
  return {
    concern: `it slowed down ${isGradual ? 'gradually' : `at ${when}`}`,
    facts,
    next: { kind: 'check', ...probe, action, cost },
  };
}

function profile({ onset, before, after, isSteady, isGradual }: Slowdown): Probe {
  if (!isSteady || isGradual) {
    return {
      action:
        "Log each stage's time and the memory in use from that step on. The step time keeps changing, so a profile would mislead.",
      expect: 'One of them grows with the step time.',
    };
  }
  const [delay, seconds] = [
    Math.ceil((onset.step ?? 0) * before + 3 * after),
    Math.min(LONGEST_CAPTURE, Math.max(10, Math.ceil(3 * after))),
  ];
  return {
    action: 'Take a short capture of the slow steps, now that their time is steady.',
    command: `nsys profile --trace=cuda,nvtx,osrt --delay=${delay} --duration=${seconds} -o slow-steps COMMAND`,
    expect: 'The capture shows which kernel, copy or wait fills the added time.',
  };
}

export function stragglerNotes({ curve: { rank, stage }, seconds, usual }: Straggler): Notes {
  const { command, expect } = probeFor(stage) ?? {};
  const probe = command
    ? { action: `Sample rank ${rank}'s stacks while the run goes on.`, command, expect }
    : { action: `Compare rank ${rank}'s batch sizes, and its GPU's clock and other users, with a peer's.` };
  const part = stage ? `of a step in ${stage}` : 'on a step';
  return {
    concern: `rank ${rank} lags${stage ? ` in ${stage}` : ''}`,
    facts: [
      {
        label: 'Straggler',
        value: `rank ${rank} spends ${formatDuration(seconds)} ${part}, the others ${formatDuration(usual)}`,
      },
    ],
    next: {
      kind: 'check',
      ...probe,
      expect: expect ?? 'Larger batches mean uneven data. Equal ones point to that GPU or its node.',
      cost: 'Minutes if it still runs, else a rerun of a few steps.',
    },
  };
}
