import type { NumberedLine } from '../../model/event.js';
import { PARSER_MESSAGE, SECTION } from './errors.js';

/** One thing that Nextflow said, in `.nextflow.log` or on its console. */
export interface Entry {
  head: NumberedLine;
  /** The first line, without its time, thread and level. */
  message: string;
  isError: boolean;
  /** Only `.nextflow.log` has these. */
  stamp?: string;
  logger?: string;
  body: NumberedLine[];
}

/** The month is in the user's language. */
const LOGGED = /^(\S{1,12}-\d\d \d\d:\d\d:\d\d\.\d{3}) \[.*?\] ([A-Z]{4,5}) +(\S+) -(?: |$)/;
/** Between 19.04 and 22.10, the animated console has no `ERROR ~`. */
const CONSOLE_ERROR =
  /^ERROR ~(?: |$)|^(?=Error executing process > '|(?:Script|Module) compilation error$|Unable to parse config file)/;
/** The console's last line of an error. */
const POINTER = /^ ?-- Check (?:script )?'/;
/** A script of thousands of lines must leave room for the output that is quoted after it. */
const LONGEST_SECTION = 300;
/** An error on the console has no mark at its end, unless Nextflow points to its log. */
const LONGEST_CONSOLE_ERROR = 40;
/** Other programs write to the console too. After more of their lines than this, a task's report was cut off. */
const MOST_STRAYS = 6;
const CONSOLE_NEWS =
  /^(?:\[[0-9a-f -][^\]]{0,10}\] |executor > |WARN: |-\[|Execution cancelled| ?N E X T F L O W|Completed at)/;

/** Joins each message's lines. */
export class EntrySplitter {
  private open?: Entry;
  private sectionLength = 0;
  private strays = 0;
  private previous?: NumberedLine;

  constructor(private readonly emit: (entry: Entry) => void) {}

  read(line: NumberedLine): void {
    const { text } = line;
    const logged = LOGGED.exec(text);
    if (logged) {
      const [prefix, stamp, level, logger] = logged;
      this.start({ head: line, message: text.slice(prefix.length), isError: level === 'ERROR', stamp, logger });
    } else if (this.open && continues(this.open, text)) this.add(this.open, line);
    else if (this.open && interrupts(this.open, text) && this.strays++ < MOST_STRAYS) this.emitLine(line);
    else this.readConsole(line);
    if (text) this.previous = line;
  }

  close(): void {
    const { open } = this;
    this.open = undefined;
    if (open) this.emit(open);
  }

  private readConsole(line: NumberedLine): void {
    const { text } = line;
    const error = CONSOLE_ERROR.exec(text);
    const { previous } = this;
    if (error || PARSER_MESSAGE.test(text))
      this.start({ head: line, message: text.slice(error?.[0].length), isError: true });
    else if (POINTER.test(text) && text.includes('script') && previous && !this.open)
      this.add(this.start({ head: previous, message: previous.text, isError: true }), line);
    else {
      this.close();
      if (text) this.emitLine(line);
    }
  }

  private emitLine(line: NumberedLine): void {
    this.emit({ head: line, message: line.text, isError: false, body: [] });
  }

  private start(entry: Omit<Entry, 'body'>): Entry {
    this.close();
    this.sectionLength = 0;
    this.strays = 0;
    this.open = { ...entry, body: [] };
    return this.open;
  }

  private add(entry: Entry, line: NumberedLine): void {
    if (SECTION.test(line.text) && entry.body.length < 10 * LONGEST_SECTION) this.sectionLength = 0;
    if (this.sectionLength++ < LONGEST_SECTION) entry.body.push(line);
    if (entry.stamp === undefined && POINTER.test(line.text)) this.close();
  }
}

function continues({ stamp, message, body }: Entry, text: string): boolean {
  if (stamp !== undefined) return true;
  if (CONSOLE_ERROR.test(text) || CONSOLE_NEWS.test(text)) return false;
  if (!message.startsWith('Error executing process')) return body.length < LONGEST_CONSOLE_ERROR;
  return text === '' || text.startsWith(' ') || SECTION.test(text) || text.startsWith('Tip: ');
}

/** Whether a line that does not continue a task's report is someone else's, in the middle of it. */
function interrupts({ message, body }: Entry, text: string): boolean {
  if (!message.startsWith('Error executing process')) return false;
  if ([CONSOLE_ERROR, CONSOLE_NEWS, PARSER_MESSAGE].some((own) => own.test(text))) return false;
  return !body.some((line) => /^(?:Work dir:|Tip: )/.test(line.text));
}
