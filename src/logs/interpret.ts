import type { Frame, Observation, Origin } from '../model/event.js';
import { parseRanges } from '../model/format.js';
import type { Citation } from '../model/report.js';
import type { Captures, Force, Rule } from '../model/rule.js';
import { signatureOf } from '../model/signature.js';
import { choreOf } from '../rules/chores.js';
import { hasLostPeer } from '../rules/exceptions.js';
import { mayStateRemedy, remedyIn } from '../rules/remedies.js';
import type { Rulebook, RuleMatch } from '../rules/rulebook.js';
import { slipIn } from '../rules/slips.js';
import { maskedPart, maskedSlice } from '../secrets/find.js';
import { asMissingProgram, kindByRaiser, kindByWords } from './kind.js';
import { cite, type Line, originOf } from './lines/line.js';
import { findTime } from './lines/timestamps.js';
import type { ErrorRecord, Link } from './records/record.js';
import { saysOnlyThatItFailed } from './substance.js';
import { handlingOf, isFromCommand } from './wording.js';

/** A link with the rule that explains it, and the line that the rule matched. */
interface Reading {
  link: Link;
  line: Line;
  message: string;
  match?: RuleMatch;
}

/** Exceptions that code raises to find something out, and handles by raising a better one. */
const PROBE = /^(?:[\w.]*\.)?(?:KeyError|AttributeError|StopIteration|Empty|CancelledError|WouldBlock)\b/;
const PROBE_FRAMES = 3;
const NAMED_RANK =
  /\b(?:on|from|in|at) (?:MPI )?(?:rank|proc(?:ess|essor)?) #?(\d{1,6})\b|Error: \[?Rank (\d{1,6})[:\],]/i;
/** Not just `Last error:` or a banner's title. */
const SAYS_SOMETHING = /\w\W+\w+\W+\w|\w: \S/;
const LONGEST_MESSAGE = 2000;
const MOST_RANKS = 8192;

const isStart = ({ match }: Reading): boolean => match?.rule.role === 'start';
const isExact = (match: RuleMatch | undefined): boolean => match !== undefined && match.rule.precision === undefined;
const speaksForScheduler = (rule: Rule | undefined): boolean =>
  Boolean(rule?.witness || rule?.id.startsWith('scheduler/'));

/** Gives a record its meaning. `recognise` is the rulebook's, for a line. */
export function interpret(
  record: ErrorRecord,
  rulebook: Rulebook,
  recognise: (line: Line, text: string) => RuleMatch | undefined,
): Observation {
  const readings = record.links.map((link) => read(link, recognise));
  const chosen = clearerThan(chooseCause(readings), readings, rulebook);
  const { link, line } = chosen;
  const message = maskedPart(wholeMessage(chosen), line.text);
  const match = chosen.match
    ? asMissingProgram(chosen.match, link.frames, rulebook)
    : classify([chosen, ...readings], rulebook);
  const rule = match?.rule;
  const captures = capturesOf(match, readings, line);
  const origin = originFor(record, line, captures, message);
  const isEmpty =
    rule === undefined &&
    (link.frames.length === 0 ? saysOnlyThatItFailed(message) : hasLostPeer(message, link.frames));
  const role = rule?.role ?? (isEmpty ? 'follow' : 'start');
  return {
    rule: rule?.id,
    vague: rule?.precision === 'vague',
    category: rule?.role === 'start' ? rule.category : role === 'start' ? 'application' : 'unknown',
    role,
    force: forceOf(record, line, chosen.match?.rule),
    witness: speaksForScheduler(rule) ? 'scheduler' : role === 'follow' ? 'launcher' : 'application',
    message,
    signature: signatureOf(message),
    captures,
    citation: cite(line, chosen.match ? chosen.match.start + line.text.length - chosen.message.length : 0),
    related: relatedTo(line, [link.head, link.body[0], readings[0]?.line, readings.at(-1)?.line], message),
    remedy: role === 'start' && mayStateRemedy(match) ? remedyIn([link.head, ...link.body], cite) : undefined,
    frames: framesFrom(link, record),
    handled: record.handled ?? handlingIn(record, chosen),
    fromCommand: isFromCommand(link.head) && link.frames.length === 0,
    chore: choreIn(link, rule),
    slip: slipIn(link.message),
    isHearsay: rule?.role === 'follow' && rule.precision === 'broad',
    lastWords: link.head.lastWords,
    tentative: record.marker === 'hint' && chosen.match === undefined,
    outputBefore: line.outputBefore,
    count: 1,
    origins: originsFor(origin, captures),
    lastLine: line.number,
    // Field by field: a spread costs more than all the rest.
    rank: origin.rank,
    localRank: origin.localRank,
    task: origin.task,
    host: origin.host,
    pid: origin.pid,
    time: origin.time,
  };
}

