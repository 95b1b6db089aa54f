import { digestLines, digestMessages } from '../../logs/digest.js';
import type { LogDigest, Observation } from '../../model/event.js';
import { clip } from '../../model/format.js';
import { failureNotice, recordEvent } from '../../model/record-event.js';
import type { Citation } from '../../model/report.js';
import type { Unit } from '../../model/unit.js';
import type { Category } from '../../model/vocabulary.js';
import type { Rulebook } from '../../rules/rulebook.js';
import { maskedSlice } from '../../secrets/find.js';
import { type Attempt, LONGEST_QUOTE, rulingsOn } from './attempt.js';
import type { ManagerError, TaskFailure } from './run.js';

/** Everyday words can show that the trouble lies outside the workflow's script. */
const SURROUNDINGS: readonly Category[] = ['missing-file', 'permission', 'environment', 'network', 'disk-full'];
const LONGEST_SUMMARY = 240;

/** A failed task as one piece of work. Its own log files come before the manager's quotation of them. */
export function taskUnit(failure: TaskFailure, label: string, found: Attempt, rulebook: Rulebook): Unit {
  const { error, exit, notice, sharesOutput } = failure;
  const { logs = [] } = found;
  const hasOwnError = logs.some(({ events }) => events.some(({ role, tentative }) => role === 'start' && !tentative));
  const quoted = [...(sharesOutput && hasOwnError ? [] : failure.quoted), failure.remarks ?? []];
  const quotes = quoted.flatMap((lines) => (lines[0] ? digestLines(lines[0].file, lines, rulebook) : []));
  const told = error ? [errorEvent(error, rulebook)] : [];
  const ending = failureNotice(exit ? `It exited with status ${exit.code}.` : 'It failed.', {
    witness: 'launcher',
    citation: quotable(exit?.citation ?? notice),
    captures: exit ? { code: String(exit.code) } : {},
  });
  return {
    subject: { kind: 'workflow', label },
    logs: withoutEchoes([...logs, ...quotes]),
    verdict: { outcome: 'failed', events: [...rulingsOn(found), ...told, ...(error && !exit ? [] : [ending])] },
  };
}

/** A run that the manager itself refused, or fell over in. */
export function errorUnit(error: ManagerError, label: string, rulebook: Rulebook): Unit {
  const events = [errorEvent(error, rulebook)];
  return { subject: { kind: 'workflow', label }, logs: [], verdict: { outcome: 'failed', events } };
}

/** The manager's own error is fatal, whatever its words. Where it passes on a program's, those tell more. */
function errorEvent(error: ManagerError, rulebook: Rulebook): Observation {
  const { lines, message, frame, summary } = error;
  const [first, ...rest] = lines.map(quotable) as [Citation, ...Citation[]];
  const fatal = { force: 'fatal', witness: 'launcher' } as const;
  const deeper = (frame || summary ? [] : digestLines(first.file, rest, rulebook).events).find(
    (event) => isKnownStart(event) && event.force !== 'omen' && !event.citation.text.includes(message),
  );
  if (deeper) {
    const { category, citation, rule, captures } = deeper;
    return recordEvent({ ...fatal, category, citation, rule, captures, summary: undefined, related: [first] });
  }
  const read = digestMessages(first.file, [message], rulebook).events.filter(({ role }) => role === 'start');
  // A slip in the workflow's script is no application's error.
  const known = read.find((event) => isKnownStart(event) && event.category !== 'application');
  const guessed = summary ? undefined : read.find(({ category }) => SURROUNDINGS.includes(category));
  const { category } = known ?? guessed ?? error;
  return recordEvent({
    ...fatal,
    category,
    vague: !known && !frame && category === 'application',
    citation: first,
    summary: summary ?? (known ? undefined : clip(message, LONGEST_SUMMARY)),
    message,
    rule: known?.rule,
    captures: known?.captures ?? {},
    force: known?.force === 'symptom' ? 'symptom' : 'fatal',
    related: rest.slice(0, 2),
  });
}

function isKnownStart({ role, rule, vague }: Observation): boolean {
  return role === 'start' && rule !== undefined && !vague;
}

export function quotable(citation: Citation): Citation {
  return { ...citation, text: maskedSlice(citation.text, 0, LONGEST_QUOTE) };
}

/** One message reaches `.command.err`, `.command.log` and the manager's quotation, and is still one witness. */
function withoutEchoes(logs: readonly LogDigest[]): LogDigest[] {
  const heard = new Set<string>();
  return logs.flatMap((log) => {
    const last = log.tail.findLast(({ text }) => text.trim())?.text.trim();
    const events = log.events.filter(({ signature }) => !heard.has(signature));
    const isEcho = events.length === 0 && (last === undefined || heard.has(last));
    for (const text of [...log.events.map(({ signature }) => signature), ...log.tail.map(({ text }) => text.trim())])
      heard.add(text);
    return isEcho ? [] : [{ ...log, events }];
  });
}
