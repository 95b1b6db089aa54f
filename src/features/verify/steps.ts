import type { NextStep } from '../../model/report.js';
import type { Verification } from '../../model/verification.js';

export type Ruling = Pick<Verification, 'result' | 'summary' | 'next'>;

export const WAIT: NextStep = {
  kind: 'wait',
  action: 'Let it run past the failing step, then verify again.',
  expect: 'Fixed, or the same fault.',
  cost: 'Nothing more than the run.',
};

export const RUN_FURTHER: NextStep = {
  ...WAIT,
  kind: 'check',
  action: 'Run the same workload past the failing step (if it is still running, wait), then verify again.',
  cost: 'One run, up to that step.',
};

export const RUN_ON: NextStep = {
  kind: 'check',
  action: 'Run the same workload further, with the same logging, then verify again.',
  expect: 'It keeps its speed, or slows as before.',
  cost: 'One run, a few steps past that point.',
};

export const GIVE_THE_JOB: NextStep = {
  kind: 'fetch',
  action: "Give the later run's job id, or its whole log once it has ended.",
  expect: 'Its ending settles the matter.',
  cost: 'Seconds.',
};

export const WITHOUT_THE_FALLBACK: NextStep = {
  kind: 'check',
  action: 'Turn the fallback off, or mend what set it off, and run past the failing step again.',
  expect: 'No fault, no fallback, and the speed of the earlier run.',
  cost: 'One run, up to that step.',
};

export const MEND_THE_SOURCE: NextStep = {
  ...WITHOUT_THE_FALLBACK,
  action: 'Find what sets the fault off at the quoted line, or check that the result can do without the skipped work.',
  expect: 'No such line in the next run.',
};

export const RERUN_THE_REST: NextStep = {
  kind: 'check',
  action: 'Rerun the untested members, starting with one of each group.',
  expect: 'Each passes, or shows a fault that needs its own fix.',
  cost: 'One run of each.',
};