function choreIn({ head, message, frames }: Link, rule: Rule | undefined): Observation['chore'] {
  if (frames.length > 0) return undefined;
  return head.isSites && isFromCommand(head) && !speaksForScheduler(rule)
    ? 'aside'
    : choreOf(message.slice(0, 600), rule?.id);
}

function relatedTo(line: Line, neighbours: (Line | undefined)[], message: string): Citation[] {
  const saysSomething = ({ text }: Line): boolean => SAYS_SOMETHING.test(text) || message.endsWith(` ${text.trim()}`);
  const isWorthQuoting = (each: Line | undefined, index: number): each is Line =>
    each !== undefined && each !== line && neighbours.indexOf(each) === index && saysSomething(each);
  return neighbours.filter(isWorthQuoting).map((each) => cite(each));
}

/** The stacks of a link and of those that wrap it, outermost first. */
function framesFrom(link: Link, { links }: ErrorRecord): Frame[] {
  return links.slice(links.indexOf(link)).reduce<Frame[]>((inner, { frames }) => frames.concat(inner), []);
}

/** The head's rule, unless a line of its message says more. */
function read(link: Link, recognise: (line: Line, text: string) => RuleMatch | undefined): Reading {
  let best: Reading = { link, line: link.head, message: link.message, match: recognise(link.head, link.message) };
  for (const line of link.body) {
    if (isExact(best.match) && best.match?.rule.role === 'start' && best.match.rule.force !== 'symptom') break;
    const message = line.text.trim();
    const reading = { link, line, message, match: recognise(line, message) };
    if (saysMore(reading, best)) best = reading;
  }
  return best;
}

function saysMore({ match }: Reading, than: Reading): boolean {
  if (!match || match.rule.role === 'noise' || than.match?.rule.role === 'noise') return false;
  if (!than.match) return true;
  if (match.rule.role === 'follow')
    return !isExact(than.match) || (!isStart(than) && 'rank' in match.captures && !than.match.captures.rank);
  return isExact(match) || (!isStart(than) && than.message.endsWith(':'));
}

/** The innermost cause, unless it is a probe, or an exception that it led to is the one that a rule knows. */
function chooseCause(readings: Reading[]): Reading {
  const telling = readings.filter((reading, index) => !isProbe(reading, readings[index + 1]));
  const [innermost] = telling as [Reading];
  if (isStart(innermost)) return innermost;
  // An interrupt breaks whatever call it lands in.
  const interrupt = telling.find(({ match }) => match?.rule.role === 'start' && match.rule.category === 'cancelled');
  if (interrupt) return interrupt;
  const incidental = telling.findIndex((reading, index) => index > 0 && reading.link.isIncidental);
  const explained = innermost.match || incidental < 0 ? telling : telling.slice(0, incidental);
  return explained.find((reading) => isStart(reading) && (isExact(reading.match) || !innermost.match)) ?? innermost;
}

/** A library that catches an obscure error often raises one that says what is wrong. */
function clearerThan(inner: Reading, readings: Reading[], rulebook: Rulebook): Reading {
  const outer = readings[readings.indexOf(inner) + 1];
  if (inner.match || !outer?.link.isIncidental || outer.match || classify([inner], rulebook)) return inner;
  return classify([outer], rulebook) ? outer : inner;
}

function isProbe({ link }: Reading, outer: Reading | undefined): boolean {
  if (!outer || !PROBE.test(link.message) || link.frames.length > PROBE_FRAMES) return false;
  // TensorFlow carries an exception out under the same type.
  if (/ in (?:user|converted) code:$|Exception encountered when calling/.test(outer.message)) return false;
  const { match } = outer;
  const isFallout = match?.rule.role === 'follow' && match.captures.code === undefined;
  return outer.link.isIncidental === true ? !isFallout : !link.message.startsWith('KeyError') && !isFallout;
}

