import type { LogDigest, ProgressMark, TimedCitation } from '../model/event.js';
import { sortedSet } from '../model/format.js';
import { secondsBetween } from '../model/time.js';
import { anyPlatforms } from '../platforms/traits.js';
import { cite, type Line, originOf } from './lines/line.js';
import type { Outline } from './outline.js';
import { readFigures } from './progress.js';

export const ACTIVITY_CUES = [
  'saved checkpoint',
  'saving checkpoint',
  'checkpoint saved',
  'saving model',
  'successfully saved',
];

/** Stack frames, dumps, rulers and clean-up: output that does not show the work going on. */
const DEBRIS =
  /0x[\da-f]{4}|(?<!\.)\b[\da-f]{16}\b|^\W*$|^\s*(?:frame )?#\d|^\s*\d+\. [ │]*[├└]─|^\s+(?:at |File "|@ )|\.so[.\d]*[()]|NCCL INFO|\b(?:delocaliz|clean(?:ing)?[ -]?up|shut(?:ting)? ?down|killing|terminating|stopping|removing|deleting|tear(?:ing)? ?down)|^wandb:|^\s*warnings\.warn/i;
const PLATFORMS_OWN = new RegExp(`^${anyPlatforms('ownLine')}`, 'i');
const CHECKPOINT =
  /\b(?:sav(?:ed|ing)|wr(?:ote|iting|itten))\b.{0,40}\b(?:checkpoint|ckpt|restart|snapshot)|\b(?:checkpoint|ckpt)\b.{0,60}\b(?:saved|written)|save_checkpoint_end/i;
