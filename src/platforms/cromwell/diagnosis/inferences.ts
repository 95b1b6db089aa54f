import { basename } from 'node:path/posix';
import { isKnown } from '../../../engine/sighting.js';
import type { LogDigest, Observation } from '../../../model/event.js';
import { recordEvent } from '../../../model/record-event.js';
import { isAborted } from '../workflow.js';
import type { AttemptEvidence } from './attempt.js';

/** Readings come some seconds apart, so the last is often short of the limit. */
const FULL_PERCENT = { disk: 98, memory: 90 };
const KILLED = /(?:^|\s)Killed(?:\s|$)/;
const SIGKILL_STATUS = 137;
/** No scheduler says so, which keeps an inference to `possible`. */
const GUESS = { role: 'start', force: 'symptom', witness: 'launcher' } as const;

/** A line that states a fault outright. A bare kill does not say what the fault was. */
function isPlainError(event: Observation): boolean {
  if (event.role !== 'start' || event.force === 'omen' || event.category === 'killed') return false;
  if (event.handled || event.tentative || event.chore) return false;
  return isKnown(event) || event.fromCommand === true || event.force === 'fatal';
}

export function hasPlainError({ events }: LogDigest): boolean {
  return events.some(isPlainError);
}

/** What the evidence points to when no line states a fault. */
export function inferFault(rulings: readonly Observation[], evidence: AttemptEvidence): Observation | undefined {
  const { call, workflow, exit, logs = [] } = evidence;
  const stated = rulings.filter(({ role }) => role === 'start');
  // A task that fills its memory or disk silences its VM.
  if (logs.some(hasPlainError) || stated.some(({ rule }) => rule !== 'batch/vm-lost')) return undefined;
  const exhausted = fromReadings(evidence) ?? fromKill(evidence);
  if (exhausted || stated.length > 0) return exhausted;
  const events = [...rulings, ...logs.flatMap((log) => log.events)];
  const unwritten = exit?.code === 0 && events.find((event) => event.rule === 'cromwell/output-not-copied');
  const noOutput = { ...GUESS, rule: 'cromwell/output-missing', category: 'missing-file' } as const;
  if (unwritten) {
    const summary = `The command ended without writing its output ${basename(unwritten.captures.path ?? '')}.`;
    return { ...unwritten, ...noOutput, witness: unwritten.witness, summary };
  }
  if (exit && call.lacks) {
    const summary = `The command ended without writing ${call.lacks}, as the other shards did, and no later call took it up.`;
    return recordEvent({ ...noOutput, citation: exit.citation, summary });
  }
  const ranNothing = workflow.calls !== undefined && Object.keys(workflow.calls).length === 0;
  const refusal = ranNothing && rulings.find(({ rule }) => rule === undefined);
  return refusal ? { ...refusal, ...GUESS, category: 'config' } : undefined;
}

function fromReadings({ readings = [], exit }: AttemptEvidence): Observation | undefined {
  const full = readings.filter(({ resource, percent }) => percent >= FULL_PERCENT[resource]);
  const disk = full.find(({ resource }) => resource === 'disk');
  const memory = full.find(({ resource }) => resource === 'memory');
  // A command that chose its own exit status was not killed for memory.
  const reading = exit?.code === SIGKILL_STATUS ? (memory ?? disk) : (disk ?? (exit ? undefined : memory));
  if (!reading) return undefined;
  const { resource, percent, citation } = reading;
  const summary = `The task's ${resource} was ${percent}% full at the last reading of its monitoring log.`;
  return recordEvent({ ...GUESS, category: resource === 'disk' ? 'disk-full' : 'host-oom', citation, summary });
}

/** A preemption, a time limit and an abort each leave a record of their own, and end the shell too. */
function fromKill({ workflow, exit, logs = [] }: AttemptEvidence): Observation | undefined {
  if (exit?.code !== SIGKILL_STATUS || isAborted(workflow.status)) return undefined;
  const citation = logs.flatMap(({ tail }) => tail).findLast(({ text }) => KILLED.test(text));
  const summary = 'The command was killed, and no preemption or abort is recorded: it probably ran out of memory.';
  return citation && recordEvent({ ...GUESS, category: 'host-oom', citation, related: [exit.citation], summary });
}

/** The shell's notice of a kill is in the verdict, with its meaning, so it is not also a fault of the log's. */
export function logsOf(evidence: AttemptEvidence): LogDigest[] {
  const { logs = [] } = evidence;
  if (logs.some(hasPlainError) || !fromKill(evidence)) return logs;
  return logs.map((log) => ({ ...log, events: log.events.filter(({ rule }) => rule !== 'exit/killed') }));
}
