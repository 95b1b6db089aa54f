import { THRESHOLDS } from '../engine/thresholds.js';
import { maxBy, median, sum } from '../model/collections.js';
import type { LogDigest, ProgressMark, TimedCitation } from '../model/event.js';
import { secondsBetween } from '../model/time.js';
import type { Verdict } from '../model/unit.js';
import { evaluationAfter } from '../training/work.js';
import type { Pace } from './analysis.js';

/** A stall is a silence longer than all of these. */
const STALL = { seconds: 30, startUpSeconds: 1200, cadences: 20, longestPauses: 3, buffers: 1.5 };
const ZONE_SECONDS = 1800;
const CLOCK_SLACK_SECONDS = 300;
/** Loggers and progress bars flush each line. */
const FLUSHED = /\b(?:INFO|DEBUG)\b|\d(?:it\/s|s\/it)\b/;

const gapsOf = (items: readonly TimedCitation[]): number[] =>
  items.flatMap(({ time }, index) => {
    const before = items[index - 1]?.time;
    return time === undefined || before === undefined ? [] : [secondsBetween(before, time)];
  });

/** `endedAt` is when the logs say that the job was stopped. */
export function paceOf(
  logs: readonly LogDigest[],
  series: readonly ProgressMark[],
  verdict: Verdict | undefined,
  endedAt: number | undefined,
): Pace {
  const last = series.at(-1);
  const log =
    logs.find(({ progress }) => last && progress.includes(last)) ??
    logs.find(({ firstTime }) => firstTime !== undefined);
  const secondsPerStep = rateOf(series, verdict);
  const cadenceSeconds = cadenceOf((last && log?.progress) ?? []);
  const lastLine = maxBy(
    logs.flatMap(({ lastActivity }) => lastActivity.at(-1) ?? []),
    ({ time }) => time ?? -1,
  );
  const silenceSeconds = silenceOf(lastLine?.time, endedAt ?? verdict?.endTime, log, verdict);
  const checkpoints = maxBy(logs, (each) => each.checkpoints.length)?.checkpoints ?? [];
  const lastCheckpoint = checkpoints.at(-1);
  const hasTimes = lastCheckpoint?.time !== undefined && lastLine?.time !== undefined;
  // A killed program loses what its output buffer holds.
  const wasKilled = endedAt !== undefined || verdict?.outcome === 'failed';
  const unseenSeconds = log && wasKilled ? STALL.buffers * timeUnseen(log, cadenceSeconds) : 0;
  return {
    last,
    evaluation: evaluationAfter(last, log),
    secondsPerStep,
    remainingSeconds:
      secondsPerStep && last?.total && last.step !== undefined ? (last.total - last.step) * secondsPerStep : undefined,
    cadenceSeconds,
    silenceSeconds,
    stalled: log !== undefined && isStall(silenceSeconds, cadenceSeconds, log) && (silenceSeconds ?? 0) > unseenSeconds,
    lastCheckpoint,
    checkpointEverySeconds: median(gapsOf(checkpoints.slice(checkpoints.length > 2 ? 1 : 0))),
    lostSeconds: hasTimes
      ? Math.max(0, secondsBetween(lastCheckpoint.time as number, lastLine.time as number))
      : undefined,
  };
}

function rateOf(series: readonly ProgressMark[], verdict: Verdict | undefined): number | undefined {
  const restart = series.findLastIndex(({ step = 0 }, index) => step < (series[index - 1]?.step ?? 0));
  const [first, last] = [series[Math.max(0, restart)], series.at(-1)];
  if (first?.step === undefined || last?.step === undefined) return undefined;
  const steps = last.step - first.step;
  if (steps > 0 && first.time !== undefined && last.time !== undefined && last.time !== first.time) {
    return secondsBetween(first.time, last.time) / steps;
  }
  const stated = median(series.flatMap(({ stepSeconds }) => stepSeconds ?? []));
  if (stated !== undefined || verdict?.startTime === undefined || verdict.endTime === undefined) return stated;
  const stride = series.length > 1 ? steps / (series.length - 1) : last.step;
  return steps + stride > 0 ? secondsBetween(verdict.startTime, verdict.endTime) / (steps + stride) : undefined;
}

