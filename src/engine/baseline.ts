// What a good run of the same work says about this one's lines.
import type { LogDigest, Observation, Remark } from '../model/event.js';
import { signatureOf } from '../model/signature.js';
import type { Verdict } from '../model/unit.js';
import type { Rulebook } from '../rules/rulebook.js';
import { isExit, signalOf } from './exits.js';
import { asError } from './last-words.js';
import { isDeath, isFault, type Sighting } from './sighting.js';
import { THRESHOLDS } from './thresholds.js';
import { closingOf, lineIn, logEnd, startOf } from './work.js';

const SHORTEST_NAME = 3;

/** Stricter than a signature, which would take one missing file for another. */
const keyOf = ({ message, frames }: Observation): string =>
  `${frames.at(-1)?.name ?? ''} ${message.replace(/\d+/g, '#')}`;

interface Around {
  logs: readonly LogDigest[];
  verdict?: Verdict;
  baseline: readonly LogDigest[];
  rulebook: Rulebook;
}

/** A log's events, marked `familiar` or `new`, and its last line if the good run never printed one like it. */
export function againstBaseline(log: LogDigest, events: readonly Observation[], around: Around): Observation[] {
  const { logs, verdict, baseline, rulebook } = around;
  const known = new Set(baseline.flatMap((good) => good.events.map(keyOf)));
  const isOwn = ({ role, witness, lasting }: Observation): boolean =>
    role === 'start' && witness !== 'scheduler' && !lasting;
  const isFamiliar = (event: Observation): boolean =>
    isOwn(event) && known.has(keyOf(event)) && !endedItsProcess(event, log, [...events, ...(verdict?.events ?? [])]);
  const marked = events.map((event): Observation => (isFamiliar(event) ? { ...event, inBaseline: 'familiar' } : event));

  const last = hasTwin(log, logs, baseline) ? lastLineOf(log) : undefined;
  // Plain words are the last resort, where no error beside them says more.
  const saysMore = (event: Observation): boolean =>
    isOwn(event) &&
    isFault(event) &&
    !event.inBaseline &&
    (last?.outputBefore ?? 0) - (event.outputBefore ?? 0) <= THRESHOLDS.nearby;
  if (!last || marked.some(saysMore) || !isNew(last, log, baseline)) return marked;
  const isLast = ({ citation }: Observation): boolean => citation.line === last.citation.line;
  return [...marked, ...(marked.some(isLast) ? [] : asError(last, rulebook))].map((event) =>
    isLast(event) && isOwn(event) && event.tentative ? { ...event, inBaseline: event.inBaseline ?? 'new' } : event,
  );
}

/** What the good run caught may go uncaught here. An exit status shows that, in the log or the records, soon after its stack. */
function endedItsProcess(event: Observation, log: LogDigest, others: readonly Observation[]): boolean {
  const isItsExit = (other: Observation): boolean => {
    const linesBetween = (other.outputBefore ?? log.output) - (event.outputBefore ?? 0);
    const isStatus = other.role === 'follow' && isExit(other) && signalOf(other) === undefined;
    return isStatus && linesBetween >= 0 && linesBetween <= THRESHOLDS.nearby;
  };
  return isDeath(event) && event.frames.length > 0 && others.some(isItsExit);
}

/** The good run survived it, so it is taken for survived here too. */
export function excuseFamiliar(sightings: readonly Sighting[]): void {
  for (const sighting of sightings) {
    if (sighting.event.inBaseline === 'familiar' && sighting.fate !== 'cleared')
      Object.assign(sighting, { fate: 'outlived', reason: 'a good run printed it too' });
  }
}

/** Where runs name their logs alike, one whose name the baseline lacks has nothing to be compared with. */
function hasTwin(log: LogDigest, logs: readonly LogDigest[], baseline: readonly LogDigest[]): boolean {
  const nameOf = ({ file }: LogDigest): string => file.slice(file.lastIndexOf('/') + 1);
  const isAmong = (own: LogDigest): boolean => baseline.some((good) => nameOf(good) === nameOf(own));
  return isAmong(log) || !logs.some(isAmong);
}

/** The last ordinary line before the report of an exit, the script's closing words or the log's end. */
function lastLineOf(log: LogDigest): Remark | undefined {
  const exit = log.events.find((event) => event.role === 'follow' && isDeath(event));
  const last = (exit?.lastWords ?? log.lastWords).at(-1);
  if (!last) return undefined;
  const end = exit ? startOf(log, exit) : closingOf(log, startOf(log, last), logEnd(log));
  return end.output - last.outputBefore <= 1 ? last : undefined;
}

function isNew(remark: Remark, log: LogDigest, baseline: readonly LogDigest[]): boolean {
  // Of a long log only the start is known, which speaks for no line that lies further in.
  const isCovered = ({ vocabulary, lines }: LogDigest): boolean =>
    vocabulary !== undefined && (vocabulary.lines >= lines || vocabulary.lines >= 2 * lineIn(log, remark));
  if (!baseline.every(isCovered)) return false;
  const words = signatureOf(remark.text).split(' ');
  const isHeading = log.headings.some(({ citation }) => citation.line === remark.citation.line);
  const elsewhere = [log.file, ...log.tail.flatMap(({ line, text }) => (line === remark.citation.line ? [] : text))];
  // A sample's name differs from run to run, and is printed more than once.
  const isName = (word: string): boolean =>
    isHeading || (word.length >= SHORTEST_NAME && elsewhere.some((text) => text.includes(word)));
  const isAlike = (signature: string): boolean => {
    const others = signature.split(' ');
    const differing = others.length === words.length ? words.filter((word, at) => word !== others[at]) : undefined;
    return differing?.length === 0 || (differing?.length === 1 && words.length > 1 && differing.every(isName));
  };
  return !baseline.some(({ vocabulary }) => vocabulary?.signatures.some(isAlike));
}
