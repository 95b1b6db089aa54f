// Where two runs' logs part, and the lines that only the bad one has.
import { readLogName } from '../../gather/runs/names.js';
import { groupBy, maxBy, uniqueBy } from '../../model/collections.js';
import type { Change, Citation } from '../../model/report.js';
import { signatureOf } from '../../model/signature.js';
import { type Hunk, hunksOf } from './compare-scripts.js';
import { isNoSetting } from './settings.js';
import { isBeforeFault, roleOf, type Side, type Transcript } from './side.js';
import type { Steadier } from './steady.js';

const MOST_KINDS_OF_LINE = 4000;
const MOST_NEW_MESSAGES = 3;
const MOST_CHANGED_LINES = 4;
const HAS_WORDS = /[A-Za-z]{3}/;
/** A bar, a tracker's links, or a line of a stack, whose message is further down. */
const NO_MESSAGE = /\d%\||^wandb: (?!ERROR|WARNING)|^Traceback \(most|^\s+(?:File "|at )|^\s*warnings\.warn\(/;
const DECIMAL = /(?<!\d)\d*\.\d+(?:e[-+]?\d+)?/gi;

/** The first line of its shape in a log. */
interface Kind {
  key: string;
  first: Citation;
  /** Its text with what always differs left out, if every line of that shape reads so. */
  constant?: string;
}

/** `explained` are the bad run's lines that a changed setting accounts for. */
export function compareLogs(
  good: Side,
  bad: Side,
  explained: ReadonlySet<Citation | undefined>,
  steadier: Steadier,
): Change[] {
  const [before, after] = [good, bad].map(({ transcripts }) =>
    transcripts.map((transcript) => ({ ...transcript, kinds: kindsOf(transcript, steadier) })),
  ) as [Read[], Read[]];
  const [known, reached] = [before, after].map(
    (logs) => new Map(logs.flatMap(({ kinds }) => kinds.map((kind) => [kind.key, kind]))),
  ) as [Kinds, Kinds];
  const isNew = ({ key, first }: Kind): boolean => !known.has(key) && !explained.has(first);
  const fault = bad.analysis.report.cause?.evidence[0];

  const reworded: Change[] = [];
  const partings = after.flatMap((log) => {
    const hunks = hunksOf(twinOf(log, before)?.kinds ?? [], log.kinds) ?? [];
    const real = hunks.map(({ added, removed, common }): Hunk<Kind> => {
      const gone = removed.filter(({ key }) => !reached.has(key));
      const come = added.filter(isNew).filter(({ first }) => {
        const at = first.line === fault?.line ? -1 : gone.findIndex((old) => openingOf(old.first) === openingOf(first));
        const [old] = at < 0 ? [] : gone.splice(at, 1);
        if (old) reworded.push(changedLine(old.first, first));
        return !old;
      });
      return { added: come, removed: gone, common };
    });
    return hunks.some(({ removed, common }) => common || removed.length > 0) ? partingsOf(real, log, fault) : [];
  });
  const all = after.flatMap(({ kinds }) => kinds);
  const changed = [...recounted(all, known, explained), ...reworded]
    .filter(
      ({ line }) => line && isBeforeFault(line, bad.analysis) && !isNoSetting(/^[^:=]*/.exec(line.text)?.[0] ?? ''),
    )
    .slice(0, MOST_CHANGED_LINES);
  const lines = [...partings, ...newMessages(bad, all.filter(isNew)), ...changed];
  return uniqueBy(lines, (change) => change.line ?? change);
}

/** Two lines that open alike are one message with other words in it, and the runs have not parted there. */
const openingOf = ({ text }: Citation): string => /^\W*\w+(?:[:=]|\W+\w+)?/.exec(text)?.[0] ?? text;

function changedLine(old: Citation, line: Citation): Change {
  return { kind: 'message', what: 'changed line', before: old.text, after: line.text, line };
}

type Read = Transcript & { kinds: Kind[] };
type Kinds = Map<string, Kind>;

function kindsOf({ lines }: Transcript, steadier: Steadier): Kind[] {
  const isMessage = ({ text }: Citation): boolean => HAS_WORDS.test(text) && !NO_MESSAGE.test(text);
  const steadied = lines.filter(isMessage).map((first) => ({ first, text: steadier.steady(first.text) }));
  return [...groupBy(steadied, ({ text }) => signatureOf(text.replaceAll('…', '0')))]
    .slice(0, MOST_KINDS_OF_LINE)
    .map(([key, same]) => {
      const { first, text } = same[0] as (typeof same)[number];
      return { key, first, constant: same.every((each) => each.text === text) ? text : undefined };
    });
}

/** The good run's log of the same name, else of the same stream, else the one with most in common. */
function twinOf(log: Read, others: readonly Read[]): Read | undefined {
  const own = new Set(log.kinds.map(({ key }) => key));
  const shared = ({ kinds }: Read): number => kinds.filter(({ key }) => own.has(key)).length;
  const isNamedAlike = ({ file }: Read): boolean => roleOf(file) === roleOf(log.file);
  const isSameStream = ({ file }: Read): boolean => readLogName(file).stream === readLogName(log.file).stream;
  const likeness = (other: Read): number => shared(other) + Number(isSameStream(other) || others.length === 1) / 2;
  return others.find(isNamedAlike) ?? maxBy(others.filter(likeness), likeness);
}

/** The first line that the good run has nothing like, and the place from which the bad one never caught up. */
function partingsOf(hunks: Hunk<Kind>[], { file, kinds }: Read, fault: Citation | undefined): Change[] {
  const first = hunks.find(({ added }) => added.length > 0);
  const holdsFault = ({ added }: Hunk<Kind>): boolean =>
    fault?.file === file && added.some((kind) => kind.first.line === fault.line);
  const last =
    hunks.find(holdsFault) ?? hunks.findLast(({ removed, common }) => removed.length > 0 && common === kinds.at(-1));
  const describe = ({ removed: [old], added: [now], common }: Hunk<Kind>, what: string): Change => ({
    kind: 'parting',
    what: now ? what : 'log stops early',
    before: old?.first.text ?? null,
    after: now?.first.text ?? null,
    line: (now ?? common)?.first,
  });
  return [
    ...(first ? [describe(first, 'logs part')] : []),
    ...(last && last !== first ? [describe(last, first ? 'logs part again' : 'logs part')] : []),
  ];
}

/** Warnings and errors that did not end the run, and that the good run did not print. */
function newMessages({ analysis }: Side, fresh: readonly Kind[]): Change[] {
  const { ruledOut } = analysis.report;
  const alarms = new Set(ruledOut.map(({ evidence }) => `${evidence?.file}:${evidence?.line}`));
  const isAlarm = ({ file, line, text }: Citation): boolean =>
    isBeforeFault({ file, line, text }, analysis) &&
    (alarms.has(`${file}:${line}`) || /\b\w*Warning:|\bWARN(?:ING)?\b/.test(text));
  return fresh
    .filter(({ first }) => isAlarm(first))
    .slice(0, MOST_NEW_MESSAGES)
    .map(({ first }) => ({ kind: 'message', what: 'new message', before: null, after: first.text, line: first }));
}

/** Lines that both print once, with another count or path. A decimal is more often a result than an input. */
function recounted(kinds: readonly Kind[], known: Kinds, explained: ReadonlySet<Citation | undefined>): Change[] {
  return kinds.flatMap(({ key, first, constant }) => {
    const old = known.get(key);
    if (!constant || !old?.constant || explained.has(first)) return [];
    return constant.replace(DECIMAL, '') === old.constant.replace(DECIMAL, '') ? [] : changedLine(old.first, first);
  });
}