const ABOUT: [name: string, pattern: RegExp][] = [
  ['worldSize', /(?<![a-z]|(?:local|parallel)_)world[_ ]size['"]?[ :=]+(\d+)/i],
  ['commit', /\b(?:git[_ ])?(?:commit|revision|sha)(?:[_ ](?:hash|id))?['"]?[ :=]+['"]?([\da-f]{7,40})\b/i],
  [
    'command',
    /^(?:\+ (?=(?:srun|mpirun|torchrun|deepspeed|accelerate|python|areno)\S* )|.{0,80}\b(?:cmd|command(?: line)?) ?[=:] +(?=\S+ ))(.{1,400})/i,
  ],
  ['configuration', /\bconfig(?:uration)?(?:[_ ](?:file|path))?['"]?[ :=]+['"]?([\w./-]+\.(?:ya?ml|json|toml))/i],
];
const HAS_ABOUT = /world|commit|revision|sha|cmd|command|config|^\+ /i;

const ABOUT_LINES = 400;
const CLOSING_LINES = 10;
const MOST_MARKS = 1200;
const MOST_SHAPES = 2000;
const MOST_CHECKPOINTS = 256;
const MOST_WRITERS = 8192;
const SHAPED_LENGTH = 200;

const timed = (line: Line): TimedCitation => ({ citation: cite(line), ...originOf(line) });

/** What a log's ordinary lines say: progress, checkpoints, and each rank's last word. */
export class Activity {
  /** Ordinary lines so far, skipped ones included, and how many of those read showed progress. */
  output = 0;
  progressCount = 0;
  private marks: ProgressMark[] = [];
  private readonly shapes = new Set<string>();
  private readonly checkpoints: TimedCitation[] = [];
  private readonly lastByWriter = new Map<string, Line>();
  private readonly ranks = new Set<number>();
  private readonly about: Record<string, string> = {};
  private aboutLines = 0;
  private last?: Line;
  private lastOutput = 0;
  private lastStamp?: { time: number; output: number };
  private firstTime?: number;
  private lastTime?: number;
  private longestPause?: number;

  constructor(private readonly outline: Outline) {}

  /** Any line at all. */
  hear({ rank, time }: Line): void {
    if (rank !== undefined && this.ranks.size < MOST_WRITERS) this.ranks.add(rank);
    if (time === undefined) return;
    this.firstTime ??= time;
    this.lastTime = time;
  }

  /** A line that reports no fault. Returns its mark, if it shows progress. */
  read(line: Line): ProgressMark | undefined {
    const text = line.text.slice(0, 1000);
    if (this.aboutLines++ < ABOUT_LINES && HAS_ABOUT.test(text)) this.readAbout(text);
    if (line.level === 'warning') return undefined;
    if (DEBRIS.test(text) || PLATFORMS_OWN.test(text)) {
      this.outline.readLandmark(line);
      return undefined;
    }
    this.output++;
    const isCheckpoint = /sav|wr[oi]t/i.test(text) && CHECKPOINT.test(text);
    if (isCheckpoint && this.checkpoints.push(timed(line)) > MOST_CHECKPOINTS) this.checkpoints.splice(1, 1);
    const mark = isCheckpoint ? undefined : this.markOf(line, text);
    const isLandmark = (mark?.loss === undefined || mark.step === undefined) && this.outline.readLandmark(line);
    if (!isLandmark && !isCheckpoint) this.outline.read(line, mark);
    if (!this.outline.isClosed) this.noteLast(line);
    if (!mark || this.outline.isClosed) return undefined;
    if (mark.time === undefined && mark.step !== undefined) this.lastStamp = undefined;
    this.progressCount++;
    if (this.marks.push(mark) > MOST_MARKS) this.thin();
    return mark;
  }

  private noteLast(line: Line): void {
    this.notePause(line);
    this.last = line;
    if (line.time !== undefined) this.lastStamp = { time: line.time, output: this.output };
    const writer = line.rank ?? line.localRank ?? line.task;
    if (writer !== undefined && this.lastByWriter.size < MOST_WRITERS)
      this.lastByWriter.set(`${line.rank ?? line.stream}`, line);
    this.lastOutput = this.output;
  }

  /** A line with a counter, or with numbers in a shape that was printed before. */
  private markOf(line: Line, text: string): ProgressMark | undefined {
    if (!/\d/.test(text)) return undefined;
    const shape = text
      .slice(0, SHAPED_LENGTH)
      .replace(/[-+]?\d[\d.,]*(?:e[-+]?\d+)?|-?\b(?:nan|inf)\b/gi, '#')
      .replace(/[^!-~]{2,}|[^ -~]/g, ' ')
      .slice(0, SHAPED_LENGTH / 2);
    const figures = readFigures(text);
    const isRepeat = this.shapes.has(shape);
    if (!isRepeat && this.shapes.size < MOST_SHAPES) this.shapes.add(shape);
    if (!figures && !isRepeat) return undefined;
    // Field by field: a spread costs more than all the parsing above.
    const { rank, task, time } = line;
    const { step, total, counter, loss, stepSeconds, stageSeconds } = figures ?? {};
    return { citation: cite(line), shape, rank, task, time, step, total, counter, loss, stepSeconds, stageSeconds };
  }

  /** Halves the older marks. The latest stay dense, as they tell how the work ended. */
  private thin(): void {
    this.marks = this.marks.filter((_, index) => index % 2 === 0 || index >= (MOST_MARKS * 3) / 4);
  }

  private notePause({ time, number }: Line): void {
    const { last } = this;
    if (time === undefined || last?.time === undefined) return;
    const pause = secondsBetween(last.time, time) / Math.max(1, ((number ?? 0) - (last.number ?? 0)) / 4);
    this.longestPause = Math.max(this.longestPause ?? 0, pause);
  }

  private readAbout(text: string): void {
    for (const [name, pattern] of ABOUT) {
      const value = pattern.exec(text)?.[1];
      if (value !== undefined) this.about[name] ??= value;
    }
  }

  finish() {
    // A few stray lines after the last stamp were printed at about that time, unless they count work.
    if (this.last && this.lastStamp && this.lastOutput - this.lastStamp.output <= CLOSING_LINES)
      this.last.time ??= this.lastStamp.time;
    const lastLines = [...this.lastByWriter.values()].filter((line) => line !== this.last);
    return {
      output: this.output,
      progress: [...this.marks],
      checkpoints: [...this.checkpoints],
      lastActivity: (this.last ? [...lastLines, this.last] : []).map(timed),
      ranks: sortedSet(this.ranks),
      about: this.about,
      firstTime: this.firstTime,
      lastTime: this.lastTime,
      longestPauseSeconds: this.longestPause,
    } satisfies Partial<LogDigest>;
  }
}
