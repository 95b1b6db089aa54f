// What speaks for and against each candidate. The weights are set by hand, in units of log-odds.
import type { Observation } from '../model/event.js';
import { isRuling } from './links/hold.js';
import type { Scene } from './scene.js';
import { distance, isDeath, isFault, isKnown, precedes, type Sighting } from './sighting.js';
import { THRESHOLDS } from './thresholds.js';
import { between, lineIn, stepsIn } from './work.js';

export interface Signal {
  name: string;
  says: string;
  weight: number;
  of(candidate: Sighting, scene: Scene): boolean;
}

/** What a candidate must beat. */
export const NO_FAULT = 4.25;

const isPlainError = ({ event }: Sighting): boolean =>
  !isDeath(event) && !event.lasting && event.force !== 'omen' && !event.tentative;

/** One message, or one place in the code that raises or catches with ever-changing text. */
function isAlike(a: Observation, b: Observation): boolean {
  const shareFrame = (at: number): boolean => {
    const [first, second] = [a.frames.at(at), b.frames.at(at)];
    return !!first && first.file === second?.file && first.line === second.line && first.name === second.name;
  };
  return a.signature === b.signature || shareFrame(-1) || shareFrame(0);
}

/** A process dies only once, so an exception that each prints this often is being caught. */
const keepsComing = ({ count, origins, frames }: Observation): boolean =>
  frames.length > 0 && count > 2 * origins.length + 2;

/** Whatever the command was, the work began after it and did without it. */
function isBeforeTheWork({ event, log, fate }: Sighting): boolean {
  if (!log || fate !== 'passed' || !event.fromCommand || event.force === 'symptom') return false;
  const line = lineIn(log, event);
  return (
    (event.outputBefore ?? 0) <= THRESHOLDS.nearby &&
    stepsIn(between(log, log.progress, -1, line)) === 0 &&
    stepsIn(log.progress) >= THRESHOLDS.repeatedLines
  );
}

/** A separate stderr shows no work, however long the work went on in stdout. */
function isStartUpNoise({ event, log, episode }: Sighting, { logs }: Scene): boolean {
  const isPlain = ({ witness, frames, rank, lasting, fromCommand }: Observation): boolean =>
    witness === 'application' && frames.length === 0 && rank === undefined && !lasting && !fromCommand;
  const last = episode.sightings.findLast((each) => isFault(each.event) || isDeath(each.event));
  if (
    !log ||
    !last ||
    !isPlain(event) ||
    !episode.sightings.every((each) => !isDeath(each.event) || isPlain(each.event))
  )
    return false;
  const wentOn = log.lines - (last.event.lastLine ?? 0) > 2 * THRESHOLDS.adjacent && stepsIn(log.progress) === 0;
  return wentOn && logs.some((other) => other !== log && stepsIn(other.progress) >= THRESHOLDS.repeatedLines);
}

/** It is the last thing in the only log that shows anything. */
function isLastLine({ event, log }: Sighting, { logs, recorded }: Scene): boolean {
  if (!log || logs.some((other) => other !== log && other.output > THRESHOLDS.adjacent)) return false;
  const reach = recorded === 'succeeded' ? THRESHOLDS.adjacent : THRESHOLDS.nearby;
  return log.output - (event.outputBefore ?? 0) <= reach && log.lines - lineIn(log, event) <= THRESHOLDS.nearby;
}

