import { analyse } from '../../../diagnosis/analyse.js';
import type { Analysis } from '../../../diagnosis/analysis.js';
import { isKnown } from '../../../diagnosis/cause/finding.js';
import { isHousekeeping } from '../../../diagnosis/cause/recovery.js';
import { recordEvent } from '../../../diagnosis/record-event.js';
import { digestMessages } from '../../../logs/digest.js';
import type { LogDigest, Observation } from '../../../model/event.js';
import { clip } from '../../../model/format.js';
import type { Citation, Clue, MissingEvidence } from '../../../model/report.js';
import type { Rulebook } from '../../../rules/rulebook.js';
import type { BatchJob } from '../workflow.js';
import { baseName } from './inputs.js';

/** Cromwell may append the start of stderr to its own message. */
const QUOTED_STDERR = /\s*\[First \d+ bytes\]:/;
const EXIT_CODE = /(?:exited with return code|Job exit code|without an error, exit code) (-?\d+)/;
const LONGEST_QUOTE = 1000;
const NO_REASON = 'The records say that it failed, but not why.';

/** All that has been read about one failed attempt. */
export interface AttemptEvidence {
  label: string;
  /** The name that citations of the metadata use. */
  file: string;
  messages: string[];
  /** Cromwell failed the workflow before it made any call. */
  ranNothing: boolean;
  /** The command's exit status, where it ran to an end. */
  exit?: { code: number; citation: Citation };
  logs: LogDigest[];
  batch?: { file: string; job: BatchJob };
  missing: MissingEvidence[];
}

export function recordedExit(file: string, messages: readonly string[], returnCode?: number): AttemptEvidence['exit'] {
  const code = returnCode ?? Number(EXIT_CODE.exec(messages.join('\n'))?.[1]);
  return Number.isNaN(code) ? undefined : { code, citation: { file, line: null, text: `"returnCode": ${code}` } };
}

/** The first fault in what has been read so far. */
export function analyseAttempt(evidence: AttemptEvidence, rulebook: Rulebook): Analysis {
  const { label, file, messages, missing } = evidence;
  const quoted = messages.flatMap((text) => text.split(QUOTED_STDERR)[1] || []);
  const hasLogs = evidence.logs.some((log) => log.tail.length > 0);
  const logs = hasLogs || quoted.length === 0 ? evidence.logs : [digestMessages(file, quoted, rulebook)];
  const batch = batchEvents(evidence, rulebook);
  const events = [...batch.events, ...metadataEvents(evidence, rulebook)];
  const judge = (all: Observation[]): Analysis =>
    analyse(
      { subject: { kind: 'workflow', label }, logs, missing, verdict: { outcome: 'failed', events: all } },
      rulebook,
    );
  const direct = judge(events);
  const inferred = direct.fault ? undefined : lastResort([...events, ...logs.flatMap((log) => log.events)], evidence);
  const analysis = inferred ? judge([inferred, ...events]) : direct;
  const { report } = analysis;
  if (inferred && inferred.category !== 'missing-file' && report.cause) report.cause.confidence = 'possible';
  if (!analysis.fault && report.cause) report.cause.summary = describeSilence(evidence, events, hasLogs);
  report.ruledOut.push(...batch.delays);
  // Every failure comes with Cromwell's and Batch's notices of it.
  report.fallout = report.fallout.filter(
    (clue) => !events.some(({ citation }) => citation.text === clue.evidence?.text),
  );
  // Neither records an out-of-memory kill, so their silence says nothing against one.
  for (const hypothesis of report.hypotheses)
    hypothesis.against = hypothesis.against.filter((text) => !/scheduler/.test(text));
  if (missing.length > 0 && !analysis.fault) report.missing = [...missing];
  return analysis;
}

function metadataEvents({ file, messages, exit }: AttemptEvidence, rulebook: Rulebook): Observation[] {
  const said = messages.flatMap((text) => text.split(QUOTED_STDERR)[0] || []);
  const events = messageEvents(file, said, rulebook);
  if (exit?.code && !events.some((event) => event.captures.code === String(exit.code))) {
    const summary = `The task's command exited with status ${exit.code}.`;
    events.push(followEvent(exit.citation, summary, { code: String(exit.code) }));
  }
  return events.length > 0 ? events : [followEvent({ file, line: null, text: 'Failed' }, NO_REASON)];
}

/** What is known of a failure whose cause is not. */
function describeSilence({ exit, logs }: AttemptEvidence, events: readonly Observation[], hasLogs: boolean): string {
  const unexplained = hasLogs
    ? 'its logs hold no error'
    : logs.length > 0
      ? 'its logs are empty'
      : 'no log of it was read';
  if (exit?.code) return `The command exited with status ${exit.code}, and ${unexplained}.`;
  const unknown = events.find(({ rule, summary }) => rule === undefined && summary);
  return unknown?.summary ?? `The backend failed the job outside its command, and ${unexplained}.`;
}

