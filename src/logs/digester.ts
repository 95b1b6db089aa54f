import type { LogDigest, Observation } from '../model/event.js';
import { LONGEST_MATCHED_TEXT, type Rulebook, type RuleMatch } from '../rules/rulebook.js';
import { maskedSlice } from '../secrets/find.js';
import { Activity } from './activity.js';
import { EventTable } from './event-table.js';
import { mayTell } from './false-alarms.js';
import { interpret } from './interpret.js';
import type { Line } from './lines/line.js';
import { LineSplitter, ownerOfFile } from './lines/splitter.js';
import { Measurements } from './measurements.js';
import { Outline, SEQUEL_LINES } from './outline.js';
import { RecordAssembler } from './records/assembler.js';
import { type ErrorRecord, linkOf } from './records/record.js';
import { isOnTrial, type Repeats } from './scan/repeats.js';
import type { ScanResult } from './scan/scan.js';
import type { LineSink } from './scan/selector.js';
import { continuesWarning, handlingOf, isMention, type Marker, markerOf } from './wording.js';

interface Impression {
  match?: RuleMatch;
  marker?: Marker;
}

const TAIL_LINES = 80;
/** Lines read after an error, to see whether the work went on. After a death, more are, for the next run's first. */
const AFTERMATH_LINES = 12;
/** A retry that is announced within this many lines refers to the error before it. */
const RETRY_REACH = 2;
const WINDOW_OVERLAP = 256;

/** Builds one log's digest from the lines that the scanner chooses. */
export class Digester implements LineSink {
  private readonly splitter: LineSplitter;
  private readonly assembler: RecordAssembler;
  private readonly events = new EventTable();
  private readonly outline: Outline;
  private readonly activity: Activity;
  private readonly measurements = new Measurements();
  private tail: Line[] = [];
  private lastNumber = 0;
  private sinceError = Number.POSITIVE_INFINITY;
  private aftermath = AFTERMATH_LINES;
  private lastEvent?: Observation;
  private sighted?: { line: Line; impression: Impression };
  private readonly headMatches = new WeakMap<Line, RuleMatch | undefined>();

  constructor(
    private readonly file: string,
    private readonly rulebook: Rulebook,
  ) {
    this.outline = new Outline(rulebook);
    this.activity = new Activity(this.outline);
    this.splitter = new LineSplitter(file, ownerOfFile(file), (line) => this.learnFrom(line));
    this.assembler = new RecordAssembler(
      (record) => this.addRecord(record),
      (line) => {
        const { match, marker } = this.sight(line);
        return match !== undefined || (marker !== undefined && marker !== 'hint');
      },
    );
  }

  read(text: string, number: number | null, repeats?: Repeats): void {
    const skipped = number === null ? 0 : number - this.lastNumber - 1;
    if (skipped > 0) {
      this.assembler.closeAll();
      this.activity.output += skipped;
      this.outline.skip();
    }
    this.lastNumber = number ?? 0;
    this.splitter.split(text, number, repeats);
  }

  wantsMore(): boolean {
    return this.sinceError < this.aftermath || this.assembler.hasOpenRecord();
  }

  /** Ends every record, as between two messages that are unrelated. */
  separate(): void {
    this.assembler.closeAll();
  }

  finish({ lines, bytes, damage }: ScanResult): LogDigest {
    this.assembler.closeAll();
    const tail = this.tail
      .slice(-TAIL_LINES)
      .map((line) => ({ file: line.file, line: line.number, text: maskedSlice(line.raw, 0, 1000) }));
    return {
      file: this.file,
      lines,
      bytes,
      ...this.events.finish(),
      ...this.outline.finish(),
      exits: this.assembler.exits,
      tail,
      damage,
      ...this.activity.finish(),
      ...this.measurements.finish(),
    };
  }

  /** Reads a line, and notes whether its like can be passed over, as one more ordinary line each. */
  private learnFrom(line: Line): void {
    const { repeats } = line;
    const [output, turns] = [this.activity.output, this.outline.turns];
    this.readLine(line);
    if (!repeats || repeats.tells) return;
    const isOrdinary = this.activity.output > output && this.outline.turns === turns;
    if (!isOrdinary || (isOnTrial(repeats) && mayTell(line, this.rulebook))) repeats.tells = true;
  }