/** A headline that only announces an error is joined to the lines that state it. */
function wholeMessage({ link, line, message, match }: Reading): string {
  const isWhole = match !== undefined || line !== link.head || (link.frames.length > 0 && !message.endsWith(':'));
  const parts = isWhole ? [message] : [message, ...link.body.slice(0, 2).map((each) => each.text.trim())];
  return maskedSlice(parts.join(' '), 0, LONGEST_MESSAGE);
}

function classify(readings: Reading[], rulebook: Rulebook): RuleMatch | undefined {
  const unknown = [...new Set(readings)].filter(({ match }) => !match);
  const [first] = unknown;
  const ofRaiser = first && kindByRaiser(first.message, first.link.frames, rulebook);
  let match: RuleMatch | undefined;
  for (const reading of unknown) match ??= kindByWords(wholeMessage(reading), rulebook);
  // The data that a reader of settings objects to are settings.
  const isSetting = match?.rule.id === 'wording/input-data' && ofRaiser?.rule.id === 'wording/config';
  return isSetting ? ofRaiser : (match ?? ofRaiser);
}

function forceOf({ marker, preamble, links }: ErrorRecord, line: Line, rule: Rule | undefined): Force {
  const own = rule?.role === 'start' ? rule.force : undefined;
  if (own === 'verdict' || own === 'symptom' || own === 'fatal') return own;
  if (marker === 'fatal') return 'fatal';
  const level = line.level ?? preamble?.level;
  // Programs report their own fate at any level, but a fault that is logged as a warning was survived.
  const isOwnReport =
    rule?.role === 'follow'
      ? level === 'info' || rule.precision === undefined
      : level === 'info' && rule !== undefined && rule.precision === undefined;
  const isStack = level === 'info' && links.some(({ frames }) => frames.length > 0);
  if ((level === 'info' || level === 'warning') && !isOwnReport && !isStack) return 'omen';
  return marker === 'error' && own === 'omen' && line.level !== 'error' ? 'error' : (own ?? 'error');
}

function handlingIn({ marker, preamble }: ErrorRecord, { link, match }: Reading): Observation['handled'] {
  const said = preamble && handlingOf(preamble.text);
  // The line before an uncaught exception is most often about something else.
  const announced = marker !== 'fatal' || said === 'retried' || preamble?.level === 'error' ? said : undefined;
  // A rule that knows the whole line knows best.
  const isKnown = isExact(match) && match?.rule.role === 'start' && match.end - match.start === link.message.length;
  // An exception's own text may advise a retry; only a logger's line announces one.
  return (
    announced ?? (marker === 'fatal' || link.frames.length > 0 || isKnown ? undefined : handlingOf(link.head.text))
  );
}

/** The groups that took part in the match. A wrapper names the rank whose exception it carries. */
function capturesOf(match: RuleMatch | undefined, readings: Reading[], line: Line): Captures {
  const wrapper = readings.find((each) => each.match?.rule.role === 'follow' && each.match.captures.rank)?.match;
  const captures: Record<string, string | undefined> = wrapper ? { rank: wrapper.captures.rank } : {};
  for (const name in match?.captures) {
    const value = match.captures[name];
    // A summary quotes a capture without the words that show it to be a secret.
    if (value !== undefined) captures[name] = maskedPart(value, line.text);
  }
  return captures;
}

function originFor({ preamble }: ErrorRecord, line: Line, captures: Captures, message: string): Origin {
  const number = (text: string | undefined): number | undefined =>
    /^\d+$/.test(text ?? '') ? Number(text) : undefined;
  const named = NAMED_RANK.exec(message.slice(0, 300));
  const origin = originOf(line);
  // A launcher's line is about the process that it names, not about the launcher.
  const namesAnother = (captures.rank ?? captures.localRank ?? captures.ranks) !== undefined;
  const ownRank = origin.rank ?? preamble?.rank ?? number(captures.groupRank ?? named?.[1] ?? named?.[2]);
  return {
    rank: number(captures.rank ?? captures.ranks) ?? (namesAnother ? undefined : ownRank),
    localRank: number(captures.localRank) ?? origin.localRank,
    task: captures.ranks === undefined ? (origin.task ?? preamble?.task) : undefined,
    host: captures.host ?? origin.host,
    pid: number(captures.pid) ?? origin.pid,
    time: findTime(captures.at) ?? origin.time ?? preamble?.time,
  };
}

function originsFor(origin: Origin, { ranks }: Captures): Origin[] {
  if (ranks === undefined) return [origin];
  return parseRanges(ranks)
    .slice(0, MOST_RANKS)
    .map((rank) => ({ ...origin, rank }));
}
