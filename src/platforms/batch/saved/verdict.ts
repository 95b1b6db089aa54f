import type { Observation } from '../../../model/event.js';
import { formatBytes, formatDuration } from '../../../model/format.js';
import { exitNotice, recordEvent } from '../../../model/record-event.js';
import type { Citation } from '../../../model/report.js';
import { word } from '../../../model/rule.js';
import { SIGKILL } from '../../../model/signals.js';
import type { Verdict } from '../../../model/unit.js';
import type { Rulebook } from '../../../rules/rulebook.js';
import type { Ending, SavedJob } from './scheduler.js';

/** Memory is sampled, so a job that was killed for it shows a little less than its limit. */
const NEARLY_ALL = 0.95;

const trimmed = (citation: Citation): Citation => ({ ...citation, text: citation.text.trim() });

export function isAtMemoryLimit({ peakBytes = 0, memory }: SavedJob): boolean {
  return memory !== undefined && peakBytes >= NEARLY_ALL * memory.bytes;
}

/** What a report says became of a job. */
export function verdictOf(job: SavedJob, rulebook: Rulebook): Verdict {
  const { ending } = job;
  if (!ending) return { outcome: job.state ?? 'unknown', events: [] };
  const { code, signal, hasFailed, isInLog } = ending;
  const ruling = statedRuling(ending, rulebook);
  if (!ruling && code === 0 && !signal && !hasFailed) return { outcome: 'succeeded', events: [] };
  const exit =
    code || signal || hasFailed ? exitNotice('The job', ending, { citation: trimmed(ending.citation) }) : undefined;
  const event = ruling ?? rulingByNumbers(job, ending) ?? exit;
  return { outcome: event ? 'failed' : 'unknown', events: event && !isInLog ? [event] : [] };
}

function statedRuling({ reason, ruling, citation }: Ending, rulebook: Rulebook): Observation | undefined {
  const { rule, captures = {} } = (reason && rulebook.recognise(reason.text.trim())) ?? {};
  if (!reason || rule?.role !== 'start')
    return ruling && recordEvent({ ...ruling, citation: trimmed(reason ?? citation) });
  const summary = word(rule.summary, captures);
  return recordEvent({ rule: rule.id, category: rule.category, summary, captures, citation: trimmed(reason) });
}

/** Many reports name no reason, but show a job that was killed with a limit used up. */
function rulingByNumbers(job: SavedJob, { code, signal, citation }: Ending): Observation | undefined {
  const { elapsedSeconds = 0, timeLimitSeconds, peakBytes = 0, memory } = job;
  const killedBy = signal || (code !== undefined && code > 128 ? code - 128 : undefined);
  const place = { citation: trimmed(citation) };
  if (timeLimitSeconds && elapsedSeconds >= timeLimitSeconds && (killedBy || code === undefined)) {
    const summary = `The job ran to its time limit of ${formatDuration(timeLimitSeconds)}.`;
    return recordEvent({ ...place, category: 'time-limit', summary });
  }
  if (killedBy !== SIGKILL || !memory || !isAtMemoryLimit(job)) return undefined;
  const summary = `The job was killed with ${formatBytes(peakBytes)} of its ${formatBytes(memory.bytes)} of memory in use.`;
  return recordEvent({ ...place, category: 'host-oom', summary });
}
