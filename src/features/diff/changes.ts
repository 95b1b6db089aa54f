import { maxBy, uniqueBy } from '../../model/collections.js';
import { clip, formatBytes, formatCount, formatDuration } from '../../model/format.js';
import type { Change, MissingEvidence } from '../../model/report.js';
import { compareLogs } from './compare-logs.js';
import { compareScripts } from './compare-scripts.js';
import { compareSettings } from './compare-settings.js';
import { rankChanges } from './rank.js';
import { type Stated, settingsIn } from './settings.js';
import { type Diagnosed, isBeforeFault, type Side, sideOf } from './side.js';
import { Steadier } from './steady.js';
import { Veil } from './veil.js';

const MOST_CHANGES = 200;
const LONGEST_VALUE = 400;
/** Runs of the same work differ by less than this. */
const NOTABLE_RATIO = 1.3;
/** Below this, a job's measured memory is chance. */
const LEAST_NOTABLE_BYTES = 64 << 20;

export interface Changes {
  changes: Change[];
  missing: MissingEvidence[];
  /** The text that they came from, which tells a redactor what is a name. */
  background: string[];
}

/** What differs between two diagnosed runs. Secrets are masked; names are not yet redacted. */
export async function changesBetween(goodRun: Diagnosed, badRun: Diagnosed): Promise<Changes> {
  const veil = new Veil(badRun.context.masker);
  const [good, bad] = [await sideOf(goodRun, veil), await sideOf(badRun, veil)];
  const [before, after] = [statedBy(good), statedBy(bad)];
  const hosts = [...before, ...after].flatMap(({ kind, value }) =>
    kind === 'node' ? [value, value.split('.')[0] ?? ''] : [],
  );
  const steadier = new Steadier([...good.setup.ids, ...bad.setup.ids, ...hosts]);
  const settings = compareSettings(before, after, steadier);
  const all = [
    // The same new value, printed under several names, is one change.
    ...uniqueBy(settings, (each) =>
      `${each.before}${each.after}`.length > 12 ? `${each.before} ${each.after}` : each,
    ),
    ...compareScripts(good.setup.scripts, bad.setup.scripts, steadier),
    ...compareUsage(good, bad),
    ...compareLogs(good, bad, new Set(settings.map(({ line }) => line)), steadier),
  ];
  const ranked = rankChanges(all, bad.analysis.report.cause);
  const kept = ranked.filter(({ kind }, at) => at < MOST_CHANGES || kind === 'parting');
  const more = ranked.length - kept.length;
  const texts = ({ transcripts, setup }: Side): string[] => [
    ...transcripts.flatMap(({ lines }) => lines.map(({ text }) => text)),
    ...setup.settings.map(({ name, value }) => `${name}=${value}`),
    ...Object.values(setup.scripts),
  ];
  return {
    changes: kept.map((change) => shown(change, veil)),
    missing: [
      ...gapsIn(good, bad),
      ...(more > 0 ? [{ what: `${formatCount(more)} lesser changes are not listed.` }] : []),
    ],
    background: badRun.context.options.redact ? [good, bad].flatMap(texts) : [],
  };
}

/** The records know best where a job ran. */
function statedBy({ analysis, setup, transcripts }: Side): Stated[] {
  const hasNodes = setup.settings.some(({ kind }) => kind === 'node');
  const printed = transcripts.flatMap(({ lines }) => settingsIn(lines));
  // An error's own figures, and the statistics after it, are its effects.
  const isSetting = ({ kind, from }: Stated): boolean =>
    kind === 'node' ? !hasNodes : kind !== 'setting' || !from || isBeforeFault(from, analysis);
  return [...setup.settings, ...printed.filter(isSetting)];
}

function compareUsage({ analysis: good }: Side, { analysis: bad }: Side): Change[] {
  const counter = bad.pace.last?.counter;
  const [oldPace = 0, pace = 0] = [good, bad].map((each) =>
    each.pace.last?.counter === counter ? each.pace.secondsPerStep : undefined,
  );
  const [oldPeak = 0, peak = 0] = [good, bad].map(
    ({ report }) => maxBy(report.details.memory, ({ peakBytes }) => peakBytes)?.peakBytes,
  );
  const changes: Change[] = [];
  if (oldPace && pace && Math.max(pace / oldPace, oldPace / pace) >= NOTABLE_RATIO)
    changes.push({
      kind: 'usage',
      what: `time per ${counter ?? 'step'}`,
      before: formatDuration(oldPace),
      after: formatDuration(pace),
    });
  // Less memory shows only that the run ended early.
  if (oldPeak && peak >= Math.max(LEAST_NOTABLE_BYTES, NOTABLE_RATIO * oldPeak))
    changes.push({ kind: 'usage', what: 'peak memory', before: formatBytes(oldPeak), after: formatBytes(peak) });
  return changes;
}

function gapsIn(good: Side, bad: Side): MissingEvidence[] {
  const gaps = (side: Side, other: Side): string[] => {
    const { label } = side.analysis.report.subject;
    const hasScript = ({ setup }: Side): boolean => Object.keys(setup.scripts).length > 0;
    return [
      ...(hasScript(other) && !hasScript(side)
        ? [`The script that ${label} ran is not known, so none was compared.`]
        : []),
      ...(other.transcripts.length > 0 &&
      side.analysis.report.subject.kind !== 'workflow' &&
      side.transcripts.length === 0
        ? [`No log of ${label} was read, so none was compared.`]
        : []),
      ...side.transcripts.flatMap(({ file, gapAt }) =>
        gapAt === undefined ? [] : `From line ${formatCount(gapAt)} on, only samples of ${file} were compared.`,
      ),
    ];
  };
  return [...new Set([...gaps(good, bad), ...gaps(bad, good)])].map((what) => ({ what }));
}

function shown({ kind, what, before, after, line }: Change, veil: Veil): Change {
  const [old = null, now = null] = [before, after].map((text) => (text === null ? null : veil.show(text).trim()));
  const [shortOld = null, shortNow = null] = [old, now].map(
    (text) => text && aroundDifference(text, text === old ? now : old),
  );
  return {
    kind,
    what: veil.show(what),
    before: shortOld,
    after: shortNow,
    ...(old === now && { isSecret: true }),
    ...(line && { line: { ...line, text: clip(veil.show(line.text).trim(), LONGEST_VALUE) } }),
  };
}

/** Of a long text, the part from a few words before its first difference from the other. */
function aroundDifference(text: string, other: string | null): string {
  let same = 0;
  while (other && same < text.length && text[same] === other[same]) same++;
  const from = text.length > LONGEST_VALUE / 3 && same < text.length ? text.lastIndexOf(' ', same - 30) : -1;
  return clip(from > 0 ? `…${text.slice(from)}` : text, LONGEST_VALUE);
}