function followEvent(citation: Citation, summary: string, captures = {}): Observation {
  return recordEvent({ category: 'unknown', role: 'follow', force: 'fatal', citation, summary, captures });
}

/** Whatever a record gives as a failure was fatal. In words that no rule knows, it yields to what the logs say. */
function messageEvents(file: string, messages: readonly string[], rulebook: Rulebook): Observation[] {
  const { events } = digestMessages(file, messages, rulebook);
  const known = events.filter((event) => isKnown(event) && event.role !== 'noise');
  const [innermost] = messages;
  if (known.length > 0 || innermost === undefined) {
    return known.map((event) => asRuling(event, event.force === 'error' ? 'fatal' : event.force));
  }
  const classified = events.find(({ role, category }) => role === 'start' && category !== 'application');
  if (classified) return [asRuling(classified, 'symptom')];
  const [text = ''] = innermost.split('\n');
  return [followEvent({ file, line: null, text: clip(text, LONGEST_QUOTE) }, clip(text, 200))];
}

function asRuling(event: Observation, force: Observation['force']): Observation {
  return { ...event, force, witness: 'scheduler', handled: undefined, tentative: undefined };
}

/** A full quota or zone only delayed a job that went on to run. */
function batchEvents({ batch }: AttemptEvidence, rulebook: Rulebook): { events: Observation[]; delays: Clue[] } {
  if (!batch) return { events: [], delays: [] };
  const texts = (batch.job.status?.statusEvents ?? []).map((event) => event.description ?? '');
  const started = texts.findLastIndex((text) => /^Job state is set from \w+ to RUNNING/.test(text));
  const eventsIn = (part: string[]): Observation[] => digestMessages(batch.file, part, rulebook).events;
  const [delay] = eventsIn(texts.slice(0, Math.max(started, 0))).filter((event) => event.role === 'start');
  const summary = 'Trouble in getting a VM only delayed the job, which then ran.';
  return {
    events: eventsIn(texts.slice(started + 1)).map((event) => ({ ...event, witness: 'scheduler' })),
    delays: delay ? [{ summary, count: delay.count, ranks: [], evidence: delay.citation }] : [],
  };
}

/** Some messages usually follow from a fault, and are the fault when nothing else is. */
function lastResort(events: readonly Observation[], { exit, ranNothing }: AttemptEvidence): Observation | undefined {
  const unwritten = exit?.code === 0 && events.find((event) => event.rule === 'cromwell/output-not-copied');
  const start = { role: 'start', force: 'symptom' } as const;
  if (unwritten) {
    const summary = `The command ended without writing its output ${baseName(unwritten.captures.path ?? '')}.`;
    return { ...unwritten, ...start, rule: 'cromwell/output-missing', category: 'missing-file', summary };
  }
  const refusal = ranNothing && events.find(({ rule, summary }) => rule === undefined && summary !== NO_REASON);
  if (refusal) return { ...refusal, ...start, category: 'config' };
  const lost = events.find((event) => event.rule === 'papi/worker-lost');
  return lost && { ...lost, ...start, rule: 'batch/vm-lost', category: 'node-failure' };
}

/** Whether a ruling in the records makes the logs needless. A task that ran out of time may have crashed or hung. */
export function isSettledByRecords({ fault }: Analysis, { exit }: AttemptEvidence): boolean {
  if (!fault || !isKnown(fault) || fault.category === 'time-limit') return false;
  return fault.force === 'verdict' || (fault.force === 'fatal' && fault.witness === 'scheduler' && !exit?.code);
}

/** Whether the search can stop. When the command did not itself fail, a stray error in its output proves little. */
export function isExplained({ fault }: Analysis, { exit }: AttemptEvidence): boolean {
  if (!fault) return false;
  if (exit?.code) return fault.witness !== 'scheduler' || (fault.category !== 'killed' && fault.force !== 'symptom');
  return fault.role === 'start' && fault.force !== 'symptom' && fault.category !== 'application';
}

/** The fault that a call hid when it exited 0. A shell that runs on past errors may have hidden any clear one. */
export function hiddenFault(
  label: string,
  stderr: LogDigest,
  command: string,
  rulebook: Rulebook,
): Analysis | undefined {
  const judge = (outcome: 'succeeded' | 'failed'): Analysis =>
    analyse({ subject: { kind: 'workflow', label }, logs: [stderr], verdict: { outcome, events: [] } }, rulebook);
  const isStrict =
    /\bset -\w*e/.test(command) && (/pipefail/.test(command) || !command.includes('|')) && !command.includes('||');
  const plain = judge('succeeded');
  const analysis = plain.fault || isStrict || stderr.success ? plain : judge('failed');
  const { fault, report } = analysis;
  if (!fault || report.outcome !== 'failed' || fault.handled || fault.tentative || isHousekeeping(fault))
    return undefined;
  const isClear = fault.force !== 'omen' && (analysis === plain || isKnown(fault) || fault.fromCommand);
  return isClear ? analysis : undefined;
}
