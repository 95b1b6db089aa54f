import type { LogDigest, Observation, Remark } from '../model/event.js';
import { recordEvent } from '../model/record-event.js';
import type { Citation } from '../model/report.js';
import { signatureOf } from '../model/signature.js';
import type { Rulebook } from '../rules/rulebook.js';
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
