import type { LogDigest, Observation, Remark } from '../model/event.js';
import { recordEvent } from '../model/record-event.js';
import type { Citation } from '../model/report.js';
import { signatureOf } from '../model/signature.js';
import type { Rulebook } from '../rules/rulebook.js';
import { isFault } from './sighting.js';
import { THRESHOLDS } from './thresholds.js';

/** The unusual lines just before an observation, oldest first. */
export function lastWordsBefore({ lastWords = [], outputBefore = 0 }: Observation): Citation[] {
  return lastWords
    .filter((each) => outputBefore - each.outputBefore <= THRESHOLDS.nearby)
    .map(({ citation }) => citation);
}

/** Some programs state their reason in plain words, and then print a banner that says only that they stopped. */
export function lastWordsAsErrors(log: LogDigest, rulebook: Rulebook): Observation[] {
  return log.events.flatMap(({ rule: id, lastWords = [], outputBefore = 0, rank }) => {
    const banner = lastWords.length > 0 ? rulebook.get(id) : undefined;
    const words = banner?.role === 'follow' && banner.reasonAbove ? lastWords.at(-1) : undefined;
    if (!words || outputBefore - words.outputBefore > 1) return [];
    return log.events.some((event) => event.citation.line === words.citation.line)
      ? []
      : asError(words, rulebook, rank);
  });
}

/** A program that ends by printing its help has refused its command line, even if it does not say so. */
export function helpAsError(log: LogDigest, rulebook: Rulebook): Observation[] {
  const help = log.landmarks.findLast(({ marks }) => marks === 'help');
  if (!help || log.output - help.outputBefore > 2 * THRESHOLDS.longOutput) return [];
  const isAnnounced = log.events.some(
    (event) => isFault(event) && (event.outputBefore ?? 0) >= help.outputBefore - THRESHOLDS.adjacent,
  );
  const { citation } = help;
  const [error] = isAnnounced ? [] : asError({ citation, outputBefore: log.output, text: citation.text }, rulebook);
  const summary = 'The program printed its help in place of working, as it does for a wrong command line.';
  return error ? [{ ...error, rule: 'wording/config', vague: true, category: 'config', summary }] : [];
}

/** An ordinary line as a tentative error. None for a figure, which is a measurement where a reason is a sentence. */
export function asError({ text, citation, outputBefore }: Remark, rulebook: Rulebook, rank?: number): Observation[] {
  const match = rulebook.classify(text);
  if (!match && /[:=] *[-+]?\d/.test(text)) return [];
  return [
    recordEvent({
      rule: match?.rule.id,
      vague: match !== undefined,
      category: match?.rule.role === 'start' ? match.rule.category : 'application',
      force: 'error',
      witness: 'application',
      tentative: true,
      message: text,
      summary: undefined,
      signature: signatureOf(text),
      captures: match?.captures ?? {},
      citation,
      rank,
      outputBefore,
      lastLine: citation.line,
    }),
  ];
}
