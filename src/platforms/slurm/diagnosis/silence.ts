import { paceOf, timeUnseen } from '../../../diagnosis/pace.js';
import { stepsIn } from '../../../engine/work.js';
import { least, maxBy } from '../../../model/collections.js';
import type { Observation } from '../../../model/event.js';
import { formatDuration } from '../../../model/format.js';
import { recordEvent } from '../../../model/record-event.js';
import type { Citation, Fact } from '../../../model/report.js';
import { mainSeries } from '../../../training/work.js';
import { endOf } from './clock.js';
import { fact, type JobEvidence } from './findings.js';

/** A first evaluation or checkpoint may take this long. */
const SHORTEST_HANG_SECONDS = 600;
/** In a log with no times, a silence is unusual after this many of its mean gaps. */
const SILENT_GAPS = 20;
/** Fewer lines than this, or less time, show a script's opening and no rhythm. */
const ROUTINE = { lines: 5, seconds: 60 };
/** After a line that it never printed before, a program may be in a phase this many times as long as all before it. */
const NEW_PHASE = 5;

/** A running job's silence, where it is far longer than its log's own cadence. */
interface Silence {
  seconds: number;
  cadenceSeconds?: number;
  last: Citation;
  /** How long work at that cadence could go on unseen, in an output buffer. */
  bufferSeconds: number;
}

function silenceOf({ job, logs, around }: JobEvidence): Silence | undefined {
  const log = maxBy(logs, ({ lines }) => lines);
  const last = log?.lastActivity.at(-1)?.citation;
  if (!log || !last) return undefined;
  const span = { outcome: 'running' as const, events: [], startTime: job.start, endTime: endOf(job) };
  const pace = paceOf(logs, mainSeries(logs), span, undefined);
  const isTimed = pace.silenceSeconds !== undefined;
  // Lines with no stamp, and a buffer's old ones, may have been written since the last stamp.
  const seconds = least([pace.silenceSeconds, around.quietSeconds.get(job.id)]);
  if (seconds === undefined) return undefined;
  const worked = Math.max(1, (job.elapsedSeconds ?? 0) - seconds);
  const cadenceSeconds = isTimed ? pace.cadenceSeconds : worked / log.lines;
  const isRoutine = log.progress.at(-1)?.citation.line === last.line || log.tail.at(-2)?.text === last.text;
  const hasRhythm =
    (isRoutine && stepsIn(log.progress) >= 2) || (log.lines >= ROUTINE.lines && worked >= ROUTINE.seconds);
  const isUnusual = isTimed
    ? pace.stalled && (hasRhythm || cadenceSeconds === undefined)
    : hasRhythm && seconds > SILENT_GAPS * (worked / log.lines) && (isRoutine || seconds > NEW_PHASE * worked);
  return isUnusual ? { seconds, cadenceSeconds, last, bufferSeconds: timeUnseen(log, cadenceSeconds) } : undefined;
}

const isHang = ({ seconds, bufferSeconds }: Silence): boolean =>
  seconds > Math.max(SHORTEST_HANG_SECONDS, 2 * bufferSeconds);

function describe({ seconds, cadenceSeconds }: Silence): string {
  const usual = cadenceSeconds ? `, after a line about every ${formatDuration(cadenceSeconds)}` : '';
  return `printed nothing for ${formatDuration(seconds)}${usual}.`;
}

/** A silence that neither a pause nor a buffer accounts for. */
export function stallEvent(evidence: JobEvidence): Observation | undefined {
  const silence = silenceOf(evidence);
  if (!silence || !isHang(silence)) return undefined;
  return recordEvent({
    category: 'hang',
    // A long, quiet phase looks the same.
    force: 'error',
    tentative: true,
    summary: `The job is running, and has ${describe(silence)}`,
    signature: 'silent while running',
    citation: silence.last,
  });
}

/** A silence that does not show a hang yet. */
export function quietFact(evidence: JobEvidence): Fact | undefined {
  const silence = silenceOf(evidence);
  if (!silence) return undefined;
  const { seconds, bufferSeconds } = silence;
  return fact(
    'Quiet',
    `It has ${describe(silence)}`,
    seconds < 2 * bufferSeconds
      ? `An output buffer can hold ${formatDuration(bufferSeconds)} of such lines; \`python -u\` or \`stdbuf -oL\` turns it off.`
      : 'That may still be a pause: look again in ten minutes.',
  );
}