/** Whether it shows how the work ended. A candidate also gets these from any ending that it explains. */
export const ENDING_SIGNALS: Signal[] = [
  {
    name: 'ruling',
    says: 'a scheduler or the kernel ruled on it',
    weight: 4,
    of: ({ event }) => isRuling(event),
  },
  { name: 'death', says: 'a process ended with it', weight: 5, of: ({ event }) => isDeath(event) },
  { name: 'lasting', says: 'it held to the end of the run', weight: 4, of: ({ event }) => event.lasting === true },
  { name: 'error', says: 'it is reported as an error', weight: 1.75, of: isPlainError },
  {
    name: 'last-episode',
    says: 'no other failure came after it',
    weight: 2,
    of: ({ fate, episode }) => fate === 'final' || (fate === 'passed' && episode.isLast),
  },
  {
    name: 'at-the-end',
    says: 'little was printed after it',
    weight: 1,
    of: ({ event, fate, linesToEnd }) =>
      fate === 'final' && !isDeath(event) && linesToEnd <= (event.tentative ? 0 : THRESHOLDS.nearby),
  },
  {
    name: 'outlived',
    says: 'its process went on working',
    weight: -6,
    of: ({ event, fate }) => (fate === 'outlived' && event.inBaseline !== 'familiar') || fate === 'earlier',
  },
  {
    name: 'warning',
    says: 'it is a warning, or was handled',
    weight: -2,
    of: ({ event }) => (event.force === 'omen' && event.frames.length < 2) || !!event.handled,
  },
  {
    name: 'routine',
    says: 'the work outlived the same message before',
    weight: -4,
    of: ({ event, fate, log }, { distinct }) =>
      fate === 'final' &&
      !isDeath(event) &&
      distinct.some(
        (other) =>
          other.log === log &&
          ((other.fate === 'outlived' &&
            (stepsIn(log?.progress ?? []) >= 2 ||
              (event.outputBefore ?? 0) - (other.event.outputBefore ?? 0) > THRESHOLDS.longOutput)) ||
            (keepsComing(other.event) && !isKnown(event))) &&
          (!isKnown(event) || other.event.rule === event.rule) &&
          isAlike(other.event, event),
      ),
  },
  {
    name: 'chore',
    says: 'it is of a command that only sets up or tidies',
    weight: -5,
    of: (candidate, scene) =>
      candidate.event.chore === 'aside' ||
      isBeforeTheWork(candidate) ||
      (candidate.event.chore === 'set-up' && !isLastLine(candidate, scene)),
  },
  {
    name: 'worked-elsewhere',
    says: 'its log went on with other notices, while another shows the work',
    weight: -6,
    of: isStartUpNoise,
  },
  {
    name: 'work-finished',
    says: 'the work reached its own end',
    weight: -7,
    of: ({ event, log }, { finishes }) => {
      if (event.lasting || (isDeath(event) && !event.isHearsay && !(event.fromCommand && event.force === 'fatal')))
        return false;
      return [...finishes].some(([other, finish]) => {
        if (event.tentative) return log !== undefined && finish.marks !== 'done';
        if (other === log)
          return (
            (finish.isEarned || (event.isHearsay && finish.marks === 'claim')) &&
            finish.outputBefore - (event.outputBefore ?? 0) > THRESHOLDS.adjacent
          );
        return finish.isEarned && event.rank === undefined;
      });
    },
  },
  {
    name: 'records-disagree',
    says: 'the records say that the job did not fail',
    weight: -3,
    of: ({ event }, { recorded }) => {
      if (isDeath(event) || event.lasting) return false;
      const isFailedStep = isKnown(event) && (event.frames.length > 0 || event.fromCommand === true);
      return recorded === 'running' || recorded === 'pending' || (recorded === 'succeeded' && !isFailedStep);
    },
  },
];

const statesReason = ({ event }: Sighting): boolean => isFault(event) && event.force !== 'symptom';
const isWeighty = ({ event }: Sighting): boolean => isFault(event) && (isDeath(event) || event.frames.length > 0);

function isAsGrave(other: Sighting, candidate: Sighting): boolean {
  const [first, second] = [other.event, candidate.event];
  if (other.fate !== candidate.fate || !isFault(first) || first.force !== second.force) return false;
  if (first.fromCommand && !second.fromCommand) return false;
  if (!isWeighty(candidate))
    return distance(other, candidate) <= THRESHOLDS.nearby / 2 && (isKnown(first) || !isKnown(second));
  return (
    isWeighty(other) && (other.episode === candidate.episode || (other.log !== candidate.log && other.fate === 'final'))
  );
}

/** How well its own line says why. */
export const LINE_SIGNALS: Signal[] = [
  { name: 'reason', says: 'it states a reason', weight: 0.4, of: statesReason },
  {
    name: 'fatal',
    says: 'a program ended with it, or it has a stack',
    weight: 1.5,
    of: (candidate) => isWeighty(candidate) && !(candidate.event.fromCommand && candidate.event.force === 'fatal'),
  },
  {
    name: 'recognised',
    says: 'its kind is known',
    weight: 1.3,
    of: ({ event }) =>
      event.tentative
        ? event.category !== 'application'
        : event.role === 'start' && (isKnown(event) || event.frames.length > 0),
  },
  {
    name: 'not-the-first',
    says: 'a fault as grave came before it',
    weight: -1.6,
    of: (candidate, { distinct }) =>
      isFault(candidate.event) && distinct.some((other) => isAsGrave(other, candidate) && precedes(other, candidate)),
  },
  {
    name: 'familiar',
    says: 'a good run printed it too',
    weight: -8,
    of: ({ event }) => event.inBaseline === 'familiar',
  },
  {
    name: 'new-last-line',
    says: 'it is the last line, and a good run printed none like it',
    weight: 1.5,
    of: ({ event }) => event.inBaseline === 'new',
  },
];
