// The ways in which one observation explains another. The decision goes back from an ending only along these.
import type { Observation } from '../model/event.js';
import { SIGABRT } from '../model/signals.js';
import type { Category } from '../model/vocabulary.js';
import { isExit, signalOf } from './exits.js';
import { distance, isBare, isDeath, isFault, isKnown, precedes, type Sighting, stands } from './sighting.js';
import { THRESHOLDS } from './thresholds.js';
import { between, endOf, lineIn, stepsIn } from './work.js';

/** A loose link is plausible, but the same lines also meet by chance. */
export type Hold = 'firm' | 'loose';

export interface LinkKind {
  name: string;
  /** Completes "It explains the other: …". */
  says: string;
  holds(cause: Sighting, effect: Sighting): Hold | false;
}

const firm = (holds: boolean | undefined): Hold | false => holds === true && 'firm';
const loose = (holds: boolean | undefined): Hold | false => holds === true && 'loose';
const isOneOf = ({ category }: Observation, ...kinds: Category[]): boolean => kinds.includes(category);

/** A fault that states its own reason. */
const isDirect = (event: Observation): boolean =>
  isFault(event) && (event.force === 'fatal' || event.force === 'error');
const isStatus = (event: Observation): boolean =>
  event.force === 'symptom' && event.witness !== 'application' && isExit(event);
const isStop = (event: Observation): boolean => event.role === 'start' && event.category === 'cancelled';
const isWait = (event: Observation): boolean =>
  event.force === 'symptom' && isOneOf(event, 'hang', 'communication', 'network');
const isNear = (a: Sighting, b: Sighting): boolean => distance(a, b) <= THRESHOLDS.adjacent;

/** Two logs cannot be put in order without timestamps, so either may hold the earlier event. */
const mayPrecede = (a: Sighting, b: Sighting): boolean => (a.log === b.log ? precedes(a, b) : !precedes(b, a));

/** They belong to one breakdown: one episode, or the last of two logs. */
function areTogether(a: Sighting, b: Sighting): boolean {
  if (a.log === b.log) return a.episode === b.episode && stands(a);
  return stands(a) && a.episode.isLast && b.episode.isLast && (b.log === undefined || a.fate === 'final');
}

/** No counter advanced from one to the other. */
function isIdleBetween(a: Sighting, b: Sighting): boolean {
  if (!a.log || a.log !== b.log) return a.fate === 'final';
  return stepsIn(between(a.log, a.log.progress, endOf(a.log, a.event).line, lineIn(a.log, b.event))) < 2;
}

function sharePath(a: Observation, b: Observation): boolean {
  const names = ({ captures: { path } }: Observation, { message }: Observation): boolean => {
    const name = path?.split('/').findLast((part) => part !== '');
    return name !== undefined && name.length >= 4 && message.includes(name);
  };
  return names(a, b) || names(b, a);
}

function reportsExit(cause: Sighting, effect: Sighting): Hold | false {
  const [fault, report] = [cause.event, effect.event];
  if (fault.role !== 'start' || fault.force === 'verdict' || !stands(cause)) return false;
  const isUnexplainedLater = (): boolean =>
    isDeath(fault) &&
    precedes(cause, effect) &&
    !effect.episode.sightings.some(({ event }) => isFault(event) && !isStatus(event));
  if (!areTogether(cause, effect) && !isUnexplainedLater()) return false;
  if (isStatus(report)) return firm(explainsStatus(cause, effect));
  if (report.role !== 'follow' || (isTeardown(effect, cause) && effect.log !== undefined)) return false;
  if (isFault(fault)) {
    const isPlain = isDeath(fault) || fault.lasting || cause.linesToEnd <= THRESHOLDS.nearby;
    return isPlain ? 'firm' : loose(!isBare(fault));
  }
  // Whatever it is, it was the last thing said.
  const isTelling =
    fault.chore === 'set-up' || (!fault.chore && (isKnown(fault) || !!fault.handled || fault.category === 'numerical'));
  return loose(isTelling && cause.linesToEnd <= 1 && mayPrecede(cause, effect));
}

