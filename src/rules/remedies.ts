import type { Remedy } from '../model/event.js';
import type { Citation } from '../model/report.js';
import type { Category } from '../model/vocabulary.js';
import { maskedPart } from '../secrets/find.js';
import type { RuleMatch } from './rulebook.js';

const DO =
  '(?:use|set|unset|pass|add|specify|provide|supply|run|re-?run|install|reinstall|upgrade|downgrade|update|increase|raise|decrease|reduce|lower|remove|delete|rename|enable|disable|choose|select|change|convert|call|export|define|create|download|rebuild|recompile|load|switch)';
const DOING =
  '(?:using|setting|passing|adding|specifying|running|re-?running|installing|upgrading|downgrading|increasing|decreasing|reducing|lowering|removing|enabling|disabling|changing|calling)';
const OPENING = String.raw`(?:^|[.!;:,(] *|\s-+ )`;
const TELLS_WHAT_TO_DO = new RegExp(
  [
    String.raw`\b(?:please|you (?:must|should|need to|may need to|might need to|can|may want to|have to)) (?:first |either |also )?${DO}\b`,
    String.raw`${OPENING}(?:try|consider) (?:${DOING}|(?:to )?${DO})\b`,
    String.raw`${OPENING}${DO} (?:\S+ ){0,4}(?:['"\x60]?--?[a-z]|\x60|\w+=\w|(?:\S+ ){0,3}instead\b)`,
    String.raw`${OPENING}(?:increase|decrease|reduce) \w`,
    String.raw`\bdid you (?:mean|forget)\b|${OPENING}(?:solution|to fix this)\b[:,] \w`,
  ].join('|'),
  'i',
);
/** Spares most errors the pattern above, which takes milliseconds to compile. */
const MAY_TELL = new RegExp(String.raw`\b(?:${DO}|${DOING})\b|did you|solution|to fix this`, 'i');
/** Steps towards a fuller message or a report, which mend nothing. */
const MENDS_NOTHING =
  /\b(?:debug\w*|verbose|traceback|stack ?trace|bug|issue|contact|for (?:more|further)|usage|suppress|silence|latest version|if needed)\b|--(?:help|info|scan)|\s-[hvX]\b|backtrace|full (?:error|log|output)|_FULL_ERROR|_LAUNCH_BLOCKING|_CUDA_DSA|BOOST_THROW/i;
const SENTENCE_END = /(?<=[^.][.!?])(?<!\b(?:e\.g|i\.e)\.)\s+/;
/** A program that fills its lines to a width ends one in the middle of a sentence. */
const BREAKS_OFF = / (?:an?|the|to|of|with|for|in|on|or|and|by|as|your|use|set|try|run|is|are|that),?$/i;
const MOST_LINES = 8;
const LONGEST_LINE = 1200;
const LONGEST_SENTENCE = 240;

/** A program knows what it lacks. What it says of memory or of its peers is the same whatever went wrong. */
const KNOWS_BEST: readonly Category[] = ['environment', 'config', 'missing-file', 'input-data', 'permission'];

export function mayStateRemedy(match: RuleMatch | undefined): boolean {
  return match?.rule.role !== 'start' || match.rule.precision !== undefined || KNOWS_BEST.includes(match.rule.category);
}

/** The first sentence of an error's lines that tells the reader what to do about it. */
export function remedyIn<Item extends { text: string }>(
  lines: readonly Item[],
  cite: (line: Item) => Citation,
): Remedy | undefined {
  for (const [index, line] of lines.slice(0, MOST_LINES).entries()) {
    const text = line.text.slice(0, LONGEST_LINE).trim();
    if (!MAY_TELL.test(text) || !TELLS_WHAT_TO_DO.test(text)) continue;
    const whole = BREAKS_OFF.test(text) ? `${text} ${lines[index + 1]?.text.trim() ?? ''}`.trim() : text;
    const sentence = whole
      .split(SENTENCE_END)
      .find((each) => each.length <= LONGEST_SENTENCE && TELLS_WHAT_TO_DO.test(each) && !MENDS_NOTHING.test(each));
    if (sentence) return { text: maskedPart(sentence, whole === text ? line.text : whole), citation: cite(line) };
  }
  return undefined;
}