/** From the latest marks, which are every line rather than samples. */
function cadenceOf(marks: readonly ProgressMark[]): number | undefined {
  const gaps = gapsOf(marks.slice(-40)).filter((gap) => gap >= 0);
  return gaps.length < 2 ? undefined : sum(gaps) / gaps.length;
}

/** A program may stamp its lines in another time zone than the scheduler does. */
function silenceOf(
  from: number | undefined,
  to: number | undefined,
  log: LogDigest | undefined,
  verdict: Verdict | undefined,
): number | undefined {
  if (from === undefined || to === undefined) return undefined;
  const seconds = secondsBetween(from, to);
  const nearestZone = (span: number): number => Math.round(span / ZONE_SECONDS) * ZONE_SECONDS;
  if (verdict?.startTime !== undefined && log?.firstTime !== undefined) {
    const lead = secondsBetween(verdict.startTime, log.firstTime);
    const fitsTheJob = Math.min(lead, seconds) > -CLOCK_SLACK_SECONDS;
    // Whatever its clock, the log was not silent for longer than the job ran beyond the log's own span.
    const spare = secondsBetween(verdict.startTime, to) - secondsBetween(log.firstTime, from);
    return Math.max(0, Math.min(spare, fitsTheJob ? seconds : seconds + nearestZone(lead - ZONE_SECONDS / 4)));
  }
  const remainder = seconds - nearestZone(seconds);
  const isZone =
    nearestZone(seconds) !== 0 && remainder >= -1 && remainder <= Math.max(2, log?.longestPauseSeconds ?? 0);
  // A bare clock that starts near zero counts the time since the program began.
  const isStopwatch = (log?.firstTime ?? Number.POSITIVE_INFINITY) < ZONE_SECONDS * 1000;
  return isZone || isStopwatch || seconds < 0 ? undefined : seconds;
}

/** Many programs work in silence, but a distributed run does not stay so from its start-up on. */
export const isDistributed = ({ ranks, about }: LogDigest): boolean =>
  ranks.length > 1 || about.worldSize !== undefined;

export function isStall(silence: number | undefined, cadence: number | undefined, log: LogDigest): boolean {
  if (silence === undefined) return false;
  const lastLine = log.lastActivity.at(-1)?.citation.line;
  const wasRoutine = [log.progress.at(-1), log.checkpoints.at(-1)].some((mark) => mark?.citation.line === lastLine);
  // A line that was never printed before may announce a long, quiet phase.
  const worked = secondsBetween(log.firstTime ?? 0, log.lastActivity.at(-1)?.time ?? 0);
  if (cadence === undefined) return isDistributed(log) && silence > Math.max(STALL.startUpSeconds, 10 * worked);
  const usual = Math.max(STALL.seconds, STALL.cadences * cadence, STALL.longestPauses * (log.longestPauseSeconds ?? 0));
  return silence > (wasRoutine ? usual : Math.max(usual, 5 * worked));
}

/** A buffer is written in blocks of at least this many bytes. */
export const SMALLEST_BLOCK = THRESHOLDS.bufferBytes / 2;

export function timeToFillBuffer({ bytes, lines }: LogDigest, cadenceSeconds: number): number {
  return (cadenceSeconds * lines * THRESHOLDS.bufferBytes) / bytes;
}

/** How long work could go on unseen. A buffer is written whole, so a log that is smaller than any block has none. */
export function timeUnseen(log: LogDigest, cadenceSeconds = 0): number {
  const isUnbuffered = log.bytes < SMALLEST_BLOCK || FLUSHED.test(log.progress.at(-1)?.citation.text ?? '');
  return isUnbuffered ? 0 : timeToFillBuffer(log, cadenceSeconds);
}