  private readLine(line: Line): void {
    line.outputBefore = this.activity.output;
    line.progressBefore = this.activity.progressCount + this.outline.turns;
    line.lastWords = this.outline.lastWords;
    line.isSites = this.outline.isSites && this.outline.isClosed;
    this.activity.hear(line);
    if (continuesWarning(this.tail.at(-1), line)) line.level ??= 'warning';
    this.keepInTail(line);
    if (this.assembler.claim(line)) {
      this.outline.noteEnding();
      return;
    }
    if (line.text === '') return;
    const { match, marker } = this.sight(line);
    const handling = handlingOf(line.text.slice(0, 600));
    if (handling && line.repeats) line.repeats.tells = true;
    if (handling === 'retried' && this.sinceError < RETRY_REACH) this.markRetried();
    this.sinceError++;
    const isWork = match === undefined && (marker === undefined || marker === 'hint');
    if (isWork || match?.rule.role === 'noise') this.outline.hear(line);
    else this.outline.noteEnding();
    const mark = isWork ? this.activity.read(line) : undefined;
    if (isWork) this.measurements.read(line, mark);
    if (match || (marker && !mark)) {
      this.headMatches.set(line, match);
      // The first line of a shape cannot be known to be progress.
      if (line.repeats && line.repeats.decoded > 1) line.repeats.tells = true;
      this.assembler.startHeadline(line, marker);
      if (!isWork) this.sinceError = 0;
    } else if (handling === 'fallback' || handling === 'retried') this.addNotice(line, handling);
    if (marker || line.level === 'warning' || line.text.endsWith(':')) this.assembler.remember(line);
  }

  /** What the rules and the wording make of a line that is not part of a record. */
  private sight(line: Line): Impression {
    if (this.sighted?.line !== line) {
      const marker = markerOf(line);
      const match = this.recognise(line.text.trimStart());
      const at = match ? match.start + line.text.search(/\S/) : 0;
      const isQuoted = (match !== undefined || marker !== undefined) && isMention(line, at, marker);
      this.sighted = { line, impression: isQuoted ? {} : { match, marker } };
    }
    return this.sighted.impression;
  }

  /** Far into a long line, only a program's own message counts. */
  private recognise(text: string): RuleMatch | undefined {
    const match = this.rulebook.recognise(text);
    if (match || text.length <= LONGEST_MATCHED_TEXT) return match;
    for (
      let at = LONGEST_MATCHED_TEXT - WINDOW_OVERLAP;
      at < text.length;
      at += LONGEST_MATCHED_TEXT - WINDOW_OVERLAP
    ) {
      const later = this.rulebook.recognise(text.slice(at));
      if (later && later.rule.precision === undefined)
        return { ...later, start: at + later.start, end: at + later.end };
    }
    return undefined;
  }

  private addRecord(record: ErrorRecord): void {
    const event = interpret(record, this.rulebook, (line, text) =>
      this.headMatches.has(line) ? this.headMatches.get(line) : this.recognise(text),
    );
    const { head, frames } = record.links[0] as ErrorRecord['links'][number];
    this.lastEvent = this.events.add(event, head);
    if (frames.length > 0) this.sinceError = 0;
    const isOver = event.role === 'follow' || (event.role === 'start' && !['error', 'omen'].includes(event.force));
    this.aftermath = isOver ? SEQUEL_LINES : AFTERMATH_LINES;
  }

  private markRetried(): void {
    this.assembler.closeAll();
    if (this.lastEvent && this.lastEvent.force !== 'verdict') this.lastEvent.handled ??= 'retried';
  }

  /** No fault, but a retry that may make one good, or a slower path that `verify` must be able to warn of. */
  private addNotice(line: Line, handled: Observation['handled']): void {
    const event = interpret({ links: [linkOf(line)], handled }, this.rulebook, () => undefined);
    this.events.add({ ...event, rule: undefined, role: 'noise', category: 'unknown' }, line);
  }

  /** A progress bar's redraws count as one line. */
  private keepInTail(line: Line): void {
    const last = this.tail.at(-1);
    if (last?.number === line.number && (last.raw === '' || last.raw.includes('%|'))) this.tail.pop();
    if (this.tail.push(line) > 2 * TAIL_LINES) this.tail = this.tail.slice(-TAIL_LINES);
  }
}
