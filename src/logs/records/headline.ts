import type { Frame } from '../../model/event.js';
import type { Line } from '../lines/line.js';
import { handlingOf, type Marker } from '../wording.js';
import { assertionPlace, NativeStack } from './native-frames.js';
import { addFrame, type ErrorRecord, type Link, linkOf, type OpenRecord } from './record.js';

/** A headline that says only that something failed, and where: the message is on the lines below. */
const BARE =
  /:$|: error # *\d+$|^ERROR in (?:file )?\S+ at line \d+$|^terminate called after|^\W*(?:\d+\] \W*)?(?:[\w.-]+ ){0,3}(?:error|fatal|abort(?:ed|ing)?|exception)s?(?: (?:detected|occurred|called|message))?\W*(?:\([^)]*\)\W*)?$|^\W*(?:Error (?:using|in routine)|G4Exception :|Begin Fatal Exception) /i;
/** It is one line, so what is indented below it is the next command's. */
const SHELL_MESSAGE = /^\S+: line \d+: /;
/** Between a banner's title and its message: WRF, ABINIT, Geant4. */
const PLACE = /^\s*(?:FATAL CALLED FROM FILE:|(?:src_file|src_line|mpi_rank): |message: \|$|issued by : )/;
/** Rust and MATLAB print the message at once, whatever words it starts with. */
const MESSAGE_IS_NEXT = / panicked at \S+:$|^Error using /;
const RULER = /^[\s\W_]*$/;
const JVM_FRAME = /^\s+at (?:[\w.]+\/)?([\w$.<>]+)\(([^:)]*)(?::(\d+))?\)/;
const JVM_EXCEPTION = /[a-z]\.[A-Z]\w*(?:Exception|Error)\b/;
const JVM_CAUSE = /^\s*Caused by: (?=\S)/;
const JVM_FILLER = /^\s+(?:\.\.\. \d+ (?:more|common frames)|Suppressed: |at )/;
/** The runtime's own word that the process ended: R, gfortran, Julia, Rust, Go. */
const ENDING =
  /^(?:Execution halted|Node\.js v\d|Error termination|in expression starting at|note: run with `RUST_BACKTRACE|goroutine \d+ \[running\]|exit status \d)/;
const R_FILLER = /^(?:Calls: |In addition: |Stacktrace:|Backtrace:)/;
const RLANG_LINE = /^(?:[!ℹ] |Caused by error)/;
const UNCAUGHT = /^Exception in thread "main"|^ERROR: (?:LoadError|\w+Error)|^\{?Error using /;

const LONGEST_MESSAGE = 4;
const MOST_LINKS = 12;
const PATIENCE = 6;

/** An error that opens with its message: a Java stack, C++'s `what()`, a banner, or one line and no more. */
export class Headline implements OpenRecord {
  /** Outermost first. */
  private readonly links: Link[];
  private latest: Link;
  private isBare: boolean;
  private readonly native = new NativeStack();
  private readonly isError: boolean;
  private strangers = 0;
  private warnings = 0;

  constructor(
    head: Line,
    private marker: Marker | undefined,
    /** Whether a line starts an error of its own, and so cannot continue this one. */
    private readonly standsAlone: (line: Line) => boolean,
    /** Where it was raised, if the line before it or the message itself says. */
    private readonly place: Frame | undefined = assertionPlace(head.text),
  ) {
    this.latest = linkOf(head);
    this.links = [this.latest];
    this.isError = standsAlone(head);
    const end = this.latest.message.slice(-300);
    // Everyday words introduce an error only to say what was done about it: `Download failed (trying next):`.
    this.isBare = marker === 'hint' ? end.endsWith(':') && !!handlingOf(end) : marker !== undefined && BARE.test(end);
    if (UNCAUGHT.test(this.latest.message)) this.marker = 'fatal';
  }

  offer(line: Line): 'mine' | 'other' | 'over' {
    const { text } = line;
    const isEnding = ENDING.test(text) && this.marker !== 'hint';
    if (isEnding) this.marker = 'fatal';
    if (this.isError && this.native.read(text)) {
      this.isBare = false;
      return 'mine';
    }
    if (isEnding) return 'over';
    // rlang gives the calls that an error passed through, and then its message after a `!`.
    if (this.links[0]?.message.startsWith('Error in `') && this.strangers === 0 && RLANG_LINE.test(text)) {
      if (text.startsWith('! ')) this.addCause(line, text.slice(2));
      return 'mine';
    }
    if (R_FILLER.test(text)) {
      this.isBare = false;
      return 'mine';
    }
    // Another writer's warning may fall inside the record.
    if (line.level === 'warning' && this.latest.head.level !== 'warning' && this.warnings++ < PATIENCE) return 'other';
    // Java prints all of a long message before its stack.
    if (this.latest.frames.length === 0 && JVM_FRAME.test(text) && JVM_EXCEPTION.test(this.latest.message))
      this.strangers = 0;
    if (this.strangers === 0 && (this.readStack(line) || this.readMessage(line))) return 'mine';
    return ++this.strangers > PATIENCE || this.standsAlone(line) ? 'over' : 'other';
  }

  private readStack(line: Line): boolean {
    const { text } = line;
    const [, name, file = '', number] = JVM_FRAME.exec(text) ?? [];
    if (name) addFrame(this.latest.frames, { file, line: number ? Number(number) : null, name });
    else if (JVM_CAUSE.test(text)) {
      this.addCause(line, text.replace(JVM_CAUSE, ''));
    } else if (!JVM_FILLER.test(text)) return false;
    this.isBare = false;
    if (this.marker === 'hint') this.marker = 'error';
    return true;
  }

  private addCause(line: Line, message: string): void {
    this.latest = linkOf(line, message);
    this.links[Math.min(this.links.length, MOST_LINKS)] = this.latest;
  }

  private readMessage(line: Line): boolean {
    const { body, head } = this.latest;
    if (body.length >= LONGEST_MESSAGE) return false;
    if (RULER.test(line.text) || PLACE.test(line.text)) return this.isBare && body.length === 0;
    const isItsMessage = body.length === 0 && MESSAGE_IS_NEXT.test(head.text);
    if (line.level !== undefined && line.level !== head.level && !isItsMessage) return false;
    const isDeeper = line.text.search(/\S/) > head.text.search(/\S/) && !SHELL_MESSAGE.test(head.text);
    // A wrapper's `stderr:` introduces another program's errors, which speak for themselves.
    const isPassedOn =
      this.marker !== 'fatal' &&
      line.level !== undefined &&
      /ERROR|FATAL/.test(line.text) &&
      !/ERROR|FATAL/.test(head.text);
    const isFirst = this.isBare && body.length === 0 && !isPassedOn;
    const continues = isFirst || ((this.isBare || (isDeeper && this.marker !== 'hint')) && !this.standsAlone(line));
    if (continues) body.push(line);
    return continues;
  }

  close(): ErrorRecord {
    const { latest, native, place } = this;
    if (latest.frames.length === 0)
      latest.frames = native.frames.some(({ line }) => line) || !place ? native.frames : [place];
    for (const link of this.links) link.frames.reverse();
    return { links: this.links.reverse(), marker: this.marker };
  }
}
