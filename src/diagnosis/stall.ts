import { stepsIn } from '../engine/work.js';
import type { LogDigest, Observation } from '../model/event.js';
import { formatDuration } from '../model/format.js';
import { recordEvent } from '../model/record-event.js';
import { secondsBetween } from '../model/time.js';
import type { Verdict } from '../model/unit.js';
import type { Pace } from './analysis.js';
import { isDistributed } from './pace.js';

const SHORTEST_ROUTINE_SECONDS = 60;

const endsAWait = ({ category, role }: Observation): boolean =>
  role === 'start' && (category === 'time-limit' || category === 'cancelled');

/** When the logs say that the job was stopped from outside. */
export function stoppedAt(logs: readonly LogDigest[]): number | undefined {
  const isStop = ({ force, category, time }: Observation): boolean =>
    (force === 'verdict' || category === 'cancelled') && time !== undefined;
  return logs.flatMap(({ events }) => events.filter(isStop))[0]?.time;
}

/** A long silence before a time limit or a cancellation is a fault, which the limit only ended. */
export function stallIn(logs: readonly LogDigest[], pace: Pace, verdict: Verdict | undefined): Observation[] {
  const log = logs.find(({ progress }) => pace.last && progress.includes(pace.last)) ?? logs[0];
  const last = log?.lastActivity.at(-1);
  const stop = [...(verdict?.events ?? []), ...logs.flatMap(({ events }) => events)].find(endsAWait);
  if (!pace.stalled || !log || !last || !stop) return [];
  // A few lines at start-up show no cadence: a program on its own may well work in silence from there on.
  const worked = secondsBetween(log.firstTime ?? 0, last.time ?? 0);
  const timed = log.progress.filter(({ time }) => time !== undefined);
  if (worked < SHORTEST_ROUTINE_SECONDS && stepsIn(timed) < 2 && !isDistributed(log)) return [];
  const usual = pace.cadenceSeconds ? `, after a line about every ${formatDuration(pace.cadenceSeconds)}` : '';
  return [
    recordEvent({
      category: 'hang',
      force: 'symptom',
      witness: 'application',
      summary: `The run printed nothing for ${formatDuration(pace.silenceSeconds ?? 0)} before it was stopped${usual}.`,
      signature: 'silent until stopped',
      citation: last.citation,
      time: last.time,
      unit: stop.unit,
      // With no cadence to go by, the work may only have been quiet.
      vague: pace.cadenceSeconds === undefined,
      outputBefore: log.output,
      lastLine: last.citation.line,
    }),
  ];
}
