// The one place where confidence is set. docs/accuracy.md gives how often each level is right.
import type { Observation } from '../model/event.js';
import { SIGABRT } from '../model/signals.js';
import type { Confidence } from '../model/vocabulary.js';
import type { Culprits } from './culprits.js';
import type { Decision } from './decide.js';
import { isStopAtFinish } from './episodes.js';
import { signalOf } from './exits.js';
import { isRuling } from './links/hold.js';
import type { Scene } from './scene.js';
import { isDeath, isFault, isKnown, isScriptSlip, precedes, type Sighting, stands } from './sighting.js';
import { THRESHOLDS } from './thresholds.js';
import { lineIn } from './work.js';

/** The share of the probability that the cause's kind must hold. */
const CLEAR_LEAD = 0.8;

export interface Judged {
  fault: Sighting;
  decision: Decision;
  /** The same fault on other ranks, in other logs, or in the scheduler's records. */
  twins: readonly Sighting[];
  culprits?: Culprits;
}

export function confidenceOf(judged: Judged, scene: Scene): Confidence {
  if (isInDoubt(judged, scene)) return 'possible';
  const { fault, twins, decision } = judged;
  const { event, log } = fault;
  const isRecorded = isRuling(event)
    ? new Set([fault, ...twins].map((each) => each.log === undefined)).size > 1
    : scene.recorded === 'failed' &&
      log !== undefined &&
      event.force === 'fatal' &&
      decision.effects.every((effect) => effect.event.role === 'follow' || effect.event.force !== 'fatal');
  return isRecorded ? 'confirmed' : 'likely';
}

function isInDoubt({ fault, decision, culprits }: Judged, { finishes, recorded }: Scene): boolean {
  const { event, log } = fault;
  const [{ chain }] = decision.ranked;
  const ending = chain.at(-1)?.effect ?? fault;
  const alike = decision.ranked.filter(({ sighting }) => sighting?.event.category === event.category);
  // Its episode began before errors that had to be dropped, so one of those may have come first.
  const began = log && lineIn(log, (fault.episode.sightings[0] ?? fault).event);
  const isUnseen = log?.dropped.some(({ from, to }) => from <= lineIn(log, event) && to >= (began ?? 0));
  return (
    alike.reduce((share, { probability }) => share + probability, 0) < CLEAR_LEAD ||
    chain.some(({ hold }) => hold === 'loose') ||
    (!isFault(event) && !chain.some(({ effect }) => effect.event.category === event.category)) ||
    isGuess(event) ||
    (event.rule === undefined && event.summary === undefined && event.slip === undefined) ||
    // Nothing shows that a process ended with it.
    !(
      isDeath(ending.event) ||
      event.lasting ||
      (isKnown(event) && fault.linesToEnd === 0) ||
      (event.frames.length > 0 && fault.linesToEnd <= THRESHOLDS.adjacent)
    ) ||
    // The script went on, so the job may have done without that command.
    (ending.fate === 'passed' && ending.event.fromCommand === true && ending.event.force !== 'symptom') ||
    (event.fromCommand === true &&
      chain.length === 0 &&
      recorded !== 'failed' &&
      [...finishes.values()].some(({ isEarned }) => isEarned)) ||
    (event.force === 'symptom' && !speaksForItself(event, culprits)) ||
    isStopAtFinish(log, event) ||
    isSlipAfterFault(fault, decision) ||
    log?.isRejoined === true ||
    isUnseen === true
  );
}

/** A shell meets a slip in its script only after the commands above it have run, and one of those may have failed. */
function isSlipAfterFault(fault: Sighting, { ranked }: Decision): boolean {
  const isEarlier = (other: Sighting): boolean => other.log === fault.log && stands(other) && precedes(other, fault);
  return (
    isScriptSlip(fault.event) && ranked.some(({ sighting: other }) => other && isFault(other.event) && isEarlier(other))
  );
}

/** No rule knows the message, so its kind comes from everyday words or from nothing. An exception's type is a kind. */
export function isGuess(event: Observation): boolean {
  return event.vague === true || (event.rule === undefined && event.summary === undefined && event.frames.length === 0);
}

/** A symptom often stands for a cause that left no line. These few do not. */
function speaksForItself(event: Observation, culprits: Culprits | undefined): boolean {
  if (event.category === 'hang')
    return event.rule === undefined || (culprits?.citation ?? culprits?.lastLine) !== undefined;
  if (event.category === 'native-crash') return signalOf(event) !== SIGABRT;
  return event.category === 'killed' || event.witness === 'scheduler';
}
