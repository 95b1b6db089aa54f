import type { Analysis } from '../../../diagnosis/analysis.js';
import { isKnown } from '../../../engine/sighting.js';
import { finishOf } from '../../../engine/work.js';
import { digestMessages } from '../../../logs/digest.js';
import { uniqueBy } from '../../../model/collections.js';
import type { LogDigest, Observation } from '../../../model/event.js';
import { clip } from '../../../model/format.js';
import { failureNotice } from '../../../model/record-event.js';
import type { MissingEvidence } from '../../../model/report.js';
import { signatureOf } from '../../../model/signature.js';
import type { Verdict } from '../../../model/unit.js';
import type { Rulebook } from '../../../rules/rulebook.js';
import { type Attempt, type Exit, LONGEST_QUOTE, rulingsOn, tellOfJob } from '../../workflow/attempt.js';
import type { Reading } from '../records/monitoring.js';
import { type Call, UNFINISHED, type Workflow } from '../workflow.js';
import { type BatchRecord, batchDelays, batchRulings } from './batch-events.js';
import { messagesAbout, type Shard } from './calls.js';
import { hasPlainError, inferFault } from './inferences.js';

/** Cromwell may append the start of stderr to its own message. */
const QUOTED_STDERR = /\s*\[First \d+ bytes\]:/;
const EXIT_CODE = /(?:exited with return code|Job exit code|without an error, exit code) (-?\d+)/;
const UNREADABLE_OUTPUT = /Bad output '|Could not process output/;
const MOST_CITATIONS = 4;

/** All that has been read about one failed attempt. */
export interface AttemptEvidence extends Attempt {
  call: Call;
  /** The workflow or subworkflow that it belongs to. */
  workflow: Workflow;
  /** The name that citations of the metadata use. */
  file: string;
  /** Cromwell's own words, and what it quotes of stderr. */
  messages: string[];
  quoted: string[];
  /** The command's exit status, where it ran to an end. */
  exit?: Exit;
  batch?: BatchRecord;
  /** The last of its monitoring log. */
  readings?: Reading[];
  /** The line of Cromwell's log that holds a text, where that log stands in for the metadata. */
  lineOf?: (text: string) => number | null;
  missing: MissingEvidence[];
  /** Its stderr, if that does not exist. */
  unwritten?: string;
}

export function recordsOf(shard: Shard, call: Call, file: string): AttemptEvidence {
  const parts = messagesAbout(shard, call).map((text) => text.split(QUOTED_STDERR));
  const messages = parts.flatMap(([own]) => own || []);
  const code = call.returnCode ?? Number(EXIT_CODE.exec(messages.join('\n'))?.[1]);
  return {
    call,
    workflow: shard.scope.workflow,
    file,
    messages,
    quoted: parts.flatMap(([, quote]) => quote || []),
    exit: Number.isNaN(code) ? undefined : { code, citation: { file, line: null, text: `"returnCode": ${code}` } },
    missing: [],
  };
}

/** What Cromwell and Batch have to say, for the engine to weigh against the logs. */
export function verdictOf(evidence: AttemptEvidence, rulebook: Rulebook): Verdict | undefined {
  const { call, file, exit, batch, job } = evidence;
  if (call.executionStatus === UNFINISHED) return job?.submission?.verdict;
  const events = [
    ...rulingsOn(evidence),
    ...(batch ? batchRulings(batch, rulebook) : []),
    ...messageEvents(evidence, rulebook),
  ];
  if (exit?.code && !events.some((event) => event.captures.code === String(exit.code))) {
    const summary = `The task's command exited with status ${exit.code}.`;
    events.push(failureNotice(summary, { citation: exit.citation, captures: { code: String(exit.code) } }));
  }
  const inferred = inferFault(events, evidence);
  if (events.length === 0)
    events.push(
      failureNotice('The records say that it failed, but not why.', { citation: { file, line: null, text: 'Failed' } }),
    );
  if (!inferred) return { outcome: 'failed', events };
  // The signal or the lost VM that it accounts for is then only a notice.
  return {
    outcome: 'failed',
    events: [inferred, ...events.map(({ citation }) => failureNotice('Cromwell failed the call.', { citation }))],
  };
}

/** Whatever a record gives as a failure was fatal. In words that no rule knows, it yields to what the logs say. */
function messageEvents({ file, messages, logs }: AttemptEvidence, rulebook: Rulebook): Observation[] {
  const { events } = digestMessages(file, messages, rulebook);
  // A shell runs on past an error, and Cromwell then finds the output wanting.
  const output = logs?.some(hasPlainError) && events.find(({ message }) => UNREADABLE_OUTPUT.test(message));
  if (output)
    return [failureNotice('Cromwell could not read an output of the command.', { citation: output.citation })];
  const known = events.filter((event) => isKnown(event) && event.role !== 'noise');
  const [innermost] = messages;
  if (known.length > 0 || innermost === undefined) {
    return known.map((event) => asRuling(event, event.force === 'error' ? 'fatal' : event.force));
  }
  const classified = events.find(({ role, category }) => role === 'start' && category !== 'application');
  if (classified) return [asRuling(classified, 'symptom')];
  const [text = ''] = innermost.split('\n');
  return [failureNotice(clip(text, 200), { citation: { file, line: null, text: clip(text, LONGEST_QUOTE) } })];
}

