import type { Frame, WorkerExit } from '../../model/event.js';
import type { Line } from '../lines/line.js';
import type { Marker } from '../wording.js';
import { FaultDump, startsFaultDump } from './faulthandler.js';
import { Headline } from './headline.js';
import { runtimeErrorPlace } from './native-frames.js';
import { PythonTraceback, startsTraceback } from './python.js';
import type { ErrorRecord, OpenRecord } from './record.js';
import { startsSummary, TorchrunSummary } from './torchrun-summary.js';

export const RECORD_CUES = ['traceback', 'root cause'];

interface Stream {
  /** Latest last. An untagged stream may hold several writers' records at once. */
  open: OpenRecord[];
  previous?: Line;
  /** When it last had a line, counted in the log's lines. */
  heardAt: number;
}

const MOST_OPEN = 4;
/** A stream that is silent for this many lines of others has finished its record. */
const LONGEST_SILENCE = 2000;
const SOURCE_OF_SYNTAX_ERROR = /^ {2}File "[^"]+", line \d+$/;
const INTRODUCES = /exception|error|fail|could not|cannot|unable|retry|skipping|falling back|:$/i;

/** Gathers each stream's lines into records, however the streams interleave. */
export class RecordAssembler {
  readonly exits: WorkerExit[] = [];
  private readonly streams = new Map<string, Stream>();
  private lines = 0;
  private place?: Frame;
  /** The line of the latest error that no logger wrote, as a runtime's word before its stack. */
  private announcedAt = Number.NaN;

  constructor(
    private readonly emit: (record: ErrorRecord) => void,
    private readonly standsAlone: (line: Line) => boolean,
  ) {}

  /** Whether a record takes the line, or starts with it. */
  claim(line: Line): boolean {
    if (++this.lines % LONGEST_SILENCE === 0) this.closeAll(this.lines - LONGEST_SILENCE);
    this.place = runtimeErrorPlace(line.text) ?? this.place;
    const stream = this.streams.get(line.stream);
    if (stream) stream.heardAt = this.lines;
    return (stream !== undefined && this.offer(stream, line)) || this.startStack(line, stream);
  }

  /** Starts a record with a line that no other took. */
  startHeadline(line: Line, marker: Marker | undefined): void {
    const place = line.text.includes('Fortran runtime') ? this.place : undefined;
    if (place) this.place = undefined;
    if (line.level === undefined && marker !== 'hint') this.announcedAt = this.lines;
    this.add(line, new Headline(line, marker, this.standsAlone, place));
  }

  /** Notes a line that may introduce a traceback, such as a logger's warning. */
  remember(line: Line): void {
    this.streamOf(line).previous = line;
  }

  hasOpenRecord(): boolean {
    return this.streams.size > 0;
  }

  /** At the end, and where lines were skipped. */
  closeAll(heardBefore = Number.POSITIVE_INFINITY): void {
    for (const [name, stream] of this.streams) {
      if (stream.heardAt >= heardBefore) continue;
      for (const record of stream.open) this.finish(record);
      this.streams.delete(name);
    }
  }

  private offer(stream: Stream, line: Line): boolean {
    const { open } = stream;
    for (let index = open.length - 1; index >= 0; index--) {
      const answer = open[index]?.offer(line);
      if (answer === 'mine') return true;
      if (answer === 'over') this.finish(open.splice(index, 1)[0]);
    }
    if (open.length === 0) this.streams.delete(line.stream);
    return false;
  }

  private startStack(line: Line, stream: Stream | undefined): boolean {
    const { text } = line;
    const previous = stream?.previous;
    if (stream && text !== '') stream.previous = undefined;
    if (startsTraceback(text)) {
      if (line.repeats) line.repeats.opensRecord = true;
      const summary = stream?.open.find((record) => record instanceof TorchrunSummary);
      const isIntroduced =
        previous &&
        !line.hasRankTag &&
        // Another writer's warning fell between the error and its stack.
        !(previous.level === 'warning' && this.announcedAt === this.lines - 2 && !previous.text.endsWith(':')) &&
        !/\wWarning: .*[^:]$/.test(previous.text) &&
        (previous.level === 'error' || previous.level === 'fatal' || INTRODUCES.test(previous.text));
      const preamble = isIntroduced ? previous : undefined;
      line.rank = summary?.rank ?? line.rank;
      // Within a summary, the traceback's later lines are indented by two.
      const header = summary ? { ...line, text: `  ${text.slice(text.indexOf('Traceback'))}` } : line;
      this.add(line, new PythonTraceback(header, summary ? { ...line, text: '' } : preamble));
    } else if (SOURCE_OF_SYNTAX_ERROR.test(text)) {
      const traceback = new PythonTraceback({ ...line, text: 'Traceback (most recent call last)' }, undefined);
      traceback.offer(line);
      this.add(line, traceback);
    } else if (startsFaultDump(text)) this.add(line, new FaultDump(line));
    else if (startsSummary(text)) this.add(line, new TorchrunSummary(this.exits));
    else return false;
    return true;
  }

  private add(line: Line, record: OpenRecord): void {
    const { open } = this.streamOf(line);
    if (open.push(record) > MOST_OPEN) this.finish(open.shift());
  }

  private streamOf(line: Line): Stream {
    let stream = this.streams.get(line.stream);
    if (!stream) {
      stream = { open: [], heardAt: this.lines };
      this.streams.set(line.stream, stream);
    }
    return stream;
  }

  private finish(open: OpenRecord | undefined): void {
    const record = open?.close();
    if (record) this.emit(record);
  }
}