/** A status says least, and a launcher often gives it before it quotes the process's own error. */
function explainsStatus(cause: Sighting, effect: Sighting): boolean {
  const [fault, status] = [cause.event, effect.event];
  if (!isFault(fault)) return false;
  if (isStatus(fault)) {
    // A launcher kills the bystanders of a crash, and may list them first.
    if (fault.category === status.category) return !fault.captures.code && !!status.captures.code;
    return status.category === 'killed' && fault.category === 'native-crash' && signalOf(fault) !== SIGABRT;
  }
  if (fault.category === status.category) return true;
  if (status.category === 'killed')
    return fault.category === 'host-oom' || (isDeath(fault) && mayPrecede(cause, effect));
  if (status.category === 'native-crash' && signalOf(status) !== SIGABRT)
    return mayPrecede(cause, effect) && (isDeath(fault) || cause.linesToEnd <= THRESHOLDS.adjacent);
  return isDeath(fault) || isKnown(fault) || (mayPrecede(cause, effect) && cause.linesToEnd <= THRESHOLDS.adjacent);
}

/** A signal that a launcher sent because something else had already failed. Its summary is in the order of ranks. */
function isTeardown(exit: Sighting, signal: Sighting): boolean {
  const { event } = signal;
  const isSent = isStop(event) ? event.force === 'symptom' : event.category === 'killed' && isStatus(event);
  const hasFailed = exit.event.role === 'follow' && isExit(exit.event) && signalOf(exit.event) === undefined;
  const isSummary = event.category === 'killed' && exit.event.rule === undefined;
  return isSent && hasFailed && !isSummary && exit.episode === signal.episode && precedes(exit, signal);
}

/** A wrapper often announces a failure before it passes on the reason. */
function saysMore(reason: Sighting, notice: Sighting): boolean {
  const [later, first] = [reason.event, notice.event];
  if (isKnown(first) || first.frames.length > 0 || first.lasting || !isDirect(first) || !isDirect(later)) return false;
  if (!precedes(notice, reason) || (later.fromCommand && later.category === 'missing-file')) return false;
  const isClassified = isKnown(later) || (later.vague === true && first.rule === undefined);
  // Stdout is flushed at exit, so a reason can follow the runtime's bare notice that the program stopped.
  if (
    first.force === 'fatal' &&
    isBare(first) &&
    isClassified &&
    !later.fromCommand &&
    reason.linesToEnd <= THRESHOLDS.adjacent
  )
    return later.category !== 'missing-file' || distance(notice, reason) <= 1;
  return (isClassified || later.frames.length > 0) && distance(notice, reason) <= 1;
}

function sameDeath(cause: Sighting, effect: Sighting): Hold | false {
  const [first, second] = [cause.event, effect.event];
  if (cause.episode !== effect.episode || !stands(cause) || second.role !== 'start' || second.force === 'verdict')
    return false;
  if (saysMore(cause, effect)) return 'firm';
  if (!precedes(cause, effect) || saysMore(effect, cause) || first.role !== 'start' || first.chore) return false;
  if (first.handled) return loose(isNear(cause, effect) && isBare(second));
  if (!isDirect(first)) return firm(isFault(first) && isBare(second));
  if (second.force === 'symptom' && !isStatus(second)) {
    // A symptom that names its kind says more than an unknown error, which is likely the same event in other words.
    if (
      isBare(first) &&
      first.force === 'error' &&
      isOneOf(second, 'node-failure', 'network', 'compilation', 'input-data')
    )
      return false;
    return firm(
      !isStop(second) &&
        (isNear(cause, effect) || isDeath(first) || (isKnown(first) && distance(cause, effect) <= THRESHOLDS.nearby)),
    );
  }
  if (isBare(second))
    return firm(
      isNear(cause, effect) || isDeath(first) || (isKnown(first) && distance(cause, effect) <= THRESHOLDS.nearby),
    );
  const isWrapped = second.category === 'application' || second.category === first.category;
  return firm(isNear(cause, effect) && isKnown(first) && isWrapped && first.signature !== second.signature);
}

function lostPeer(cause: Sighting, effect: Sighting): Hold | false {
  const [first, second] = [cause.event, effect.event];
  if (isTeardown(cause, effect)) return 'firm';
  // A client asks again and again for a server that has died.
  if (isWait(first) && first.signature === second.signature)
    return firm(cause.log === effect.log && precedes(cause, effect));
  if (!isFault(first) || first.force === 'verdict' || isWait(first) || isStop(first) || !stands(cause)) return false;
  const isGone =
    isDeath(first) || (cause.linesToEnd <= THRESHOLDS.nearby && (isKnown(first) || first.frames.length > 1));
  if (!isGone || (first.fromCommand && first.force !== 'symptom')) return false;
  if (isStatus(first) && signalOf(first) === SIGABRT) return false;
  // A launcher may report a death after the others have noticed it.
  const isInOrder =
    mayPrecede(cause, effect) || (isWait(second) && second.category !== 'hang' && isOneOf(first, 'native-crash'));
  const isInReach = areTogether(cause, effect) || (cause.log === effect.log && isIdleBetween(cause, effect));
  const isTornDown = second.force === 'symptom' && isDirect(first) && (cause.log !== effect.log || isStop(second));
  const findsNobody = second.category === 'network' && first.frames.length > 1 && isNear(cause, effect);
  return firm(
    isInOrder && isInReach && second.witness !== 'scheduler' && (isWait(second) || isTornDown || findsNobody),
  );
}