function asRuling(event: Observation, force: Observation['force']): Observation {
  return { ...event, force, witness: 'scheduler', handled: undefined, tentative: undefined };
}

/** A call that exited 0. A shell that runs on past errors may have hidden any plain one. */
export function verdictOfDone(stderr: LogDigest, command = ''): Verdict {
  const isStrict =
    /\bset -\w*e/.test(command) && (/pipefail/.test(command) || !command.includes('|')) && !command.includes('||');
  const hasDied = stderr.events.some(({ force }) => force === 'fatal');
  const isInDoubt = !isStrict && !hasDied && !finishOf(stderr) && hasPlainError(stderr);
  return { outcome: isInDoubt ? 'failed' : 'succeeded', events: [] };
}

/** Whether the search can stop. */
export function isExplained({ fault }: Analysis, { call, exit, logs, readings }: AttemptEvidence): boolean {
  if (!fault) return false;
  if (!logs) {
    // A task that ran out of time may have crashed or hung.
    if (!isKnown(fault) || fault.category === 'time-limit') return false;
    return fault.force === 'verdict' || (fault.force === 'fatal' && fault.witness === 'scheduler' && !exit?.code);
  }
  if (call.monitoringLog !== undefined && !readings && !logs.some(hasPlainError)) return false;
  if (exit?.code) return fault.witness !== 'scheduler' || (fault.category !== 'killed' && fault.force !== 'symptom');
  // When the command did not itself fail, a stray error in its output proves little.
  return fault.role === 'start' && fault.force !== 'symptom' && fault.category !== 'application';
}

/** Adds what was missing or only a delay, and takes away what says nothing of a Cromwell task. */
export function describeAttempt(analysis: Analysis, evidence: AttemptEvidence, rulebook: Rulebook): Analysis {
  const { report, fault } = analysis;
  const { exit, batch, job, unwritten, missing } = evidence;
  const events = verdictOf(evidence, rulebook)?.events ?? [];
  if (!fault && report.cause) {
    const words = (evidence.logs ?? []).flatMap(({ lastActivity }) => lastActivity.at(-1)?.citation ?? []);
    const { cause } = report;
    cause.summary = describeSilence(evidence, events);
    cause.evidence = uniqueBy(
      [...(report.lastWords?.slice(-1) ?? []), ...words, ...cause.evidence],
      ({ text }) => text,
    ).slice(0, MOST_CITATIONS);
    const said = words.map(({ text }) => signatureOf(text)).join(' ');
    cause.signature = `${exit ? `status ${exit.code} ` : ''}${said || cause.signature}`;
  }
  if (batch) report.ruledOut.push(...batchDelays(batch, rulebook));
  if (job) report.facts.push({ label: 'Job', value: job.report.subject.label });
  tellOfJob(evidence, report);
  // Every failure comes with Cromwell's and Batch's notices of it.
  report.fallout = report.fallout.filter(
    (clue) => !events.some(({ citation }) => citation.text === clue.evidence?.text),
  );
  // Neither records an out-of-memory kill, so their silence says nothing against one.
  if (fault?.category === 'killed' && !job) for (const hypothesis of report.hypotheses) hypothesis.against = [];
  // A task that is known to have died early is expected to lack a log.
  if (unwritten && (!fault || evidence.quoted.length > 0))
    missing.unshift({
      what: unwritten.includes('://')
        ? `${unwritten} does not exist: it was never written, or has been deleted.`
        : `${unwritten} is not on this machine.`,
    });
  report.missing = [...missing, ...(fault || (missing.length === 0 && !evidence.logs?.length) ? report.missing : [])];
  for (const citation of report.cause?.evidence ?? []) citation.line ??= evidence.lineOf?.(citation.text) ?? null;
  return analysis;
}

/** What is known of a failure whose cause is not. */
function describeSilence({ exit, logs = [] }: AttemptEvidence, events: readonly Observation[]): string {
  const unread = logs.length > 0 ? 'its logs are empty' : 'no log of it was read';
  const unexplained = logs.some(({ tail }) => tail.length > 0) ? 'its logs hold no known error' : unread;
  if (exit?.code) return `The command exited with status ${exit.code}, and ${unexplained}.`;
  const unknown = events.find(({ rule, summary }) => rule === undefined && summary);
  const lost = events.find(({ rule }) => rule === 'papi/worker-lost');
  if (lost) return `The VM stopped reporting, as after full memory, a full disk or preemption, and ${unexplained}.`;
  return unknown?.summary ?? `The backend failed the job and gave no exit status, and ${unexplained}.`;
}
