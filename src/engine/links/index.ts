// The ways in which one observation explains another. The decision goes back from an ending only along these.
import type { Sighting } from '../sighting.js';
import { lastWords, lostPeer, sameDeath } from './breakdown.js';
import { reportsExit } from './exits.js';
import type { Hold } from './hold.js';
import { brokeRestart, missingOutput, missingSetup } from './inputs.js';
import { badState } from './states.js';
import { leftWaiting, stoppedBy } from './stops.js';

export interface LinkKind {
  name: string;
  /** Completes "It explains the other: …". */
  says: string;
  holds(cause: Sighting, effect: Sighting): Hold | false;
}

const inThisRun =
  (holds: LinkKind['holds']): LinkKind['holds'] =>
  (cause, effect) =>
    cause.fate !== 'earlier' && holds(cause, effect);

export const LINKS: LinkKind[] = [
  { name: 'stopped-by', says: 'that followed from the stop', holds: inThisRun(stoppedBy) },
  { name: 'reports-exit', says: 'that only reports the exit', holds: inThisRun(reportsExit) },
  { name: 'left-waiting', says: 'the rest waited until the job was ended', holds: inThisRun(leftWaiting) },
  { name: 'same-death', says: 'that is the same failure in other words', holds: inThisRun(sameDeath) },
  { name: 'lost-peer', says: 'that process lost this one', holds: inThisRun(lostPeer) },
  { name: 'missing-output', says: 'that needed what this did not make', holds: inThisRun(missingOutput) },
  { name: 'missing-setup', says: 'that needed what this did not set up', holds: inThisRun(missingSetup) },
  { name: 'bad-state', says: 'that comes of this state', holds: inThisRun(badState) },
  { name: 'last-words', says: 'this was the last thing said before it', holds: inThisRun(lastWords) },
  {
    name: 'broke-restart',
    says: 'the restart failed on what this left behind',
    holds: (cause, effect) => cause.fate === 'earlier' && brokeRestart(cause, effect),
  },
];
