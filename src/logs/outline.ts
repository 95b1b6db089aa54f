import type { Landmark, LogDigest, ProgressMark, Remark } from '../model/event.js';
import { memoised } from '../model/memo.js';
import type { Rulebook } from '../rules/rulebook.js';
import { cite, type Line } from './lines/line.js';
import { findTime } from './lines/timestamps.js';

/** The usual first words of a loop's heading, so that a large log's items are all seen. */
export const HEADING_CUES = ['processing ', 'working on ', 'starting ', 'running ', 'aligning '];

const HEADING =
  /^(?!--- a\/)(?:={2,}|-{2,}|#+ |>{2,}|\*{2,}) *[A-Za-z[]|^\[\d+\/\d+\] \S+$|^[a-z_]{1,20}=[\w.+-]+$|^\W{0,3}(?:now )?(?:(?!warning)[a-z]{3,14}ing|start(?:ed)?|begin|sample|file|subject|case|run|dataset|input|current \w+):? \S/i;
/** New work begins. Saving and tidying are left out, as they follow a finish. */
const BEGINS =
  /^\W{0,6}(?:now )?(?:start(?:ing|ed)?\b|begin|launching|running|loading|reading|training(?! (?:time|loss|acc|comp|fin|done))|processing|computing|calculating|evaluating|building|initiali[sz]ing|preparing|aligning|downloading|executing)/i;
/** What differs between two starts of one script. */
const OF_THE_DAY =
  /\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|[AP]M|(?:[ABCEHIJKMP]|[ACEW]E|A[CKW]|NZ|SA)[SD]T)\b(?: +\d\d?\b)?|\d+(?:[-:/.T_]\d+){2,}|(?<![A-Za-z\d])\d{4,}|(?<=\b(?:on|host(?:name)?|nodes?|nodelist|job ?(?:id)?|pid)\W{1,4})[\w.[\],-]*\d[\w.[\],-]*/gi;
const HAS_WORDS = /[A-Za-z]{2}\W+[A-Za-z]{2}|[A-Za-z]{6}/;

const OPENING_LINES = 4;
const LONGEST_HEADING = 200;
const LAST_WORDS = 3;
const MOST_LANDMARKS = 400;
const MOST_HEADINGS = 5000;
/** The first lines of a later run are sought this far after an error or an ending. */
export const SEQUEL_LINES = 60;

export const withoutDetailsOfTheDay = memoised((text) =>
  text.slice(0, LONGEST_HEADING).replace(OF_THE_DAY, '').replace(/\s+/g, ' ').trim(),
);

