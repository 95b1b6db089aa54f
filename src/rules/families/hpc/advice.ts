import type { Advice } from '../../../model/rule.js';

export const RANK_OUTPUT = {
  what: "The program's own output or log file, or else that of a rerun with unbuffered writes and a file for each rank.",
};

export const OWN_OUTPUT = {
  what: "The program's own output or log file, where it gives its reason before it aborts.",
};

export const PEER_OUTPUT = {
  what: "The output of the rank that went first, and the scheduler's record of the job's memory and nodes.",
};

export const RELAX_THE_SYSTEM: Advice = {
  kind: 'check',
  action:
    'Look for overlapping atoms or bad parameters where it first goes wrong, then minimise further and restart with a smaller time step.',
  expect: 'A failure in the first steps means a bad structure; a late one, too large a step or too strong a coupling.',
};

export const BLOW_UP_CAVEAT = 'The check that trips is where the instability showed, not where it began.';

export const SHORTEN_THE_STEP: Advice = {
  kind: 'check',
  action:
    'Restart from the last good output with half the time step, and look at the fields around the point that is named.',
  expect:
    'It gets past that model time. If it fails at the same place, the mesh, terrain or forcing there is at fault.',
};

export const CHANGE_RANKS: Advice = {
  kind: 'fix',
  action: 'Use fewer ranks, or a number that matches how the input divides the domain.',
  expect: 'The run gets past set-up.',
};

export const CHECK_FABRIC: Advice = {
  kind: 'check',
  action:
    'Run a two-node MPI test on the same nodes with the same modules, and send the result to support if it fails.',
  expect: 'A failure on those nodes alone means their adapter or link; on all nodes, the MPI build or its settings.',
};