/** The signal can reach a process, and it can print its error, before the scheduler's own line does. */
function isTriggered({ event }: Sighting, { event: ruling }: Sighting): boolean {
  if (isStop(event) || (event.category === 'killed' && event.witness !== 'application')) return true;
  if (/\bSIG(?:TERM|USR|INT)|\bsignal\b|SystemExit/.test(event.message) && event.category !== 'native-crash')
    return true;
  const seconds = Math.abs((ruling.time ?? Number.NaN) - (event.time ?? Number.NaN)) / 1000;
  return event.force === 'symptom' && event.rule !== undefined && seconds <= THRESHOLDS.skewSeconds * 2;
}

const isRuling = (event: Observation): boolean =>
  event.force === 'verdict' || (isStop(event) && event.witness === 'scheduler');

function stoppedBy(cause: Sighting, effect: Sighting): Hold | false {
  const [stop, result] = [cause.event, effect.event];
  if (!(isRuling(stop) || isStop(stop)) || !stands(cause) || result.lasting) return false;
  if (isRuling(result)) return firm(isStop(result) && !isStop(stop));
  if (!isRuling(stop)) return firm(cause.episode === effect.episode && precedes(cause, effect) && !isStop(result));
  if (effect.fate !== 'final' && cause.episode !== effect.episode) return false;
  const endsAWait = isOneOf(stop, 'time-limit', 'cancelled');
  return firm(
    precedes(cause, effect) ||
      result.role === 'follow' ||
      (endsAWait ? isTriggered(effect, cause) : result.force === 'symptom'),
  );
}

function leftWaiting(cause: Sighting, effect: Sighting): Hold | false {
  const [death, ruling] = [cause.event, effect.event];
  if (!isRuling(ruling) || isRuling(death) || !isFault(death) || cause.fate !== 'final' || precedes(effect, cause))
    return false;
  if (ruling.category === 'node-failure') return firm(death.category === 'gpu-hardware');
  if (!isOneOf(ruling, 'time-limit', 'cancelled') || !cause.log || isTriggered(cause, effect) || death.lasting)
    return false;
  if (cause.episode.sightings.some((each) => (isStop(each.event) || isRuling(each.event)) && precedes(each, cause)))
    return false;
  // A shell goes on to its next command, and waits for nothing.
  if (death.fromCommand && death.force !== 'symptom') return false;
  if (isDeath(death)) return 'firm';
  // A separate stderr holds start-up noise last, however long the work went on in stdout.
  const interruptsWork = isKnown(death) && cause.log.progress.length > 0;
  return firm(cause.linesToEnd <= THRESHOLDS.adjacent && (death.frames.length > 0 || interruptsWork));
}

const LEAVES_NO_OUTPUT: Category[] = [
  'missing-file',
  'disk-full',
  'permission',
  'network',
  'environment',
  'host-oom',
  'killed',
  'native-crash',
  'time-limit',
  'compilation',
  'input-data',
];

function missingOutput(cause: Sighting, effect: Sighting): Hold | false {
  const [first, second] = [cause.event, effect.event];
  if (
    first.role !== 'start' ||
    first.chore === 'aside' ||
    first.handled ||
    first.tentative ||
    first.signature === second.signature
  )
    return false;
  if (!isFault(second) || !isOneOf(second, 'missing-file', 'input-data', 'application') || !mayPrecede(cause, effect))
    return false;
  if (sharePath(first, second) && (first.force !== 'omen' || isKnown(first)))
    return first.force === 'omen' ? 'loose' : 'firm';
  if (!isFault(first) || first.lasting || (isWait(first) && first.category !== 'network') || isStop(first))
    return false;
  if (second.category !== 'missing-file' && !LEAVES_NO_OUTPUT.includes(first.category)) return false;
  if (first.rank !== undefined && second.rank !== undefined && first.rank !== second.rank) return false;
  // Two logs that end alike are two ranks', not two steps'.
  if (cause.log !== effect.log && effect.episode.sightings.some(({ event }) => event.signature === first.signature))
    return false;
  if (isDeath(first) || (first.fromCommand && isKnown(first)))
    return firm(cause.fate !== 'outlived' || first.fromCommand);
  const isJustBefore =
    stands(cause) && distance(cause, effect) <= (isKnown(first) ? THRESHOLDS.nearby : THRESHOLDS.adjacent);
  return firm(isJustBefore && (isKnown(first) || (second.category === 'missing-file' && second.fromCommand)));
}

