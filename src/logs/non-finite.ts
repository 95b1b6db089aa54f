import type { Observation } from '../model/event.js';
import { numericalState } from '../model/record-event.js';
import { cite, type Line } from './lines/line.js';

export const NON_FINITE_CUES = ['nan', 'inf', 'infinity'];

/** One measurement that is not finite, since the line where it turned so. */
interface Streak {
  name: string;
  first: Line;
  step?: number;
  lastStep?: number;
  last: Line;
  count: number;
  /** The streak that was already open as this one began. It may have ended since, having spread. */
  source?: Streak;
  value: string;
  /** Matches a line on which it is finite again. */
  showsFinite: (text: string) => boolean;
}

const ANY = /\b(?:nan|inf|infinity)\b/i;
const NAMED =
  /(?:metric=([\w/]{1,40}) value|([A-Za-z][\w/.@-]{0,40}))['")]? {0,8}[=: ] {0,12}['"]?(?:tensor\(|np\.float\d+\()?[-+]?(nan|inf(?:inity)?)\b/gi;
/** Measurements that a run cannot do without. */
const VITAL =
  /loss|grad|norm|reward|advantage|logp|logit|ratio|^kl|_kl|entropy|perplex|ppl|energy|^e(?:tot|pot|kin)|^ke$|resid|temp|press|densit|veloc|courant|cfl|cost|objective|likelihood|rms|^err/i;
/** Settings and records for which infinity is a usual value. */
const SETTING = /best|min|max|clip|limit|thresh|bound|prev|type|check|skip|scale|temperature$/i;
const ASIDE = /(?:^|[_/])(?:val|eval|test|valid)/i;
const ROW = /^[\s|,]*\d+(?:\.\d+)?(?:[\s|,]+[-+]?(?:\d[\d.]*(?:e[-+]?\d+)?|nan|inf)){2,}[\s|,]*$/i;
const MOST_STREAKS = 256;
/** A loss scaler skips a few steps in a row as a matter of course. */
export const LASTING = { loss: 2, other: 3 };

const columnsIn = (text: string): number => text.trim().split(/[\s|,]+/).length;

/** Finds the first NaN or infinity that never turned finite again. */
export class NonFiniteTracker {
  private readonly streaks = new Map<string, Streak>();
  private lastFiniteRow?: string;

  read(line: Line, step: number | undefined): void {
    const text = line.text.slice(0, 4000);
    if (this.streaks.size > 0) this.dropRecovered(line, text, step);
    const isRow = text.length < 400 && ROW.test(text);
    if (!ANY.test(text)) {
      if (isRow) this.lastFiniteRow = text;
      return;
    }
    if (isRow && columnsIn(this.lastFiniteRow ?? '') === columnsIn(text)) {
      const columns = columnsIn(text);
      const showsFinite = (row: string): boolean => ROW.test(row) && !ANY.test(row) && columnsIn(row) === columns;
      this.note(
        line,
        'a column of the output',
        ANY.exec(text)?.[0] ?? '',
        Number.parseInt(text, 10),
        () => showsFinite,
      );
    }
    for (const [, metric, plain = '', value = ''] of text.matchAll(NAMED)) {
      const name = metric ?? plain;
      if (VITAL.test(name) && !SETTING.test(name)) this.note(line, name, value, step, () => finiteTest(name));
    }
  }

  private note(
    line: Line,
    name: string,
    value: string,
    step: number | undefined,
    test: () => Streak['showsFinite'],
  ): void {
    const key = `${name} ${line.rank}`;
    const streak = this.streaks.get(key);
    if (streak) Object.assign(streak, { last: line, lastStep: step, count: streak.count + 1 });
    else if (this.streaks.size < MOST_STREAKS) {
      const source = [...this.streaks.values()].find((open) => !ASIDE.test(open.name));
      this.streaks.set(key, {
        source: source?.source ?? source,
        name,
        value,
        first: line,
        last: line,
        step,
        lastStep: step,
        count: 1,
        showsFinite: test(),
      });
    }
  }

  /** Another rank's finite value counts only once it is from a later step. */
  private dropRecovered({ rank }: Line, text: string, step: number | undefined): void {
    for (const [key, { first, lastStep, showsFinite }] of this.streaks) {
      const counts = first.rank === rank || step === undefined || lastStep === undefined || step > lastStep + 1;
      if (counts && showsFinite(text)) this.streaks.delete(key);
    }
  }

  finish(): Observation | undefined {
    const streaks = [...this.streaks.values()];
    const [earliest] = streaks.some((streak) => !ASIDE.test(streak.name))
      ? streaks.filter((streak) => !ASIDE.test(streak.name))
      : streaks;
    if (!earliest) return undefined;
    const source =
      earliest.source && (earliest.step ?? 0) - (earliest.source.lastStep ?? 0) <= 1 ? earliest.source : earliest;
    const { name, value, first, step } = source;
    const lasting = streaks.some(isLasting);
    const loss = streaks.find((streak) => /loss/i.test(streak.name) && streak.first !== first);
    const sameLine = [...new Set([source, ...streaks])]
      .filter((streak) => streak.first === first)
      .map((streak) => streak.name);
    const kind = value.toLowerCase() === 'nan' ? 'NaN' : 'infinite';
    const when = step === undefined ? '' : ` at step ${step}`;
    const subject = name.includes(' ') ? 'A column of the output' : `\`${name}\``;
    return numericalState({
      // No rank: one that only logs for the others is no suspect.
      host: first.host,
      pid: first.pid,
      time: first.time,
      force: lasting ? 'fatal' : 'omen',
      message: first.text.trim(),
      summary: `${subject} turned ${kind}${when}${lasting ? ', and the run never recovered' : ''}.`,
      signature: `${name} is not finite`,
      captures: { metrics: sameLine.join(' '), step: step?.toString() },
      citation: cite(first, Math.max(0, first.text.indexOf(name))),
      related: loss ? [cite(loss.first)] : [],
      lasting,
      outputBefore: earliest.last.outputBefore,
      count: earliest.count + (earliest.last.repeats?.skipped ?? 0),
      lastLine: earliest.last.number,
    });
  }
}

function isLasting({ name, count }: Streak): boolean {
  return !ASIDE.test(name) && count >= (/loss/i.test(name) ? LASTING.loss : LASTING.other);
}

function finiteTest(name: string): Streak['showsFinite'] {
  const escaped = name.replaceAll('.', '\\.');
  const pattern = new RegExp(
    String.raw`(?<![\w/])${escaped}(?: value)?['")]? {0,8}[=: ] {0,12}['"]?(?:tensor\(|np\.float\d+\()?[-+]?\.?\d`,
  );
  return (text) => pattern.test(text);
}