const keyOf = (line: Line): string => `${line.rank ?? line.task ?? ''} ${withoutDetailsOfTheDay(line.text)}`;
/** A program that opens with its settings is often started again with another. A number may be a measurement. */
const withoutValue = (key = ''): string => key.replace(/(?<=^\d* "?[\w.]+"? ?[:=]) ?"?[a-z./]\S*$/i, '');

/** A log's outline: where runs and a loop's items may begin, where work is said to end, and its last unusual lines. */
export class Outline {
  /** The latest unusual lines. The list is replaced, never changed, so that an error can keep it. */
  lastWords: readonly Remark[] = [];
  /** Grows at each line that may start another run or item. */
  turns = 0;
  /** The script or the site has said that the job is over, and no work has been seen since. */
  isClosed = false;
  /** What is printed now comes from a site's own script. */
  isSites = false;
  private readonly landmarks: Landmark[] = [];
  private readonly headings: Remark[] = [];
  private hasSkipped = false;
  private readonly opening: string[] = [];
  private reopening?: Line;
  private openingLines = 0;
  private openedAt?: number;
  private sinceEnding = Number.POSITIVE_INFINITY;

  constructor(private readonly rulebook: Rulebook) {}

  /** An error, or the end of some work: another run may follow. */
  noteEnding(): void {
    this.sinceEnding = 0;
  }

  /** Any line outside an error's record. */
  hear(line: Line): void {
    const isEarly = this.openingLines < SEQUEL_LINES && this.sinceEnding === Number.POSITIVE_INFINITY;
    if ((!isEarly && this.sinceEnding++ >= SEQUEL_LINES) || !HAS_WORDS.test(line.text)) return;
    const key = keyOf(line);
    if (!isEarly) this.matchOpening(line, key);
    // Every rank prints it, or a loop does, so its return means nothing.
    else if (this.opening.includes(key)) this.opening.splice(this.opening.indexOf(key), 1);
    else if (this.openingLines < OPENING_LINES) this.opening.push(key);
    if (isEarly && this.openingLines++ === 0) this.openedAt = findTime(line.raw);
  }

  /** The first two lines in a row. Two tools of one package share a banner, but soon say which they are. */
  private matchOpening(line: Line, key: string): void {
    const [first, second] = this.opening;
    // One line is enough if the first run ended before it printed another, or if it gives another day.
    const hoursSince = (): number => ((findTime(line.raw) ?? Number.NaN) - (this.openedAt ?? Number.NaN)) / 3_600_000;
    if (key === first && (this.openingLines === 1 || hoursSince() > 12)) this.add(line, 'repeat');
    else if (this.reopening && withoutValue(key) === withoutValue(second)) this.add(this.reopening, 'repeat');
    this.reopening = withoutValue(key) === withoutValue(first) ? line : undefined;
  }

  /** Whether a line that reports no fault is a landmark. A shell's trace of an `echo` is none. */
  readLandmark(line: Line): boolean {
    const text = line.text.trimStart();
    const rule = /^\++ |^echo /.test(text) ? undefined : this.rulebook.landmark(text);
    if (!rule) return false;
    this.add(line, rule.marks);
    // No run opens with its finish.
    if (['finish', 'claim'].includes(rule.marks) && this.opening.at(-1) === keyOf(line)) this.opening.pop();
    // A last "Done" after an ending is the script's too.
    this.isClosed =
      rule.marks === 'done' ? this.isClosed || this.sinceEnding <= 1 : ['closing', 'end'].includes(rule.marks);
    this.isSites = rule.isSites === true || (this.isSites && this.isClosed);
    this.noteEnding();
    return true;
  }

  /** Any other ordinary line. It is unusual if it has no mark of progress. */
  read(line: Line, mark: ProgressMark | undefined): void {
    if (mark?.step !== undefined || line.time !== undefined) this.isClosed = false;
    const text = line.text.trimStart();
    if (text.length <= LONGEST_HEADING && HEADING.test(text)) this.addHeading(line, text);
    const last = this.landmarks.at(-1)?.marks;
    if (last !== undefined && last !== 'start' && BEGINS.test(text)) this.add(line, 'start');
    if (!mark && !this.isClosed && HAS_WORDS.test(text))
      this.lastWords = [...this.lastWords.slice(1 - LAST_WORDS), remarkOf(line, text)];
  }

  private addHeading(line: Line, text: string): void {
    this.turns++;
    if (this.headings.length < MOST_HEADINGS) this.headings.push(remarkOf(line, text));
  }

  private add(line: Line, marks: Landmark['marks']): void {
    const { time, outputBefore } = line;
    if (marks === 'start' || marks === 'repeat') this.isClosed = false;
    if (marks === 'repeat' || marks === 'opening' || marks === 'end') this.turns++;
    if (this.landmarks.push({ marks, citation: cite(line), time, outputBefore }) > MOST_LANDMARKS)
      this.landmarks.shift();
  }

  /** Lines were passed over, which may have held headings that have no cue. */
  skip(): void {
    this.hasSkipped = true;
  }

  finish(): Pick<LogDigest, 'landmarks' | 'headings' | 'lastWords'> {
    const isSought = ({ text }: Remark): boolean => HEADING_CUES.some((cue) => text.toLowerCase().includes(cue));
    const isWhole = this.headings.length < MOST_HEADINGS;
    const headings = this.headings.map((each) => ({
      ...each,
      isOneOfAll: isWhole && (!this.hasSkipped || isSought(each)),
    }));
    return { landmarks: [...this.landmarks], headings, lastWords: this.lastWords };
  }
}

function remarkOf(line: Line, text: string): Remark {
  return { citation: cite(line), text, outputBefore: line.outputBefore };
}