const isAboutGpu = ({ message }: Observation): boolean => /cuda|gpu|nccl|hip\b/i.test(message);

function missingSetup(cause: Sighting, effect: Sighting): Hold | false {
  const [first, second] = [cause.event, effect.event];
  if (
    first.role !== 'start' ||
    first.chore === 'aside' ||
    first.handled ||
    first.tentative ||
    first.signature === second.signature
  )
    return false;
  if (!isFault(second) || !isOneOf(first, 'environment', 'compilation') || !mayPrecede(cause, effect)) return false;
  // Libraries only warn that the GPU cannot be used. The program then fails in its own words, wherever it needs one.
  if (first.force === 'omen')
    return loose(
      isKnown(first) &&
        isAboutGpu(first) &&
        isAboutGpu(second) &&
        isOneOf(second, 'environment', 'application', 'config'),
    );
  return firm(
    isOneOf(second, 'environment', 'compilation') && (isKnown(first) || isDeath(first) || isNear(cause, effect)),
  );
}

/** For a fault of each kind, the states that lead to it. */
const COMES_OF: Partial<Record<Category, readonly Category[]>> = {
  numerical: ['numerical'],
  application: ['numerical', 'gpu-memory-access'],
  'gpu-memory-access': ['numerical', 'gpu-memory-access', 'gpu-hardware'],
  'native-crash': ['numerical', 'host-oom', 'gpu-oom', 'gpu-hardware', 'gpu-memory-access'],
  killed: ['host-oom'],
  communication: ['communication', 'gpu-hardware'],
  hang: ['communication', 'gpu-hardware'],
  'input-data': ['input-data'],
};

function badState(cause: Sighting, effect: Sighting): Hold | false {
  const [state, result] = [cause.event, effect.event];
  if (state.role !== 'start' || state.tentative || state.handled || state.chore || state.signature === result.signature)
    return false;
  if (!isFault(result) || !mayPrecede(cause, effect)) return false;
  const comesOfIt = COMES_OF[result.category]?.includes(state.category) === true;
  if (state.force !== 'omen')
    return firm(comesOfIt && (state.lasting || (stands(cause) && areTogether(cause, effect) && !isWait(state))));
  // A shortage that a library can often work around was fatal, if the next thing said is that it cannot go on.
  const isShortage =
    isOneOf(state, 'host-oom', 'gpu-oom', 'disk-full') &&
    result.category === 'application' &&
    distance(cause, effect) <= 1;
  const isBreakdown =
    result.force === 'symptom' &&
    isOneOf(result, 'environment', 'communication') &&
    /\b(?:error|failed)\b/i.test(state.message) &&
    distance(cause, effect) <= 2 * THRESHOLDS.adjacent;
  if (isKnown(state) && (isShortage || isBreakdown)) return 'loose';
  if (
    !comesOfIt ||
    !(isKnown(state) || state.category === 'numerical') ||
    (result.category === 'application' && result.frames.length > 0)
  )
    return false;
  // A simulation takes a few more steps as it blows up.
  const isInReach = cause.episode === effect.episode || distance(cause, effect) <= THRESHOLDS.longOutput / 2;
  return isInReach && (state.category === result.category ? 'firm' : 'loose');
}

function lastWords(cause: Sighting, effect: Sighting): Hold | false {
  const [words, ending] = [cause.event, effect.event];
  if (!words.tentative || words.role !== 'start' || words.chore || words.handled || cause.fate !== 'final')
    return false;
  if (!mayPrecede(cause, effect) || !areTogether(cause, effect) || isRuling(ending) || isStop(ending)) return false;
  if (ending.role === 'follow') return loose(cause.linesToEnd <= THRESHOLDS.adjacent);
  const saysLittle = ending.force === 'symptom' || (isBare(ending) && ending.force === 'fatal');
  return loose(saysLittle && cause.linesToEnd <= 1 && words.category !== 'application');
}

function brokeRestart({ event: first }: Sighting, effect: Sighting): Hold | false {
  const second = effect.event;
  if (!isFault(second) || first.signature === second.signature) return false;
  const hasWorked = effect.log !== undefined && stepsIn(effect.log.progress) >= 2;
  return firm(
    sharePath(first, second) || (!hasWorked && isOneOf(second, 'communication', 'hang', 'input-data', 'missing-file')),
  );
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
